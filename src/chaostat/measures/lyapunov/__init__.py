"""Lyapunov exponents, and the curves and Jacobians behind them."""

"""Golia and Sandri's local polynomial and neural models, and local Jacobians."""

"""Surrogate series, and the test against them."""

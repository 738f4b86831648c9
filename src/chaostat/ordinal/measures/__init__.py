"""Distributions of patterns, and what is read from them."""

"""Correlation sums, and the dimension and entropy read from them."""

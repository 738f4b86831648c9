"""Statistics that tell a series from its linear surrogates."""

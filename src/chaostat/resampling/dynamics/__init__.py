"""New orbits of a fitted model."""

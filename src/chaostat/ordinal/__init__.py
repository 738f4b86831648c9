"""Ordinal patterns, in four stages: patterns, ties, measures, inference."""

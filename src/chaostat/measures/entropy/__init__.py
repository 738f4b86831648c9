"""Entropies: of ordinal patterns, of matching templates and of phrases."""

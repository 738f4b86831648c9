"""Autoregressions, spectra, harmonics and the Gaussian transform."""

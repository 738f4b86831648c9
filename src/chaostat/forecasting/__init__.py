"""Forecasts and denoising, from a fitted state-space model."""

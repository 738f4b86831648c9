"""Estimators that turn a recording into numbers."""

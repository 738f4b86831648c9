"""Bootstraps for dependent noise."""

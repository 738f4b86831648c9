"""Suspected blemishes of one channel, each held against what similar states of it did."""

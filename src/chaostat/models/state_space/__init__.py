"""The one global model: a Gaussian-process transition function under two kinds of noise."""

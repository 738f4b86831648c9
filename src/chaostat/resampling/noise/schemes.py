"""The bootstrap schemes for dependent noise, by name."""

from chaostat._core.arrays import Array
from chaostat._core.errors import InputError
from chaostat._core.options import one_of
from chaostat.resampling.noise.blocks import block_bootstrap
from chaostat.resampling.noise.neighbor_walks import neighbor_bootstrap
from chaostat.resampling.noise.sieve import sieve_bootstrap
from chaostat.resampling.scheme import Scheme

NOISE_SCHEMES = ("sieve", "block", "stationary", "nearest_neighbor")


def prepare_noise_scheme(
    series: Array, method: str, *, block_length: int | None = None, workers: int | None = None
) -> Scheme:
    """Prepare the scheme for a checked series."""
    one_of("method", method, NOISE_SCHEMES)
    if block_length is not None and method not in ("block", "stationary"):
        raise InputError(f"block_length belongs to the block bootstraps, not to {method!r}.")
    if method == "sieve":
        return sieve_bootstrap(series)
    if method == "nearest_neighbor":
        return neighbor_bootstrap(series, workers=workers)
    return block_bootstrap(series, stationary=method == "stationary", block_length=block_length)

"""Surrogate series: prepared once, then drawn from a seed each."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from chaostat._core.arrays import Array, Floats
from chaostat._core.errors import InputError
from chaostat._core.options import one_of
from chaostat.linear.autoregression import standardize
from chaostat.linear.interpolation import close_loop
from chaostat.linear.transform import Transform
from chaostat.recording.grid import Scaled, continuous_scale, unit_scale
from chaostat.recording.quantizer import Quantizer
from chaostat.recording.shuffling import shuffled
from chaostat.resampling.noise.neighbor_walks import pseudo_periodic_surrogates
from chaostat.resampling.scheme import Scheme
from chaostat.resampling.surrogates.iaaft import iterated_surrogates
from chaostat.resampling.surrogates.latent import fit_latent

NULL_HYPOTHESES = {
    "shuffle": "independent values from one distribution",
    "fourier": "linear Gaussian noise",
    "aaft": "linear Gaussian noise seen through an increasing function",
    "iaaft": "linear Gaussian noise seen through an increasing function",
    "latent": "linear Gaussian noise seen through an increasing function",
    "pseudo_periodic": "a cycle driven by noise, with no memory from one turn to the next",
}
SHORTEST = 16


def check_options(method: str, dim: int | None, delay: int | None) -> None:
    one_of("method", method, NULL_HYPOTHESES)
    if method != "pseudo_periodic" and (dim is not None or delay is not None):
        raise InputError(f"dim and delay belong to method='pseudo_periodic', not {method!r}.")


def prepare_surrogates(
    series: Array,
    method: str,
    *,
    dim: int | None = None,
    delay: int | None = None,
    workers: int | None = None,
) -> Scheme:
    """Prepare the scheme for a checked series. "fourier", "aaft" and "iaaft" take no gaps."""
    if method == "pseudo_periodic":
        return pseudo_periodic_surrogates(series, dim=dim, delay=delay, workers=workers)
    if method == "latent":
        return latent_surrogates(series, method)
    if method == "shuffle":
        return partial(shuffled, series)
    if method == "fourier":
        scaled = continuous_scale(series)
        return partial(_fourier, np.fft.rfft(scaled.values), scaled)
    if method == "aaft":
        return partial(_amplitude_adjusted, series, np.sort(series))
    return iterated_surrogates(series, standardize(unit_scale(series).values))


@dataclass(frozen=True, eq=False)
class LatentSurrogates:
    """Surrogates of the series behind a recording, which are then bent and rounded as it was."""

    latent: Floats
    draw_loop: Scheme
    transform: Transform
    quantizer: Quantizer

    def __call__(self, rng: np.random.Generator) -> Floats:
        return self.quantizer(self.transform.to_values(self.draw_loop(rng)[: self.latent.size]))


def latent_surrogates(series: Array, method: str) -> LatentSurrogates:
    """Apply a spectral method behind the rounding, so that series and surrogates carry it once."""
    latent, transform, quantizer = fit_latent(series, bend=method != "fourier")
    loop = close_loop(latent, np.random.default_rng(1))
    draw_loop = prepare_surrogates(loop, "fourier" if method == "latent" else method)
    return LatentSurrogates(latent, draw_loop, transform, quantizer)


def _fourier(spectrum: Array, scale: Scaled, rng: np.random.Generator) -> Floats:
    return scale.restore(_with_random_phases(spectrum, scale.values.size, rng))


def _amplitude_adjusted(series: Array, ascending: Array, rng: np.random.Generator) -> Array:
    # Ties are ranked at random: in time order they would add a trend to each level.
    mixed, gaussian = shuffled(np.arange(series.size), rng), np.empty(series.size)
    order = mixed[np.argsort(series[mixed], kind="stable")]
    gaussian[order] = np.sort(rng.standard_normal(series.size))
    surrogate = np.empty_like(ascending)
    surrogate[np.argsort(_with_random_phases(np.fft.rfft(gaussian), series.size, rng))] = ascending
    return surrogate


def _with_random_phases(spectrum: Array, length: int, rng: np.random.Generator) -> Floats:
    turns = rng.standard_normal(2 * spectrum.size).view(np.complex128)
    turns[0] = 1
    if length % 2 == 0:
        turns[-1] = turns[-1].real  # The highest frequency has a sign and no phase.
    return np.fft.irfft(spectrum * (turns / np.abs(turns)), length)

"""The sieve bootstrap for dependent noise.

The recording is peeled, layer by layer, down to shocks: its rounding, its marginal distribution,
long memory, an autoregression and clustered volatility. Each layer is kept only if it pays its
way. The shocks are resampled, in blocks if they still depend on the past, and the layers are put
back. A join between blocks of shocks is an ordinary step of the model, so it invents no jump.
"""

import itertools
from dataclasses import dataclass, replace

import numpy as np

from chaostat._core.arrays import Array, Floats
from chaostat._core.errors import ResamplingError
from chaostat.linear.autoregression import standardize
from chaostat.linear.fractional import LinearNoise, fit_linear_noise
from chaostat.linear.interpolation import fill_gaps
from chaostat.linear.transform import IDENTITY, Transform, best_transform, with_tails
from chaostat.linear.volatility import Volatility, fit_volatility
from chaostat.recording.grid import continuous_scale
from chaostat.recording.quantizer import Quantizer
from chaostat.resampling.noise.blocks import Blocks, best_block_length

SHORTEST = 30
_LONGEST_SETTLING = 2000
_TESTED_LAGS = 3
_MOST_TESTED = 100_000
_TEST_LEVEL = 0.05


@dataclass(frozen=True, eq=False)
class Sieve:
    """Draws new series, as floats in the recording's units and on its grid."""

    shocks: Blocks
    volatility: Volatility
    linear: LinearNoise
    transform: Transform
    quantizer: Quantizer
    cost: float
    """Schwarz's criterion, over all the layers."""

    @property
    def description(self) -> str:
        """The layers, in words."""
        parts = [f"an autoregression of order {self.linear.model.order}"]
        if self.linear.integration:
            d = self.linear.integration
            parts.append("a random walk" if d == 1 else f"long memory (d = {d:.2f})")
        if self.volatility.posterior is not None:
            parts.append("clustered volatility")
        if self.transform.bends:
            parts.append("a non-Gaussian distribution")
        block = self.shocks.block_length
        shocks = "independent shocks" if block == 1 else f"shocks in blocks of {block}"
        return f"{', '.join(parts)} and {shocks}"

    def __call__(self, rng: np.random.Generator) -> Floats:
        length = self.linear.differenced.size
        steady = self.shocks.draw(rng, length + min(length, _LONGEST_SETTLING))
        latent = self.linear.respond(self.volatility.restore(steady, rng), rng)
        return self.quantizer(self.transform.to_values(latent))


def sieve_bootstrap(series: Array) -> Sieve:
    """Fit the sieve to a checked series. The fit depends on nothing else."""
    present, rng = ~np.isnan(series), np.random.default_rng(0)
    if present.sum() < SHORTEST:
        raise ResamplingError(
            f"A model of the noise needs {SHORTEST} values, and the series has {present.sum()}."
        )
    scaled = continuous_scale(series)
    levels, quantizer = scaled.values, Quantizer.of(scaled)
    values = quantizer.dither(levels, rng)
    bent = best_transform(values, levels, quantizer.cell)
    if not present.all():  # The filters need every value, but no shock is taken from a gap.
        values = bent.to_values(fill_gaps(bent.to_latent(values), rng))
    sieve = _peel(values, IDENTITY, quantizer)
    if sieve.linear.wanders:
        # The values that it happened to visit are no distribution of the process.
        sieve = replace(sieve, quantizer=Quantizer(quantizer.scale, piles=np.empty(0)))
    elif bent.bends and (reshaped := _peel(values, bent, quantizer)).cost < sieve.cost:
        sieve = replace(reshaped, transform=with_tails(bent, values))
    kept = np.flatnonzero(present[-sieve.shocks.series.size :]) - sieve.shocks.series.size
    shocks = standardize(sieve.shocks.series[kept])
    block_length = _block_length(shocks, sieve.linear.differenced[kept])
    return replace(sieve, shocks=Blocks(shocks, block_length))


def _peel(values: Floats, transform: Transform, quantizer: Quantizer) -> Sieve:
    linear = fit_linear_noise(transform.to_latent(values))
    volatility = fit_volatility(standardize(linear.residuals))
    shocks = standardize(volatility.remove(standardize(linear.residuals)))
    cost = linear.cost - volatility.saving + transform.cost(values)
    return Sieve(Blocks(shocks), volatility, linear, transform, quantizer, cost)


def _block_length(shocks: Floats, past: Floats) -> int:
    """1 if the shocks look independent of what came before, else long enough to keep that."""
    if not _depend_on_past(shocks[:_MOST_TESTED], past[:_MOST_TESTED]):
        return 1
    least = round(2 * shocks.size ** (1 / 3))
    return max(least, best_block_length(past), best_block_length(np.abs(shocks)))


def _depend_on_past(shocks: Floats, past: Floats) -> bool:
    """Whether a shock, or its size, is correlated with a bounded function of the last values."""
    from scipy.special import ndtr

    def lagged(values: Floats) -> list[Floats]:
        return [np.tanh(values[_TESTED_LAGS - k : -k] / 2) for k in range(1, _TESTED_LAGS + 1)]

    earlier = lagged(standardize(past))
    causes = [*earlier, *map(np.abs, earlier + lagged(shocks)), np.sign(earlier[0])]
    causes += [first * second for first, second in itertools.combinations(earlier, 2)]
    now = np.tanh(shocks[_TESTED_LAGS:] / 2)
    scores = []
    for effect, cause in itertools.product((now, np.abs(now)), causes):
        products = (effect - effect.mean()) * (cause - cause.mean())
        scores.append(abs(products.sum()) / np.sqrt(np.sum(products**2) + 1e-300))
    return bool(2 * ndtr(-max(scores)) * len(scores) < _TEST_LEVEL)

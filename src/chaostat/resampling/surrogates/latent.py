"""The linear Gaussian series that would lie behind a recording, if the null hypothesis held.

Rounding and a bent scale both look like roughness to a Fourier transform, which spreads it evenly
over a surrogate. So they are undone first: the scale by a fitted increasing function, and the
rounding by drawing each value inside its cell, given its neighbours in time. A gap is a cell
without bounds.
"""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from chaostat._core.arrays import Array, Floats
from chaostat._core.jit import kernel
from chaostat._core.threads import progress
from chaostat.linear.autoregression import best_autoregression
from chaostat.linear.interpolation import fill_gaps
from chaostat.linear.transform import IDENTITY, Transform, best_transform, refit_transform
from chaostat.recording.grid import continuous_scale
from chaostat.recording.quantizer import Quantizer

_MOST_STAGES = 30
_ROUNDS_A_STAGE = 6
_SWEEPS_A_ROUND = 8
_LEAST_SMOOTHING = 0.01
_PATIENCE = 4
_MOST_LANES = 64
_CLIPPED_SHARE = 0.05


def fit_latent(series: Array, *, bend: bool) -> tuple[Floats, Transform, Quantizer]:
    """Return a latent series, with the transform and quantizer that make the recording from it."""
    rng = np.random.default_rng(0)
    scaled = continuous_scale(series)
    levels, quantizer = scaled.values, Quantizer.of(scaled)
    values = quantizer.dither(levels, rng)
    transform = best_transform(values, levels, quantizer.cell) if bend else IDENTITY
    lows, highs = quantizer.cells(levels)
    matters = quantizer.cell and _rounding_matters(values, lows, highs, transform)
    latent = fill_gaps(transform.to_latent(values), rng)
    if matters:
        latent, transform = _unround(latent, lows, highs, transform, rng)
    return latent, transform, quantizer


def _rounding_matters(values: Floats, lows: Floats, highs: Floats, transform: Transform) -> bool:
    """Whether an even spread over the cells adds noticeably to what is unpredictable."""
    latent, spread = (
        transform.to_latent(values),
        transform.to_latent(highs) - transform.to_latent(lows),
    )
    unpredictable = best_autoregression(latent).variance
    return bool(np.mean(spread**2, where=~np.isnan(values)) / 12 > 0.001 * unpredictable)


def _unround(
    latent: Floats, lows: Floats, highs: Floats, transform: Transform, rng: np.random.Generator
) -> tuple[Floats, Transform]:
    """Alternate between drawing the values and refitting, until they grow no smoother."""
    # Long clipped stretches settle so slowly that the roughness seems to stall long before they do.
    clipped = np.mean(np.isinf(lows) != np.isinf(highs)) > _CLIPPED_SHARE
    patience = _MOST_STAGES if clipped else _PATIENCE
    roughness = [math.inf] * patience
    with progress("Undoing the rounding", _MOST_STAGES) as advance:
        for _ in range(_MOST_STAGES):
            low, high = transform.to_latent(lows), transform.to_latent(highs)
            shares = []
            for _ in range(_ROUNDS_A_STAGE):
                shares.append(_redraw(latent, low, high, rng))
                # A sweep skips the first few values, so time runs backwards in every other round.
                latent, low, high = (part[::-1].copy() for part in (latent, low, high))
            if transform.bends:
                values = transform.to_values(latent)
                transform = refit_transform(values, transform)
                latent = transform.to_latent(values)
            roughness.append(float(np.mean(shares)))
            if roughness[-1] > (1 - _LEAST_SMOOTHING) * roughness[-1 - patience]:
                break
            advance()
    return latent, transform


def _redraw(latent: Floats, lows: Floats, highs: Floats, rng: np.random.Generator) -> float:
    """Move the values in place, and return the share of their variance that was unpredictable."""
    model = best_autoregression(latent)
    weights = model.taps / math.sqrt(model.variance)
    order, size = weights.size - 1, latent.size
    # Values far apart do not feel each other, so stretches are swept side by side, as columns.
    lanes = min(max(size // (2 * weights.size), 1), _MOST_LANES)
    rows = max(-(-size // lanes), 2 * weights.size)
    # The columns are filled up in front, with cells of no width, as are the first few values.
    filler = lanes * rows - size
    residuals = np.zeros(lanes * rows + order)
    residuals[filler : lanes * rows] = np.convolve(latent - model.mean, weights)[:size]
    columns = sliding_window_view(residuals, rows + order)[::rows].T.copy()
    flat = np.zeros((3, lanes * rows))
    flat[0, filler:], flat[1:, filler + order :] = latent, (lows[order:], highs[order:])
    cells = flat.reshape(3, lanes, rows).transpose(0, 2, 1).copy()
    for _ in range(_SWEEPS_A_ROUND):
        moves = rng.random((rows, lanes), np.float32)
        allowances = rng.standard_exponential((rows, lanes), np.float32)
        _sweep(cells, weights, columns, moves, allowances, np.empty((3, lanes)))
    latent[:] = cells[0].T.ravel()[filler:]
    return model.variance / float(latent.var())


@kernel(fastmath={"contract"}, _nrt=False)
def _sweep(
    cells: Floats,
    weights: Floats,
    residuals: Floats,
    moves: Array,
    allowances: Array,
    scratch: Floats,
) -> None:
    """Move each value inside its cell: a reflection about its likeliest place, then Metropolis.

    `cells` holds the values and their bounds. A column of `residuals` runs on into the next one.
    """
    rows, lanes = moves.shape
    work, precisions, reaches = scratch[0], scratch[1], scratch[2]
    for t in range(rows):
        # The last column ends with the series, where fewer residuals hold a value in place.
        if t == 0 or t + weights.size > rows:
            precision = 0.0
            for j in range(min(weights.size, rows - t)):
                precision += weights[j] * weights[j]
            for i in range(lanes - 1 if t else 0, lanes):
                precisions[i], reaches[i] = precision, 5 / math.sqrt(precision)
            for j in range(rows, len(residuals)):
                residuals[j, lanes - 1] = 0.0
        # By halfway each column's start is done with, and its end not yet touched.
        for j in range(weights.size - 1 if t == rows // 2 else 0):
            for i in range(lanes - 1):
                residuals[rows + j, i] = residuals[j, i + 1]
        values, lows, highs = cells[0, t], cells[1, t], cells[2, t]
        for i in range(lanes):
            work[i] = 0.0
        for j in range(weights.size):
            weight, ahead = weights[j], residuals[t + j]
            for i in range(lanes):
                work[i] += weight * ahead[i]
        move, allowance = moves[t], allowances[t]
        for i in range(lanes):
            old, low, high = values[i], lows[i], highs[i]
            likeliest = old - work[i] / precisions[i]
            mirrored = 2 * likeliest - old
            value = mirrored if (low < mirrored) & (mirrored < high) else old
            trial = value + (move[i] - 0.5) * min(high - low, reaches[i])
            loss = precisions[i] / 2 * ((trial - likeliest) ** 2 - (value - likeliest) ** 2)
            value = trial if (low < trial) & (trial < high) & (loss < allowance[i]) else value
            values[i], work[i] = value, value - old
        for j in range(weights.size):
            weight, ahead = weights[j], residuals[t + j]
            for i in range(lanes):
                ahead[i] += weight * work[i]
    for j in range(weights.size - 1):
        for i in range(lanes - 1):
            residuals[j, i + 1] = residuals[rows + j, i]

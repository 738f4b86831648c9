"""An angle that jumps by a whole turn whenever it passes the end of its range."""

import numpy as np

from chaostat._core.arrays import Floats

_FEWEST_WRAPS = 3
_LARGEST_STEP = 0.3  # Of a turn.
_WHOLE_RANGE, _LEAST_TURN = 0.02, 0.85  # Noise after the wrapping widens the range.
_ALIKE = 1.5
_SHARE_OF_A_TURN = 0.5


def advances(values: Floats) -> Floats | None:
    """If `values`, which span 0 to 1, are such an angle: how far it has moved over half a turn.

    Unlike the angle itself, that is a smooth function of the state, and does not grow.
    """
    steps = np.diff(values)
    wraps = np.flatnonzero(np.abs(steps[1:-1]) > 0.5) + 1
    beside = (steps[wraps - 1] + steps[wraps + 1]) / 2
    alone = np.abs(beside) < _LARGEST_STEP / 2
    if alone.sum() < max(_FEWEST_WRAPS, len(wraps) / 2):
        return None
    turns = np.abs(steps[wraps] - beside)[alone]
    turn = 1.0 if abs(np.median(turns) - 1) < _WHOLE_RANGE else float(np.median(turns))
    steps -= turn * np.rint(steps / turn)
    # The reset of a neuron or of a relaxation oscillator is not by the same amount each time.
    usual = np.nanquantile(np.abs(np.diff(steps, 2)), 0.95)
    alike = np.quantile(np.abs(turns - turn), 0.75) < _ALIKE * usual + _WHOLE_RANGE / 10
    if not (
        alike and _LEAST_TURN < turn <= 1 and np.nanquantile(np.abs(steps), 0.995) < _LARGEST_STEP
    ):
        return None
    lag = int(np.clip(_SHARE_OF_A_TURN * turn / np.nanmean(np.abs(steps)), 1, len(values) / 50 + 1))
    return np.append(np.full(lag, np.nan), np.convolve(steps, np.ones(lag), "valid"))

"""Slow, obvious versions of surrogates, noise models and shadowing."""

import numpy as np


def iaaft(x, rng):
    """The plain iteration, run to its fixed point."""
    amplitudes, ascending, y = np.abs(np.fft.rfft(x)), np.sort(x), rng.permutation(x)
    for _ in range(1000):
        filtered = np.fft.irfft(amplitudes * np.exp(1j * np.angle(np.fft.rfft(y))), x.size)
        before, y = y, ascending[np.argsort(np.argsort(filtered))]
        if np.array_equal(before, y):
            break
    return y


def spectrum_error(x, y):
    wanted, found = np.abs(np.fft.rfft(x))[1:], np.abs(np.fft.rfft(y))[1:]
    return np.linalg.norm(wanted - found) / np.linalg.norm(wanted)


def burg(x, order):
    polynomial = np.ones(1)
    for _ in range(order):
        forward = np.convolve(x, polynomial, "valid")[1:]
        backward = np.convolve(x, polynomial[::-1], "valid")[:-1]
        reflection = 2 * forward @ backward / (forward @ forward + backward @ backward)
        polynomial = np.append(polynomial, 0) - reflection * np.append(0, polynomial[::-1])
    return -polynomial[1:]


def newton_orbit(model, orbit, errors):
    """Refine `orbit` until it obeys `x[t + 1] = f(...) + errors[t]`, with dense matrices."""
    span, x = (model.dim - 1) * model.lag + 1, orbit.copy()
    columns = np.arange(x.size - span)[:, None] + np.arange(0, span, model.lag)
    rows = np.arange(len(columns))
    for _ in range(30):
        values, gradients = model.predict_next(x[columns]), model.compute_jacobians(x[columns])
        misses = values + errors - x[span:]
        if np.abs(misses).max() < 1e-14:
            return x
        jacobian = np.zeros((rows.size, x.size))
        jacobian[rows[:, None], columns], jacobian[rows, rows + span] = -gradients, 1
        x += np.linalg.lstsq(jacobian, misses)[0]
    raise AssertionError("Newton's method did not converge.")

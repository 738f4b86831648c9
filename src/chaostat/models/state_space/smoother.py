"""The state-space model linearized along a trajectory: its likelihood and its smoothed series.

The residual of each step is `A @ observation_noise + process_noise`. A row of the banded matrix A
holds minus the gradient of the transition function, followed by 1.
"""

import numpy as np
from scipy.linalg.lapack import dpbtrf, dtbtrs

from chaostat._core.arrays import Array, Floats, Ints
from chaostat._core.jit import kernel


class Linearization:
    """The matrix A, for steps indexed as `index_steps` returns them."""

    def __init__(self, steps: Ints, gradients: Floats) -> None:
        self._steps = steps
        self._rows = np.column_stack([-gradients, np.ones(len(steps))])

    def multiply(self, values: Floats) -> Floats:
        return np.einsum("ij,ij->i", self._rows, values[self._steps])

    def multiply_transposed(self, step_values: Floats, length: int) -> Array:
        products = (self._rows * step_values[:, None]).ravel()
        return np.bincount(self._steps.ravel(), products, length)

    def compute_band(self, variances: Floats) -> Floats:
        """Return the lower band of `A @ R @ A.T`, where R repeats each channel's `variances`."""
        sds = np.sqrt(variances)
        scaled = self._rows * (sds[self._steps % len(sds)] if len(sds) > 1 else sds)
        offsets = self._steps[0] - self._steps[0, 0]
        dense = np.zeros((len(scaled), offsets[-1] + 1))
        dense[:, offsets] = scaled
        band = np.zeros_like(dense)
        _fill_band(dense, self._steps[:, 0].copy(), band)
        return band


class Covariance:
    """A banded covariance plus a diagonal one, held as its Cholesky factor L."""

    def __init__(self, band: Floats, diagonal: Floats | float) -> None:
        band = band.copy()
        band[:, 0] += diagonal + 1e-12 * band[:, 0]
        self._factor = dpbtrf(band.T, lower=1, overwrite_ab=1)[0]

    @property
    def innovation_sds(self) -> Floats:
        """The sd of each step's residual, given all earlier ones."""
        return self._factor[0]

    def whiten(self, residuals: Floats) -> Floats:
        """Return `inv(L) @ residuals`."""
        return dtbtrs(self._factor, residuals, uplo="L")[0]

    def solve_whitened(self, whitened: Floats) -> Floats:
        """Return `inv(L.T) @ whitened`."""
        return dtbtrs(self._factor, whitened, uplo="L", trans="T")[0]

    def whiten_columns(self, matrix: Floats) -> None:
        """Whiten in place a C-ordered matrix that has one row for each step."""
        _substitute_forward(np.ascontiguousarray(self._factor.T), matrix, np.empty(matrix.shape[1]))


@kernel(_nrt=False, fastmath={"reassoc", "contract"})
def _fill_band(rows: Floats, starts: Ints, band: Floats) -> None:
    count, width = rows.shape
    for i in range(count):
        for offset in range(min(width, count - i)):
            shift = starts[i + offset] - starts[i]
            earlier, later, total = rows[i, min(shift, width) :], rows[i + offset], 0.0
            for k in range(len(earlier)):
                total += earlier[k] * later[k]
            band[i, offset] = total


@kernel(_nrt=False, fastmath={"contract"})
def _substitute_forward(factor: Floats, matrix: Floats, row: Floats) -> None:
    # LAPACK solves one column at a time. Whole rows vectorize, two per pass over `row`.
    for i in range(len(matrix)):
        current, depth = matrix[i], min(factor.shape[1] - 1, i)
        for k in range(len(row)):
            row[k] = current[k]
        for lag in range(1, depth + 1, 2):
            other = min(lag + 1, depth)
            first, second = matrix[i - lag], matrix[i - other]
            a, b = factor[i - lag, lag], factor[i - other, other] * (other > lag)
            for k in range(len(row)):
                row[k] -= a * first[k] + b * second[k]
        scale = 1 / factor[i, 0]
        for k in range(len(row)):
            current[k] = row[k] * scale

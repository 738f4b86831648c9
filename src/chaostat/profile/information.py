"""The mutual information between a series and its own past."""

import numpy as np

from chaostat._core.arrays import Array, Floats, Ints
from chaostat._core.jit import kernel
from chaostat._core.threads import run_all, spans

MOST_BINS = 255
_COUNTS_A_TASK = 2_000_000


def mutual_information(values: Floats, lags: Ints, bins: int, workers: int | None = None) -> Floats:
    """In nats, from a histogram of equal bins over [0, 1]. Pairs that touch a gap are skipped."""
    # Gaps have a bin of their own. The nudge settles rounded values that lie on an edge.
    codes = np.minimum(values * (bins * (1 + 1e-12)), bins - 1)
    codes[np.isnan(codes)] = bins
    small = codes.astype(np.uint8)
    information = np.empty(len(lags))

    def fill(span: tuple[int, int]) -> None:
        tables, margins = np.empty((2, (bins + 1) ** 2), np.int64), np.empty((2, bins))
        _fill(small, lags[slice(*span)], tables, margins, information[slice(*span)])

    run_all(fill, spans(len(lags), _COUNTS_A_TASK // len(values) + 1), workers)
    return information


@kernel(_nrt=False)
def _fill(codes: Array, lags: Ints, tables: Ints, margins: Floats, information: Floats) -> None:
    bins = margins.shape[1]
    width = np.uint64(bins + 1)
    for place in range(len(lags)):
        for cell in range(tables.shape[1]):
            tables[0, cell] = tables[1, cell] = 0
        # A smooth series hits one cell again and again. Two far halves let the counts overlap.
        lag, pairs = np.uint64(lags[place]), np.uint64(max(len(codes) - lags[place], 0))
        half = pairs >> np.uint64(1)
        for t in range(half):
            tables[0, codes[t] * width + codes[t + lag]] += 1
            tables[1, codes[t + half] * width + codes[t + half + lag]] += 1
        for t in range(half + half, pairs):
            tables[0, codes[t] * width + codes[t + lag]] += 1
        for a in range(bins):
            margins[0, a] = margins[1, a] = 0.0
        total = joint = 0.0
        for a in range(bins):
            for b in range(bins):
                count = tables[0, a * (bins + 1) + b] + tables[1, a * (bins + 1) + b]
                if count:
                    joint += count * np.log(count)
                    total += count
                    margins[0, a] += count
                    margins[1, b] += count
        for side in range(2):
            for a in range(bins):
                if margins[side, a]:
                    joint -= margins[side, a] * np.log(margins[side, a])
        information[place] = joint / total + np.log(total)

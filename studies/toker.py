"""The chaos decision tree of Toker, Sommer and D'Esposito (Commun. Biol. 3, 11, 2020).

The steps follow the paper's Fig. 1, and the settings are the defaults of the authors' MATLAB code:

1. Stochastic, if the permutation entropy (order 8) of the end-matched series lies within the range
   of 1,000 AAFT surrogates, or within that of 1,000 cyclic phase permutations.
2. Otherwise one pass of Schreiber's noise reduction: three coordinates, a radius of one sd.
3. Every other sample is dropped until the range is under ten mean steps.
4. Chaotic, if the 0–1 test with a noise term gives K above a cutoff; otherwise regular.

Where this differs, or could not be confirmed:

- The authors' cutoff is a curve over length, in a data file that was not available. `CUTOFFS` are
  the best for the development half of our processes: `python -m studies.toker` finds them.
- Their code reads the centred values themselves as phases, so its answer depends on the units. So
  does this. It does better on our 8-bit counts than on the same series standardized.
- Surrogates stop once the answer is settled: at once when they bracket the entropy, or when it
  lies `SETTLED_SDS` away from them.
- The optional test of stationarity is off, as by default, so nothing is ever inconclusive.
"""

import numpy as np
from scipy import fft

from chaostat._core.jit import kernel
from chaostat.linear.autoregression import standardize

SURROGATES = 1000
SETTLED_SDS, SETTLED_AFTER = 6, 30
ORDER = 8
NOISE_TERM = 0.5
FREQUENCIES = 100
# (longest series that reaches the 0–1 test, cutoff). The authors cap theirs at 0.99.
CUTOFFS = ((500, 0.645), (2000, 0.17), (np.inf, 0.485))


def classify(x, rng):
    """Return "stochastic", "chaotic" or "regular"."""
    rng, x = np.random.default_rng(rng), np.asarray(x, float) - np.mean(x)
    if is_stochastic(x, rng):
        return "stochastic"
    prepared = downsample(denoise(standardize(x)))
    cutoff = next(cutoff for longest, cutoff in CUTOFFS if prepared.size <= longest)
    return "chaotic" if zero_one_test(prepared, rng) > cutoff else "regular"


def is_stochastic(x, rng):
    x = match_ends(x)
    observed = entropy(x)
    return any(
        _brackets(observed, surrogates(x, rng)) for surrogates in (_aaft, _phase_permutations)
    )


def _brackets(observed, surrogates):
    found = np.empty(SURROGATES)
    for count, surrogate in zip(range(1, SURROGATES + 1), surrogates, strict=False):
        found[count - 1] = entropy(surrogate)
        seen = found[:count]
        if seen.min() <= observed <= seen.max():
            return True
        if count % SETTLED_AFTER == 0 and abs(observed - seen.mean()) > SETTLED_SDS * seen.std():
            return False
    return False


def match_ends(x):
    """Start in the first hundredth and end in the last tenth, where 11 values agree best."""
    head, tail = x[: max(round(x.size / 100), 2)], x[-round(x.size / 10) - 1 :]
    width = min(11, head.size)
    heads, tails = (np.lib.stride_tricks.sliding_window_view(part, width) for part in (head, tail))
    mismatch = np.abs(heads[:, None] - tails[None]).sum(axis=2)
    start, end = np.unravel_index(mismatch.argmin(), mismatch.shape)
    return x[start : x.size - tail.size + end + 1]


def _aaft(x, rng):
    """Unlike ours, these rank ties in time order, as the authors' do."""
    order, ascending = np.argsort(x, kind="stable"), np.sort(x)
    gaussian, surrogate = np.empty(x.size, np.float32), np.empty(x.size)
    while True:
        gaussian[order] = np.sort(rng.standard_normal(x.size, np.float32))
        spectrum = fft.rfft(gaussian)
        turns = rng.standard_normal(2 * spectrum.size, np.float32).view(np.complex64)
        surrogate[np.argsort(fft.irfft(spectrum * turns / np.abs(turns), x.size))] = ascending
        yield surrogate


def _phase_permutations(x, rng):
    phases = x % (2 * np.pi)
    starts = 1 + np.flatnonzero(np.diff(phases) < -np.pi)
    while starts.size > 1:
        yield _rejoin(x, starts, rng.permutation(starts.size - 1))


@kernel
def _rejoin(x, starts, order):
    """Reorder the whole cycles, then unwrap."""
    joined, t = x.copy(), starts[0]
    for cycle in order:
        for source in range(starts[cycle], starts[cycle + 1]):
            joined[t] = x[source]
            t += 1
    for t in range(1, x.size):
        joined[t] -= 2 * np.pi * np.rint((joined[t] - joined[t - 1]) / (2 * np.pi))
    return joined


@kernel
def entropy(x):
    """Permutation entropy, with ties in time order."""
    windows = x.size - ORDER + 1
    codes, smaller = np.zeros(windows, np.int32), np.zeros(windows, np.int32)
    patterns = 1
    for i in range(1, ORDER):
        late = x[i:]
        for j in range(i):
            early = x[j:]
            for t in range(windows):
                smaller[t] += early[t] <= late[t]
        for t in range(windows):
            codes[t], smaller[t] = codes[t] + patterns * smaller[t], 0
        patterns *= i + 1
    counts, sizes = np.zeros(patterns, np.int32), np.zeros(windows + 1, np.int32)
    for code in codes:
        sizes[counts[code]] -= 1
        counts[code] += 1
        sizes[counts[code]] += 1
    total = 0.0  # Summed by size of count, so that equal distributions give equal bits.
    for size in range(1, windows + 1):
        if sizes[size]:
            total -= sizes[size] * size / windows * np.log(size / windows)
    return total


def denoise(x):
    """Replace each value by the mean of the others whose three coordinates are within one sd."""
    order = np.argsort(x[1:-1])
    before, middle, after = (x[k : x.size - 2 + k][order].astype(np.float32) for k in range(3))
    radius = np.float32(x.std(ddof=1))
    first = np.searchsorted(middle, middle - radius)
    stop = np.searchsorted(middle, middle + radius, side="right")
    cleaned = np.empty(middle.size)
    cleaned[order] = _local_means(before, middle, after, first, stop, radius)
    return cleaned[8:-9]


@kernel(fastmath=True)
def _local_means(before, middle, after, first, stop, radius):
    means = np.empty(middle.size)
    for i in range(middle.size):
        near = slice(first[i], stop[i])
        befores, middles, afters = before[near], middle[near], after[near]
        total = count = np.float32(0)
        for j in range(middles.size):
            gap = max(abs(befores[j] - before[i]), abs(afters[j] - after[i]))
            inside = np.float32(gap <= radius)
            total += inside * middles[j]
            count += inside
        means[i] = (total - middle[i]) / (count - 1) if count > 1 else middle[i]
    return means


def downsample(x):
    while np.ptp(x) > 10 * np.abs(np.diff(x)).mean() and x.size >= 100:
        x = x[::2]
    return x


def zero_one_test(x, rng):
    """The median, over random frequencies, of the correlation of displacement with time."""
    x = 0.5 * x / x.std(ddof=1)
    lags = np.arange(1, round(x.size / 10) + 1)
    frequencies = rng.uniform(np.pi / 5, 4 * np.pi / 5, (FREQUENCIES, 1))
    displacements = mean_square_displacements(x, frequencies, lags)
    displacements -= x.mean() ** 2 * (1 - np.cos(lags * frequencies)) / (1 - np.cos(frequencies))
    displacements += NOISE_TERM * (rng.random(displacements.shape) - 0.5)
    return float(np.median(np.corrcoef(lags, displacements)[0, 1:]))


def mean_square_displacements(x, frequencies, lags):
    turns = np.cumprod(np.broadcast_to(np.exp(1j * frequencies), (len(frequencies), x.size)), 1)
    paths = np.cumsum(x * turns, axis=1)
    spectra = fft.fft(paths, fft.next_fast_len(x.size + lags[-1]))
    products = fft.ihfft(spectra.real**2 + spectra.imag**2)[:, lags].real
    squares = np.cumsum(paths.real**2 + paths.imag**2, axis=1)
    both_ends = squares[:, -1 - lags] + squares[:, -1:] - squares[:, lags - 1]
    return (both_ends - 2 * products) / (x.size - lags)


def main():
    from studies.verdict_processes import draw, processes

    rng, rows = np.random.default_rng(0), []
    for label in ("chaotic", "regular"):
        for process in processes("development", label):
            for seed in range(20):
                x = downsample(denoise(standardize(draw(process, seed).x.astype(float))))
                rows.append((x.size, label == "chaotic", zero_one_test(x, rng)))
    lengths, chaotic, statistics = map(np.array, zip(*rows, strict=True))
    weights = np.where(chaotic, 1 / chaotic.sum(), 1 / (~chaotic).sum())
    candidates, shortest = np.arange(0, 199) / 200, 0
    for longest, _ in CUTOFFS:
        band = (lengths > shortest) & (lengths <= longest)
        right = ((statistics[band] > candidates[:, None]) == chaotic[band]) @ weights[band]
        print(
            f"Up to {longest} samples ({band.sum()} series): cutoff {candidates[right.argmax()]} "
            f"parts chaotic from regular {right.max() / weights[band].sum():.0%} of the time"
        )
        shortest = longest


if __name__ == "__main__":
    main()

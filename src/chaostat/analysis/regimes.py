"""Where a recording changes its nature: few states on one side have their like on the other."""

import math
from itertools import pairwise

import numpy as np

from chaostat._core.arrays import Ints
from chaostat._core.calibration import CALIBRATION
from chaostat.analysis.segment import SegmentAnalysis
from chaostat.profile.profile import Profile
from chaostat.profile.returns import Returns

_BLOCKS = 50
_SHORTEST, _FEWEST_CYCLES = 100, 8
_NEAR = 0.2  # The share of each side that counts as next to the change.
_MOST_REGIMES = 12
_MIN_STATIONARY_CYCLES = 25
_SETTLED_RUN = 5
_MARGIN = 0.005


type Regimes = list[tuple[int, SegmentAnalysis]]
"""The start of each, and its analysis, in time order."""


def find_transient_length(regimes: Regimes) -> int:
    """How many samples at the start are unlike all later ones, if they are few."""
    start, last = regimes[-1]
    if len(regimes) > 1 and regimes[1][0] <= CALIBRATION.longest_transient * (start + last.length):
        return regimes[1][0]
    returns = regimes[0][1].profile.returns
    if returns is None:
        return 0
    early = int(CALIBRATION.longest_transient * len(returns.times))
    far = returns.distances[:early] > CALIBRATION.transient_distance * np.quantile(
        returns.distances[early:], 0.99
    )
    far |= (returns.partners[:early] < returns.times[early]).all(axis=1)
    settled = (
        np.convolve(~far, np.ones(_SETTLED_RUN), "valid") == _SETTLED_RUN
        if early >= _SETTLED_RUN
        else far[:0]
    )
    if not (settled.any() and far[0]):
        return 0
    first = int(settled.argmax())
    is_remote = returns.distances[:first].max() > returns.distances[early:].max()
    return int(returns.times[first]) if is_remote or first > 4 * _SETTLED_RUN else 0


def find_regimes(profile: Profile, level: float) -> Regimes:
    """Cut where the states change, and join again what differs in nothing else, as lobes do."""
    length = len(profile.recording.values)

    def analyze_range(start: int, stop: int) -> SegmentAnalysis:
        # A change is placed only roughly, so the samples next to it may be the other side's.
        margin = min(int(_MARGIN * length), (stop - start) // 10)
        inner = start + margin * (start > 0), stop - margin * (stop < length)
        return SegmentAnalysis(
            profile if stop - start == length else profile.between(*inner), level
        )

    edges = [*_cuts(profile), length]
    regimes = [(start, analyze_range(start, stop)) for start, stop in pairwise(edges)]
    at = 1
    while at < len(regimes):
        (start, before), (_, after) = regimes[at - 1 : at + 1]
        joined = None if _differ(before, after) else analyze_range(start, edges[at + 1])
        # Two attractors make a drift when joined, and the lobes of one do not.
        both_chaotic = before.verdict == after.verdict == "chaotic"
        if joined is None or (both_chaotic and joined.verdict != "chaotic"):
            at += 1
        else:
            del edges[at]
            regimes[at - 1 : at + 1], at = [(start, joined)], max(at - 1, 1)
    return regimes


def _differ(one: SegmentAnalysis, other: SegmentAnalysis) -> bool:
    verdicts, pair = {one.verdict, other.verdict}, (one, other)
    is_wandering = verdicts == {"stochastic"} and any(
        _is_drifting(each.profile) or each.profile.cycles < _MIN_STATIONARY_CYCLES for each in pair
    )
    if is_wandering or any(each.classification.exception == "nonstationary" for each in pair):
        return False
    if "regular" in verdicts:
        # An oscillation that changes all along has no sharp change, however well each piece holds.
        is_drifting = any(_is_drifting(each.profile) for each in pair)
        return len(verdicts - {"inconclusive"}) > 1 or not is_drifting
    if "inconclusive" in verdicts:
        return False
    if "chaotic" not in verdicts:
        sizes = [
            (each.profile.timescale.cycle, each.profile.sd, each.profile.autoregression_error)
            for each in pair
        ]
    elif all(each.is_nonlinear and each.profile.events.spacing for each in pair):
        # A lobe or a laminar phase keeps the time scale of the whole, whatever its own verdict.
        exponents = [each.exponent.value if each.exponent else 1.0 for each in pair]
        sizes = [
            (each.profile.events.spacing, exponent if len(verdicts) == 1 else 1.0, 1.0)
            for each, exponent in zip(pair, exponents, strict=True)
        ]
    else:
        return True
    return bool(np.ptp(np.log(sizes), axis=0).max() > math.log(CALIBRATION.regime_contrast))


def _is_drifting(profile: Profile) -> bool:
    threshold = CALIBRATION.return_spread - CALIBRATION.return_doubt / math.sqrt(profile.cycles)
    return profile.returns is not None and profile.returns.spread < threshold


def _cuts(profile: Profile) -> list[int]:
    done: list[int] = []
    waiting = [(0, profile)]
    while waiting:
        start, part = waiting.pop()
        length = len(part.recording.values)
        changes = _changes(part.returns, length) if part.returns else []
        if not changes or len(done) + len(waiting) >= _MOST_REGIMES:
            done.append(start)
            continue
        edges = [0, *changes, length]
        waiting += [
            (start + first, part.between(first, stop))
            for first, stop in reversed(list(pairwise(edges)))
        ]
    return done


def _changes(returns: Returns, length: int) -> list[int]:
    """The ends of the stretch that is most cut off from the rest, if they are sharp."""
    count = len(returns.times)
    edges = np.linspace(0, count, _BLOCKS + 1).astype(np.int64)
    partners = np.searchsorted(returns.times, returns.partners).clip(max=count - 1)
    own, other = (np.searchsorted(edges, at, "right") - 1 for at in (np.arange(count), partners))
    links = np.bincount((own[:, None] * _BLOCKS + other).ravel(), minlength=_BLOCKS**2)
    totals = np.pad(links.reshape(_BLOCKS, -1).cumsum(axis=0).cumsum(axis=1), ((1, 0), (1, 0)))
    first, stop = np.triu_indices(_BLOCKS + 1, 1)
    within = totals[stop, stop] - totals[first, stop] - totals[stop, first] + totals[first, first]
    leaving, entering = (
        totals[stop, -1] - totals[first, -1] - within,
        totals[-1, stop] - totals[-1, first] - within,
    )
    share = (stop - first) / _BLOCKS
    # The fewer cycles a stretch holds, the more easily it is cut off by chance.
    shortest = max(_SHORTEST, _FEWEST_CYCLES * returns.cycle) / length
    pieces = np.array([first / _BLOCKS, share, 1 - stop / _BLOCKS])
    allowed = ((pieces == 0) | (pieces >= shortest)).all(axis=0) & (share < 1)
    if not allowed.any():
        return []
    with np.errstate(divide="ignore", invalid="ignore"):
        crossing = (leaving + entering) / (2 * share * (1 - share) * totals[-1, -1])
        cycles = np.minimum(share, 1 - share) * length / returns.cycle
        scores = np.where(allowed, crossing + CALIBRATION.regime_doubt / np.sqrt(cycles), np.inf)
    best = int(scores.argmin())
    if scores[best] > CALIBRATION.regime_crossing:
        return []
    ends = _refined(partners, edges[first[best]], edges[stop[best]], count // _BLOCKS + 1)
    inside = (partners >= ends[0]) & (partners < ends[1])
    changes = []
    for end, outer in zip(ends, (ends[0], count - ends[1]), strict=True):
        if outer:
            reach = [max(int(_NEAR * size), 1) for size in (outer, ends[1] - ends[0])]
            out, into = (slice(end - reach[0], end), slice(end, end + reach[1]))
            if end == ends[1]:
                out, into = slice(end, end + reach[0]), slice(end - reach[1], end)
            # Under a drift, the states next to any cut have their like on both sides of it.
            if inside[into].mean() - inside[out].mean() > CALIBRATION.regime_sharpness:
                changes.append(int(returns.times[end - 1 : end + 1].mean()))
    return changes


def _refined(partners: Ints, first: int, stop: int, reach: int) -> tuple[int, int]:
    """Move each end to where the states' neighbours change sides."""
    for _ in range(2):
        inside = ((partners >= first) & (partners < stop)).mean(axis=1)
        level = (inside[first:stop].mean() + np.delete(inside, slice(first, stop)).mean()) / 2
        totals, third = np.append(0, np.cumsum(inside - level)), (stop - first) // 3
        if first:
            low = max(first - reach, 1)
            first = low + int(totals[low : first + min(reach, third) + 1].argmin())
        if stop < len(partners):
            low = stop - min(reach, third)
            stop = low + int(totals[low : min(stop + reach, len(partners) - 1) + 1].argmax())
    return first, stop

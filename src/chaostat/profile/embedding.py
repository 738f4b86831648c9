"""Choosing the delay, the dimension and the Theiler window of plain delay vectors."""

from dataclasses import dataclass

import numpy as np

from chaostat._core.arrays import Floats, Ints
from chaostat._core.errors import InputError
from chaostat.profile.false_neighbors import false_neighbors
from chaostat.profile.information import mutual_information
from chaostat.profile.timescale import autocorrelation, timescale
from chaostat.recording.recording import MOST_COORDINATES, Recording

SHORTEST = 30
_MOST_DIM = 10
_MOST_LAGS = 200
_FEW_FALSE = 0.01
_FLOW_SLACK, _MAP_SLACK = 0.5, 0.15  # In rounding steps. A map parts true neighbours faster.


@dataclass(frozen=True, repr=False)
class EmbeddingRecord:
    dim: int
    delay: int
    theiler: int
    flow: bool
    """Whether the series is smooth from sample to sample. If not, its delay is 1."""
    cycle: float
    """Its typical period, in samples."""
    unfolded: bool
    """Whether false neighbours became rare. They do not in noise."""
    lags: Ints
    mutual_information: Floats
    autocorrelation: Floats
    dims: Ints
    false_neighbors: Floats
    cao_e1: Floats
    """Levels off at 1 once the dimension suffices."""
    cao_e2: Floats
    """Stays at 1 for independent values."""
    prediction_error: Floats
    """Of the nearest neighbour's value one delay ahead, in standard deviations."""
    samples: int
    subsampled: bool

    def __repr__(self) -> str:
        kind = f"a flow of about {self.cycle:.3g} samples a cycle" if self.flow else "a map"
        text = (
            f"Embedding: dim={self.dim}, delay={self.delay}, theiler={self.theiler}, as for {kind}"
        )
        if not self.unfolded:
            text += "\n  False neighbours remain at every dimension: this one predicts best."
        return text + (f"\n  Subsampled, from {self.samples:,} samples." if self.subsampled else "")


def choose_embedding(
    whole: Recording,
    *,
    delay: int | None = None,
    theiler: int | None = None,
    workers: int | None = None,
) -> EmbeddingRecord:
    signal = whole.excerpt(2_000_000)
    if signal.present < SHORTEST:
        raise InputError(
            f"The series is too short to choose an embedding: it has {signal.present} usable "
            f"values, and {SHORTEST} are needed."
        )
    pace = timescale(signal.values)
    if delay is None:
        signal = signal.excerpt(max(100_000, round(200 * pace.cycle)))
    length = len(signal.values)
    last = min(max(round(pace.cycle), 20), length // 4)
    lags = np.arange(0, last + 1, last // _MOST_LAGS + 1)
    bins = int(np.clip(np.sqrt(signal.present / 8), 4, 16))
    information = np.mean([mutual_information(v, lags, bins, workers) for v in signal.values.T], 0)
    if theiler is None:
        theiler = min(pace.theiler, length // 10)
    flow = pace.is_flow
    if flow and pace.may_be_map and pace.roughness > 0.05 and not signal.step:
        # No chaotic flow unfolds in a plane, but a map that turns smoothly may.
        plane = false_neighbors(signal, 2, 1, theiler, references=1500, workers=workers)
        flow = signal.channels > 1 or bool(plane.fractions[1] > _FEW_FALSE / 5)
    if delay is None:
        quarter = min(pace.cycle / 4, length / 20)
        delay = _first_minimum(lags, information, quarter) if flow else 1

    most = min(_MOST_DIM + 1, MOST_COORDINATES // signal.channels)
    while most > 2 and signal.count(most * delay + 1) < signal.present / 4:
        most -= 1
    slack = (_FLOW_SLACK if flow else _MAP_SLACK) * signal.step
    tests = false_neighbors(
        signal, most, delay, theiler, references=1500, slack=slack, workers=workers
    )
    fractions, errors = tests.fractions[:-1], np.nan_to_num(tests.errors, nan=np.inf)[:-1]
    unfolded = bool((fractions < _FEW_FALSE).any())
    # Noise keeps neighbours false for longer than it pays to add coordinates.
    enough = (fractions < _FEW_FALSE) | (errors <= 1.05 * errors.min())
    with np.errstate(invalid="ignore", divide="ignore"):
        cao = [curve[1:] / curve[:-1] for curve in (tests.growth, tests.errors)]
    return EmbeddingRecord(
        dim=int(np.argmax(enough)) + 1,
        delay=delay,
        theiler=theiler,
        flow=flow,
        cycle=pace.cycle,
        unfolded=unfolded,
        lags=lags,
        mutual_information=information,
        autocorrelation=autocorrelation(signal.values, last)[lags],
        dims=tests.dims[:-1],
        false_neighbors=fractions,
        cao_e1=cao[0],
        cao_e2=cao[1],
        prediction_error=tests.errors[:-1],
        samples=signal.present,
        subsampled=len(signal.values) < len(whole.values),
    )


def _first_minimum(lags: Ints, information: Floats, quarter_cycle: float) -> int:
    """The first lag that is lowest among those around it, and a quarter of a cycle at most."""
    for place in range(1, np.searchsorted(lags, quarter_cycle)):
        around = information[place : place + max(place // 3, 1) + 1]
        if lags[place] >= quarter_cycle / 3 and information[place] <= around.min():
            return int(lags[place])
    return max(round(quarter_cycle), 1)


def plain_settings(
    signal: Recording, dim: int | None, delay: int | None, theiler: int | None, workers: int | None
) -> tuple[int, int, int]:
    """Choose whichever of the three the user has left open."""
    if dim is None or (delay is None and dim > 1):
        chosen = choose_embedding(signal, delay=delay, theiler=theiler, workers=workers)
        return dim or chosen.dim, chosen.delay, chosen.theiler
    if theiler is None:
        theiler = min(timescale(signal.excerpt(2_000_000).values).theiler, len(signal.values) // 10)
    return dim, delay or 1, theiler

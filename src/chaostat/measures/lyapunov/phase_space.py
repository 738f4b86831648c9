"""Gençay's bootstrap of an exponent, which resamples in phase space and leaves the values alone."""

from chaostat._core.arrays import Floats
from chaostat._core.errors import ResamplingError
from chaostat._core.limits import MOST_REPLICATES
from chaostat._core.options import whole_number
from chaostat._core.streams import Seed, generator
from chaostat.measures.lyapunov.estimate import LyapunovRecord
from chaostat.measures.lyapunov.tangents import restretch
from chaostat.profile.states import Pace, Reconstruction
from chaostat.recording.recording import Recording

_FEWEST_STEPS = 40


def phase_space_replicates(
    record: LyapunovRecord,
    signal: Recording,
    count: int,
    *,
    rng: Seed = None,
    workers: int | None = None,
) -> Floats:
    """Redraw blocks of successive states with their Jacobians. They centre on `record.value`."""
    count = whole_number("The number of replicates", count, most=MOST_REPLICATES)
    if record.reason:
        raise ResamplingError(f"There is no exponent to resample. {record.reason}")
    plan = record.reconstruction or Reconstruction(
        Pace(False, 1), record.dim or 1, record.delay or 1
    )
    followed = restretch(signal, plan, record.noise, record.theiler or 0, None, workers)
    if (steps := len(followed.measured)) < _FEWEST_STEPS:
        raise ResamplingError(
            f"Only {steps} Jacobians could be fitted, and blocks need {_FEWEST_STEPS}."
        )
    return (
        record.value + (followed.block_means(generator(rng), count) - followed.exponent) / record.dt
    )

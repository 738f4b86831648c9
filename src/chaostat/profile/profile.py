"""The facts about one recording. Each is worked out on first use, and kept."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from chaostat._core.arrays import Floats
from chaostat._core.vectors import unbroken_starts
from chaostat.linear.autoregression import best_autoregression
from chaostat.linear.bandwidth import Bandwidth, measure_bandwidth
from chaostat.profile.channels import unmix_channels
from chaostat.profile.determinism import Forecast, forecast
from chaostat.profile.events import Events, find_events
from chaostat.profile.returns import Returns, find_returns
from chaostat.profile.rhythm import LONGEST, Rhythm, find_rhythm, strongest_cycle
from chaostat.profile.states import MOST_STATES, Pace, Reconstruction, States, reconstruct, resample
from chaostat.profile.timescale import Timescale, timescale
from chaostat.recording.recording import MOST_COORDINATES, Recording

MOST_SAMPLES = 2_000_000
FEWEST_STATES = 80
MIN_PEAK_INTERVAL = 4.5
_FEWEST_CYCLES = 8
_FLOW_WINDOWS = (0.75, 1.5, 3.0)
_MAP_WINDOWS = (1, 2, 3, 4, 5, 6, 8, 10)
_MOST_COMPONENTS = 16
_DETERMINISTIC_GAIN, _NONLINEAR_GAIN, _LINEAR_GAIN = 0.5, 0.75, 0.9
_EVENT_CYCLES, _MAX_EVENT_NOISE, _MAX_MAP_CYCLE = 2000, 0.06, 8.0
_FEWEST_LEVELS, _LEVELS_OF_SYMBOLS = 6, 50
# A forecast within this factor of the best is as good, or nearly so.
_AS_GOOD, _NEARLY_AS_GOOD = 1.07, 1.25


@dataclass(frozen=True)
class Skill:
    """How well local models forecast the series at one pace, in windows of growing length."""

    pace: Pace
    forecasts: list[Forecast]

    @property
    def gain(self) -> float:
        """Their error over a linear model's. NaN if the series is too short to tell."""
        return min((each.gain for each in self.forecasts), default=math.nan)

    @property
    def rms_error(self) -> float:
        """Their least error one step ahead, as it would be on the recording's own samples."""
        least = min((each.rms_error for each in self.forecasts), default=math.nan)
        return least * math.sqrt(self.pace.down)

    @property
    def is_deterministic(self) -> bool:
        return self.gain < _DETERMINISTIC_GAIN

    @property
    def is_nonlinear(self) -> bool:
        return self.gain < _NONLINEAR_GAIN

    def first_within(self, factor: float) -> int:
        """The place of the shortest window that forecasts within `factor` of the best."""
        errors = np.array([each.error for each in self.forecasts] or [0.0])
        return int(np.argmax(errors <= factor * errors.min()))


class Profile:
    """Lengths are on the scale of `signal`, and times count its samples."""

    def __init__(
        self, recording: Recording, theiler: int | None = None, workers: int | None = None
    ) -> None:
        if theiler:
            recording.rows(1, 1, 0, theiler)
        self.recording, self.workers, self._theiler = recording, workers, theiler
        self._series: dict[Pace, Floats] = {}
        self._states: dict[Reconstruction, States] = {}

    @cached_property
    def whole(self) -> Recording:
        """The recording, in a form that neither its sign nor a mixing of its channels changes."""
        whole = unmix_channels(self.recording)
        if whole.step * _FEWEST_LEVELS > 1:  # So few levels are the values, not their rounding.
            return replace(whole, step=1 / _LEVELS_OF_SYMBOLS)
        return whole

    @cached_property
    def timescale(self) -> Timescale:
        return timescale(self.whole.excerpt(MOST_SAMPLES).values)

    @property
    def theiler(self) -> int:
        return self.timescale.theiler if self._theiler is None else self._theiler

    @cached_property
    def skill(self) -> Skill:
        """At the pace of a flow or of a map, whichever the series is."""
        scale = self.timescale
        if not scale.is_flow:
            return self._skill_at(Pace(False, scale.cycle))
        as_flow = self._skill_at(Pace.of_flow(scale.cycle))
        if scale.may_be_map:
            # No chaotic flow fits in a plane, so a series that does is a map that turns smoothly.
            as_map = self._skill_at(Pace(False, scale.cycle))
            planar = (as_map.first_within(_NEARLY_AS_GOOD) + 1) * self.whole.channels <= 2
            if as_map.is_deterministic and (planar or not as_flow.is_deterministic):
                return as_map
        return as_flow

    @property
    def pace(self) -> Pace:
        return self.skill.pace

    @cached_property
    def signal(self) -> Recording:
        """What the estimates rest on: `whole` or, if that is long, stretches from all over it."""
        return self._part(self.pace)

    @property
    def subsampled(self) -> bool:
        return len(self.signal.values) < len(self.whole.values)

    @property
    def series(self) -> Floats:
        """`signal` at its own pace."""
        return self._series_at(self.pace)

    @cached_property
    def sd(self) -> float:
        return math.sqrt(np.nanvar(self.signal.values, axis=0).mean()) + 1e-300

    @property
    def cycles(self) -> float:
        return self.whole.present / self.timescale.cycle

    @property
    def dynamical_cycle(self) -> float:
        """The samples in one cycle of a flow, or in the few steps that a map takes to turn."""
        cycle = self.timescale.cycle
        if self.timescale.is_flow:
            return math.sqrt(cycle * (self.events.spacing or cycle))
        return min(max(cycle, 2.0), _MAX_MAP_CYCLE)

    @property
    def oscillates(self) -> bool:
        """True if the peaks lie too far apart to be the steps of a map."""
        return self.timescale.is_flow or self.events.spacing > MIN_PEAK_INTERVAL

    @property
    def shortfall(self) -> str | None:
        """Why the series holds too few states for neighbours to be compared."""
        if self.skill.forecasts:
            return None
        if self.pace.flow and self.cycles < _FEWEST_CYCLES:
            return (
                f"The series turns only about {self.cycles:.1f} times, too few to return to "
                "earlier states. It may drift, or be too short."
            )
        return (
            f"The series is too short, or its gaps too close: {FEWEST_STATES} states that can be "
            "followed without a gap are needed."
        )

    @property
    def dim(self) -> int:
        """For a map, the least dimension that predicts as well as any."""
        return _MAP_WINDOWS[self.skill.first_within(_AS_GOOD)]

    @cached_property
    def noise(self) -> float:
        """The sd of observation noise and rounding, as the least of its upper bounds."""
        bounds = (self.timescale.roughness * self.sd, *(f.noise for f in self.skill.forecasts))
        return max(min(bounds), self.whole.step / math.sqrt(12))

    @cached_property
    def bandwidth(self) -> Bandwidth:
        return measure_bandwidth(self.whole.values[:, 0])

    @cached_property
    def autoregression_error(self) -> float:
        """One sample ahead, as a share of the sd."""
        variances = [
            best_autoregression(column[:LONGEST]).variance for column in self.signal.values.T
        ]
        return math.sqrt(np.mean(variances)) / self.sd

    @cached_property
    def rhythm(self) -> Rhythm:
        return find_rhythm(self.whole.values)

    @cached_property
    def line(self) -> tuple[float, float]:
        return strongest_cycle(self.whole.values[:LONGEST, 0])

    @cached_property
    def events(self) -> Events:
        scale = self.timescale
        values = self.whole.excerpt(min(round(_EVENT_CYCLES * scale.cycle), MOST_SAMPLES)).values
        # The roughness of a map is its own dynamics, and says nothing of its noise.
        noise = min(scale.roughness, _MAX_EVENT_NOISE if scale.may_be_map else 1) * np.nanstd(
            values
        )
        return find_events(values, scale.cycle, max(noise, self.whole.step / math.sqrt(12)))

    @cached_property
    def returns(self) -> Returns | None:
        return find_returns(self.whole.values, self.timescale.is_flow, self.workers)

    def between(self, start: int, stop: int) -> Profile:
        return Profile(self.recording.between(start, stop), self._theiler, self.workers)

    def plan(self, size: float, pace: Pace | None = None) -> Reconstruction:
        """Windows of `size` cycles of a flow, or `size` samples of a map."""
        pace, channels = pace or self.pace, self.whole.channels
        if not pace.flow:
            return Reconstruction(pace, min(round(size), MOST_COORDINATES // channels))
        components = min(round(4 + 2.7 * size) + channels - 1, _MOST_COMPONENTS)
        return Reconstruction(pace, pace.steps(size), 1, components)

    def states(self, plan: Reconstruction, ahead: float = 0.25) -> States | None:
        """None if too few windows can be followed for `ahead` cycles of a flow, or map steps."""
        series = self._series_at(plan.pace)
        steps = plan.pace.steps(ahead) if plan.pace.flow else math.ceil(ahead)
        if len(unbroken_starts(series, plan.span + steps)) < FEWEST_STATES:
            return None
        if plan not in self._states:
            self._states[plan] = reconstruct(series, plan)
        return self._states[plan]

    def _part(self, pace: Pace) -> Recording:
        return self.whole.excerpt(min(round(MOST_STATES * pace.interval), MOST_SAMPLES))

    def _series_at(self, pace: Pace) -> Floats:
        if pace not in self._series:
            self._series[pace] = resample(self._part(pace), pace)
        return self._series[pace]

    def _skill_at(self, pace: Pace) -> Skill:
        skill = Skill(pace, [])
        if pace.flow and self.cycles < _FEWEST_CYCLES:
            return skill
        # A short Theiler window must not let a state be predicted from its own neighbours in time.
        theiler = max(self.theiler, self.timescale.theiler)
        for size in _FLOW_WINDOWS if pace.flow else _MAP_WINDOWS:
            states = self.states(self.plan(size, pace), 0.3 if pace.flow else 2)
            if states is None:
                break
            skill.forecasts.append(forecast(states, theiler, self.workers))
            past_the_best = skill.first_within(1) < len(skill.forecasts) - 2
            if skill.is_deterministic and (pace.flow or past_the_best):
                break
            if size >= (1.5 if pace.flow else 6) and skill.gain > _LINEAR_GAIN:
                break
        return skill

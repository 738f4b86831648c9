"""Models of a series' dynamics, and new series drawn from them."""

from collections.abc import Callable
from copy import copy
from functools import cached_property, partial
from typing import Any

import numpy as np

from chaostat._core.arrays import Floats
from chaostat._core.blas import serial_blas
from chaostat._core.errors import InputError
from chaostat._core.limits import MOST_VALUES, ensemble_shape
from chaostat._core.options import one_of, whole_number, yes_or_no
from chaostat._core.streams import Seed, seed_words
from chaostat.analysis.cleaning import Cleaned, cleaned
from chaostat.analysis.invariants import dimension_for, exponent_of
from chaostat.analysis.schemes import dynamics_of, fixed_dynamics_of
from chaostat.analysis.segmentation import MIN_SAMPLE_COUNT, Segmentation, segment_recording
from chaostat.api.result import Drawable
from chaostat.profile.profile import Profile
from chaostat.recording.grid import continuous_scale
from chaostat.recording.recording import as_recording
from chaostat.resampling.dynamics.diagnostics import shadowing_of
from chaostat.resampling.dynamics.replication import diagnose
from chaostat.resampling.dynamics.selection import Trial
from chaostat.resampling.dynamics.shadowing import ShadowingRecord
from chaostat.resampling.dynamics.training_set import Settings
from chaostat.resampling.records import Diagnostics

MODELS = ("auto", "global", "neural", "linear", "quadratic")
MOST_DIMENSIONS, MOST_NEIGHBORS, MOST_DELAY = 16, 2000, 200


class Dynamics(Drawable):
    """A fitted model whose orbits have been checked against the recording."""

    def __init__(
        self, trial: Trial, get_segmentation: Callable[[], Segmentation], stride: float, length: int
    ) -> None:
        self._trial, self._get_segmentation, self._stride, self._length = (
            trial,
            get_segmentation,
            stride,
            length,
        )
        self._scaled, self._workers = (
            trial.data.profile.recording.scaled,
            trial.data.profile.workers,
        )

    def resample(
        self,
        n_series: int = 100,
        *,
        length: int | None = None,
        transient: int | None = None,
        rng: Seed = None,
        workers: int | None = None,
    ) -> Floats:
        """Draw new series, shape `(n_series, length)`, with the recording's noise and rounding.

        Each starts near a random point of the recording and first runs for `transient` samples,
        by default long enough to forget that start.
        """
        count, length = ensemble_shape(n_series, self._length if length is None else length)
        if transient is not None:
            transient = whole_number("transient", transient, least=0, most=MOST_VALUES // count)
        seeds, workers = seed_words(rng, count), self._workers if workers is None else workers
        if self._stride == 1:
            return self._trial.resampler.ensemble(seeds, length, transient, workers)
        held = (np.arange(length) / self._stride).astype(np.int64)
        return self._trial.resampler.ensemble(seeds, held[-1] + 1, transient, workers)[:, held]

    @cached_property
    def diagnostics(self) -> Diagnostics:
        """The model's settings, and its orbits beside the recording. Worked out on first use."""
        segmentation = self._get_segmentation()
        return diagnose(self._trial, exponent_of(segmentation), dimension_for(segmentation))

    def shadowing(self, *, rng: Seed = None) -> ShadowingRecord:
        """Estimate how far new orbits lie from true ones, and test the paper's two conditions."""
        radius = self.diagnostics.shadowing.smallest_radius
        return shadowing_of(self._trial, self._scaled.extent, radius, rng, self._workers)

    def __repr__(self) -> str:
        return repr(self.diagnostics)

    def _draw(self, ax: Any) -> None:
        from chaostat.plots.series import attractors

        recording = self._scaled.restore(self._scaled.values[:3000])
        resampled = self.resample(1, length=len(recording), rng=0)[0]
        attractors(ax, recording, resampled, self.diagnostics.delay)


def fit_dynamics(
    x: Any,
    *,
    dim: int | None = None,
    delay: int | None = None,
    neighbors: int | None = None,
    horizon: int = 1,
    model: str = "auto",
    refit: bool = False,
    clean: bool = True,
    nan_policy: str = "raise",
    workers: int | None = None,
) -> Dynamics:
    """Learn chaotic or noise-driven dynamics. Whatever is None or "auto" is chosen from the data.

    `model` is "global" (one state-space model for the whole attractor) or a set of local
    "neural", "linear" or "quadratic" models on `neighbors` points each. `refit=True` fits a local
    model anew at every step, as Golia and Sandri do. With `horizon=T` the model leaps T samples at
    a time, so that its series hold every T-th sample.

    Blemishes are set aside as in `analyze`, unless `clean` is false, and new series have none.
    Raises `ResamplingError`, with the reason, if the series has no nonlinear dynamics or no
    model's orbits look like it.

    >>> import chaostat as cs
    >>> model = cs.fit_dynamics(cs.systems.henon(2000))
    >>> model.resample(10, length=500, rng=0).shape
    (10, 500)
    """
    settings = _settings(dim, delay, neighbors, horizon, model, refit)
    recording = as_recording(x, nan_policy=nan_policy, shortest=MIN_SAMPLE_COUNT)
    continuous_scale(recording.readings)
    get_segmentation = partial(
        segment_recording, recording, clean=yes_or_no("clean", clean), workers=workers
    )
    if settings.dim and settings.neighbors:
        with serial_blas():
            kept = cleaned(recording, workers) if clean else Cleaned(recording)
            trial = fixed_dynamics_of(Profile(kept.recording, workers=workers), settings)
        if trial:
            return Dynamics(trial, get_segmentation, kept.stride, len(recording.values))
    found = get_segmentation()
    trial = dynamics_of(found, settings)
    return Dynamics(trial, partial(copy, found), found.stride, len(recording.values))


def resample(
    x: Any,
    n_series: int = 100,
    *,
    length: int | None = None,
    transient: int | None = None,
    rng: Seed = None,
    **model_options: Any,
) -> Floats:
    """Fit `x` with `fit_dynamics(x, **model_options)` and draw `n_series` new series like it.

    >>> import chaostat as cs
    >>> cs.resample(cs.systems.logistic(500), 100, dim=2, delay=1, neighbors=20, rng=0).shape
    (100, 500)
    """
    # An impossible size is refused before the fit, not after it.
    ensemble_shape(n_series, getattr(x, "size", 1) or 1 if length is None else length)
    model = fit_dynamics(x, **model_options)
    return model.resample(n_series, length=length, transient=transient, rng=rng)


def _settings(
    dim: int | None, delay: int | None, neighbors: int | None, horizon: int, model: str, refit: bool
) -> Settings:
    def optional(name: str, value: int | None, most: int) -> int | None:
        return None if value is None else whole_number(name, value, most=most)

    yes_or_no("refit", refit)
    if one_of("model", model, MODELS) == "global" and (refit or neighbors is not None):
        raise InputError('refit and neighbors belong to local models, not to model="global".')
    settings = Settings(
        optional("dim", dim, MOST_DIMENSIONS),
        optional("delay", delay, MOST_DELAY),
        optional("neighbors", neighbors, MOST_NEIGHBORS),
        whole_number("horizon", horizon, most=MOST_DELAY),
        "neural" if refit and model == "auto" else model,
        refit,
    )
    if settings.delay is not None and settings.delay % settings.horizon:
        raise InputError(
            f"delay ({delay}) must be a multiple of horizon ({horizon}): an orbit that leaps "
            f"{horizon} samples at a time has no values in between to look back on."
        )
    return settings

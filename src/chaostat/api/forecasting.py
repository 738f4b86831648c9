"""Forecasts and denoising, from a fitted model of the dynamics."""

from dataclasses import dataclass, replace
from typing import Any

from chaostat._core.errors import LimitError, warn
from chaostat._core.options import number_between, whole_number, yes_or_no
from chaostat._core.streams import Seed, generator
from chaostat._core.threads import worker_count
from chaostat.analysis import screening
from chaostat.analysis.cleaning import SetAside
from chaostat.api.labels import Labels
from chaostat.api.result import Result
from chaostat.forecasting.denoising import DenoisingRecord
from chaostat.forecasting.predictor import ForecastRecord

_MAX_CONFIDENCE_LEVEL = 0.999


@dataclass(frozen=True, eq=False, repr=False)
class Forecast(ForecastRecord, Result):
    """The values that follow a series, with a band and the record of held-out forecasts."""

    set_aside: tuple[SetAside, ...] = ()


@dataclass(frozen=True, eq=False, repr=False)
class Denoised(DenoisingRecord, Result):
    """A series without its noise of observation, or the reason why it is unchanged."""

    set_aside: tuple[SetAside, ...] = ()


def forecast(
    x: Any,
    steps: int,
    *,
    confidence_level: float = 0.9,
    rng: Seed = None,
    clean: bool = True,
    multichannel: bool = False,
    workers: int | None = None,
) -> Forecast:
    """Forecast the `steps` samples after `x`, by its learnt dynamics or else by a linear model.

    `x` needs 30 values, and may have gaps. Spikes and dropouts count as gaps unless `clean` is
    false. With `multichannel=True` its shape is (samples, channels). A pandas, Polars or xarray
    object gives the same kind back, with its clock carried on. `rng` draws the band.

    >>> import chaostat as cs
    >>> x = cs.systems.henon(1010)
    >>> ahead = cs.forecast(x[:1000], 10, rng=0)
    >>> bool(abs(ahead.value - x[1000:]).max() < 0.01), ahead.method
    (True, 'dynamics')
    """
    steps, stream = whole_number("steps", steps), generator(rng)
    level = number_between("confidence_level", confidence_level, 0, 1)
    if level > _MAX_CONFIDENCE_LEVEL:
        raise LimitError(
            f"A band's confidence_level is at most {_MAX_CONFIDENCE_LEVEL}, not {level}."
        )
    labels = _check_input(x, clean, multichannel, workers)
    if steps * labels.readings.shape[1] > screening.MAX_FORECAST_VALUES:
        raise LimitError(f"steps times channels is at most {screening.MAX_FORECAST_VALUES:,}.")
    record, excluded = screening.screen_and_forecast(
        labels.readings, steps, level, clean, stream, workers
    )
    times = labels.future_times(steps)
    value, low, high = (labels.following(a, times) for a in (record.value, record.low, record.high))
    record = replace(record, value=value, low=low, high=high, times=times, names=labels.names)
    return replace(Forecast.of(record), set_aside=excluded)


def denoise(
    x: Any, *, clean: bool = True, multichannel: bool = False, workers: int | None = None
) -> Denoised:
    """Take the noise of observation and the rounding out of `x`, by learning its dynamics.

    A series with no dynamics to learn, or no noise to remove, comes back unchanged with a
    `reason`. Gaps stay gaps. A pandas, Polars or xarray object keeps its kind and its labels.

    >>> import chaostat as cs
    >>> x = cs.systems.henon(1000)
    >>> noisy = cs.systems.add_noise(x, 0.05, rng=0)
    >>> bool((cs.denoise(noisy).values - x).std() < (noisy - x).std() / 3)
    True
    """
    labels = _check_input(x, clean, multichannel, workers)
    if labels.readings.size > screening.MAX_DENOISED_VALUES:
        raise LimitError(
            f"At most {screening.MAX_DENOISED_VALUES:,} values are denoised. Pass a part."
        )
    record, excluded = screening.screen_and_denoise(labels.readings, clean, workers)
    values, removed = labels.in_place(record.values), labels.in_place(record.removed)
    noise = record.noise if multichannel else float(record.noise[0])
    record = replace(record, values=values, removed=removed, noise=noise, names=labels.names)
    return replace(Denoised.of(record), set_aside=excluded)


def _check_input(x: Any, clean: bool, multichannel: bool, workers: int | None) -> Labels:
    yes_or_no("clean", clean)
    worker_count(workers)
    labels = Labels(x, yes_or_no("multichannel", multichannel), screening.MIN_SAMPLE_COUNT)
    if labels.uneven:
        warn("The times are uneven. The samples are taken as evenly spaced.")
    return labels

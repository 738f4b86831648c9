"""Reading a column of dates, times of day or durations, however they are spelt."""

import numpy as np
import polars as pl

from chaostat._core.arrays import Array, Floats
from chaostat._core.errors import InputError
from chaostat.recording.clock import AS_THEY_STAND, DAY
from chaostat.recording.steps import is_even
from chaostat.recording.tables.cells import DURATION, STAMP, TIME_OF_DAY, present, refuse_cell
from chaostat.recording.tables.columns import quoted

# Keyed by the shape that tells them apart. Separators have been turned into hyphens.
_DATE_FORMATS = {
    r"^\d{4}-": ("%Y-%m-%d", "%Y-%B-%d", "%Y-%m"),
    r"-\d{4}$": ("%d-%m-%Y", "%m-%d-%Y", "%d-%B-%Y", "%B-%d-%Y", "%m-%Y", "%B-%Y"),
    r"\d[A-Za-z]+\d{4}$": ("%d%B%Y",),
    r"": ("%d-%m-%y", "%m-%d-%y", "%y-%m-%d", "%d-%B-%y", "%B-%d-%y", "%B-%y"),
}
_QUARTERS = {"Q1": "-01", "Q2": "-04", "Q3": "-07", "Q4": "-10"}


def dates(cells: pl.Series, lines: pl.Series) -> Array:
    """As datetime64, in UTC if they have a zone. Where 01/02 is open, the steps settle it."""
    for spelling in ("%Y-%m-%d %H:%M:%S%.f", "%Y-%m-%dT%H:%M:%S%.f"):
        if cells.head(1).str.to_datetime(spelling, strict=False).is_not_null().all():
            stamps = cells.str.to_datetime(spelling, strict=False, cache=False, time_unit="us")
            if stamps.null_count() == cells.null_count():
                return stamps.to_numpy()
    cells = present(cells)
    parts = cells.str.extract_groups(f"^{STAMP}$").struct.unnest()
    spelt = parts.to_series(0).str.replace_many(_QUARTERS).str.replace_all("[-/., ]+", "-")
    first = spelt.drop_nulls().head(1)
    formats = next(
        (f for key, f in _DATE_FORMATS.items() if first.str.contains(key).any()), ("%F",)
    )
    days = [spelt.str.to_date(spelling, strict=False) for spelling in formats]
    best = min(days, key=pl.Series.null_count)
    if best.null_count() > cells.null_count():
        refuse_cell(
            cells, lines, best.is_null() & cells.is_not_null(), "is no date like the others."
        )
    seconds = np.nan_to_num(_clock_seconds(parts.drop(parts.columns[0])))
    within_day = np.rint(seconds * 1e6).astype("m8[us]")
    readings = [d.to_numpy() + within_day for d in days if d.null_count() == best.null_count()]
    return readings[0] if len(readings) == 1 else _plausible(readings, cells)


def times_of_day(cells: pl.Series, lines: pl.Series) -> Floats:
    """In seconds, with 12:34 as hours and minutes. Python writes the first day's durations so."""
    cells = present(cells)
    parts = cells.str.extract_groups(f"^(?:{DURATION}|{TIME_OF_DAY})$").struct.unnest()
    days, late, early = parts.to_series(0), parts[:, 1:9], parts[:, 9:]
    unfit = days.is_null() & early.to_series(0).is_null() & cells.is_not_null()
    if unfit.any():
        refuse_cell(cells, lines, unfit, "is no time like the others.")
    if days.is_null().all():
        return _clock_seconds(early)
    seconds = DAY * days.cast(pl.Float64).to_numpy() + np.nan_to_num(_clock_seconds(late))
    return np.where(np.isnan(seconds), _clock_seconds(early), seconds)


def _clock_seconds(parts: pl.DataFrame) -> Floats:
    hour, minute, second, fraction, half, sign, zone_hour, zone_minute = map(pl.col, parts.columns)

    def number(text: pl.Expr) -> pl.Expr:
        return text.str.replace(",", ".", literal=True).cast(pl.Float64).fill_null(0)

    hours = hour.cast(pl.Float64)
    afternoon = 12 * (half.str.to_lowercase() == "pm")
    hours = pl.when(half.is_null()).then(hours).otherwise(hours % 12 + afternoon)
    whole = 3600 * hours + 60 * number(minute) + number(second)
    # A stopwatch's 12:34.5 is minutes and seconds.
    whole = pl.when(second.is_null() & fraction.is_not_null()).then(whole / 60).otherwise(whole)
    zone = number(sign + "1") * (3600 * number(zone_hour) + 60 * number(zone_minute))
    return parts.select(whole + number(fraction) - zone).to_series().to_numpy()


def _plausible(readings: list[Array], cells: pl.Series) -> Array:
    """Take the one order of day, month and year that gives even steps, or else rows in order."""
    known = [reading[~np.isnat(reading)].astype(np.int64) / 1e6 for reading in readings]
    if np.unique(known[0]).size == 1 or all(np.array_equal(known[0], k) for k in known[1:]):
        return readings[0]
    ordered = [i for i, t in enumerate(known) if (np.diff(t) >= 0).all() or (np.diff(t) <= 0).all()]
    even = [i for i in ordered if is_even(known[i])]
    # Within a few days every reading is in order, but the wrong ones leap a month each night.
    close = [i for i in ordered if np.abs(np.diff(known[i])).max(initial=0) < 7 * DAY]
    for fitting in (even, ordered, close):
        if len(fitting) == 1:
            return readings[fitting[0]]
    raise InputError(
        f"Column {quoted(cells.name)}: dates such as {quoted(cells.drop_nulls()[0])} could have "
        f"the day or the month first. Write them as 2024-01-31, or {AS_THEY_STAND}."
    )

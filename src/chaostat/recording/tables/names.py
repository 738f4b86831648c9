"""What a column's name says of time."""

import re
from functools import lru_cache

_UNITS = {
    "s": "s sec secs second seconds",
    "ms": "ms msec millis millisecond milliseconds",
    "µs": "us μs usec micros microsecond microseconds",
    "ns": "ns nanosecond nanoseconds",
    "min": "min mins minute minutes",
    "hour": "h hr hrs hour hours",
    "day": "day days date jd mjd bjd hjd doy",
    "week": "week weeks",
    "month": "month months",
    "year": "yr year years jahr année año",
}
_UNIT_OF = {word: unit for unit, words in _UNITS.items() for word in words.split()}
TIME_WORDS = {"time", "times", "timestamp", "timestamps", "datetime", "date", "dates"}
TIME_WORDS |= {"zeit", "temps", "tiempo", "datum"}
COUNTER_WORDS = {"index", "idx", "sample", "samples", "frame", "step", "row", "id", "iteration"}
COUNTER_WORDS |= {"n", "i", "k", "no", "nr", "num", "number", "beat", "unnamed", "rownames"}
_QUALIFIERS = COUNTER_WORDS | {"decimal", "julian", "elapsed", "of"}


@lru_cache(4096)
def words(name: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name).casefold()))


def first_word(name: str) -> str:
    return "".join(words(name)[:1])


def names_time(name: str) -> bool:
    """Such as "Time (s)", "t", "year" and "Day Number"."""
    rest = [word for word in words(name) if word not in _QUALIFIERS]
    if (len(rest) == 1 and rest[0] in _UNIT_OF) or rest == ["day", "year"]:
        return True
    is_short_form = first_word(name) in ("t", "ts", "epoch", "elapsed")
    return is_short_form or not TIME_WORDS.isdisjoint(words(name))


def unit_in(name: str) -> str | None:
    spelt = words(re.sub(r"(?i)[ _]?of[ _]?year", "", name))
    unit = next((_UNIT_OF[word] for word in reversed(spelt) if word in _UNIT_OF), None)
    return "day" if unit is None and re.search(r"[(\[]d[)\]]", name) else unit

"""Checks of options, each returning the value in its plain Python type."""

import math
from collections.abc import Collection
from numbers import Integral, Real

from chaostat._core.errors import InputError, InputTypeError, LimitError


def whole_number(name: str, value: object, least: int = 1, most: int | None = None) -> int:
    if type(value) is not int:
        if isinstance(value, bool) or not isinstance(value, Integral):
            raise InputTypeError(f"{name} must be a whole number, not {value!r}.")
        value = int(value)
    if value < least:
        raise InputError(f"{name} must be at least {least}, not {value}.")
    if most is not None and value > most:
        raise LimitError(f"{name} is {value:,}, past the limit of {most:,}.")
    return value


def number_between(name: str, value: object, low: float = 0.0, high: float = math.inf) -> float:
    """Check that `low < value < high`: by default, that it is positive and finite."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise InputTypeError(f"{name} must be a number, not {value!r}.")
    number = float(value)
    if not low < number < high:
        bounds = (
            f"finite and above {low:g}" if high == math.inf else f"between {low:g} and {high:g}"
        )
        raise InputError(f"{name} must be {bounds}, not {number:g}.")
    return number


def one_of(name: str, value: object, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")
    return value


def yes_or_no(name: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise InputTypeError(f"{name} must be True or False, not {value!r}.")
    return value

"""The text of an estimate."""

import textwrap
from collections.abc import Sequence
from typing import Any


def describe(name: str, record: Any, value: str, details: Sequence[str]) -> str:
    """The value with its details, or the reason why there is none."""
    if record.reason:
        value, details = "none", textwrap.wrap(record.reason, 96)
    part = [f"Subsampled, from {record.samples:,} samples."] if record.subsampled else []
    return "\n  ".join([f"{name}: {value}", *details, *part])


def settings(record: Any) -> str:
    return f"{record.method}; dim={record.dim}, delay={record.delay}, theiler={record.theiler}"


def time_unit(dt: float) -> str:
    return "per sample" if dt == 1 else "per unit of time"

"""What the records of the measures share. In a batch, each of their numbers is an array."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from chaostat._core.arrays import Array


class Curve:
    """Lets a record stand in for the array of its `values`."""

    values: Any

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        values = np.array(self.values, dtype, copy=copy)
        # A table of windows has a level of columns for the curve, and one for the series.
        if levels := getattr(getattr(self.values, "columns", None), "levshape", None):
            values = values.reshape(len(values), levels[0], -1).swapaxes(1, 2)
        return values

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, index: Any) -> Any:
        return np.asarray(self)[index]

    def __iter__(self) -> Iterator[Any]:
        return iter(np.asarray(self))


def shown(title: str, reason: str, **numbers: Any) -> str:
    """A record as text. A batch's arrays are named by their shape, so that lazy ones stay lazy."""

    def text(value: Any) -> str:
        if isinstance(value, float | int):
            return f"{value:.4g}"
        if type(value) is np.ndarray and value.ndim == 1:
            return np.array2string(value, precision=3, threshold=24, max_line_width=200)
        return f"{type(value).__name__} {getattr(value, 'shape', '')}".strip()

    listed = ", ".join(f"{name} {text(value)}" for name, value in numbers.items())
    return f"{title}: {listed}" + (f"\n  {reason}" if reason else "")

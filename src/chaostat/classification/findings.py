"""The named statistics of one segment."""

from collections.abc import Iterator, Mapping


class Findings(Mapping[str, float]):
    """A read-only mapping whose entries are also attributes. NaN is a statistic that is undefined.

    A loaded analysis holds the statistics of the release that saved it.
    """

    def __init__(self, values: Mapping[str, float]) -> None:
        self._values = dict(values)

    def __getitem__(self, name: str) -> float:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __getattr__(self, name: str) -> float:
        try:
            return self.__dict__["_values"][name]
        except KeyError:
            raise AttributeError(f"The findings have no statistic {name!r}.") from None

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._values]

    def __repr__(self) -> str:
        return f"Findings({', '.join(f'{name}={value:.4g}' for name, value in self.items())})"

"""The measures that `features`, its transformer and its command offer, by name."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from chaostat._core.errors import InputError
from chaostat.measures.estimator import Estimator

# The modules that register measures, in the order of the table's columns.
_MODULES = (
    "ordinal.entropy",
    "ordinal.variants",
    "entropies",
    "scaling",
    "recurrence",
    "nonlinearity",
    "invariant_features",
)


@dataclass(frozen=True)
class Registration:
    function: Callable[..., Any]
    build: Callable[..., Estimator]
    default: bool
    module: str

    def estimator(self, options: Mapping[str, Any], **shared: Any) -> Estimator:
        """The function's defaults, overridden by `shared` where they apply and then `options`."""
        parameters = inspect.signature(self.function).parameters
        names = inspect.signature(self.build).parameters
        if unknown := [name for name in options if name not in names]:
            raise InputError(
                f"{self.function.__name__} has no option {unknown[0]!r} here. "
                f"Its options are: {', '.join(names)}."
            )
        chosen = {name: shared.get(name, parameters[name].default) for name in names}
        return self.build(**chosen | dict(options))


_registered: dict[str, Registration] = {}


def registered[Function: Callable[..., Any]](
    build: Callable[..., Estimator], *, default: bool = False, module: str | None = None
) -> Callable[[Function], Function]:
    """Offer a public function under its own name. `build` takes the function's own options."""

    def register(function: Function) -> Function:
        _registered[function.__name__] = Registration(
            function, build, default, module or function.__module__
        )
        return function

    return register


def registrations() -> dict[str, Registration]:
    modules = [import_module(f"chaostat.api.{name}").__name__ for name in _MODULES]
    ordered = sorted(_registered.items(), key=lambda item: modules.index(item[1].module))
    return dict(ordered)

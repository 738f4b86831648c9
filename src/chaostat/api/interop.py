"""Public names that need an optional library, loaded only when they are asked for."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from chaostat.adapters.extras import require

if TYPE_CHECKING:
    from chaostat.adapters.features import OrdinalFeatures as OrdinalFeatures
    from chaostat.api.transformer import SeriesFeatures as SeriesFeatures

_HOMES = {
    "OrdinalFeatures": "chaostat.adapters.features",
    "SeriesFeatures": "chaostat.api.transformer",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    require("sklearn", name)
    return getattr(import_module(_HOMES[name]), name)

"""Is a measured time series chaotic, and how sure are the numbers?"""

from typing import Any

import lazy_loader

__version__ = "0.3.0"

_load, _, __all__ = lazy_loader.attach_stub(__name__, __file__)
# They need an extra, without which `from chaostat import *` and `help` must still work.
__all__.remove("OrdinalFeatures")
__all__.remove("SeriesFeatures")


def __getattr__(name: str) -> Any:
    """Load a public name on first use, so that importing the package costs nothing."""
    globals()[name] = _load(name)
    return globals()[name]


def __dir__() -> list[str]:
    return list(__all__)

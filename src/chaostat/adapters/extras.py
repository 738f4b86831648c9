"""Importing an optional library, or saying how to install it."""

import shlex
import sys
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

_REQUIREMENTS = {"distributed": "dask[distributed]", "sklearn": "scikit-learn"}


class MissingExtraError(ImportError):
    """An optional library is not installed. The message gives the command that installs it."""


def require(module: str, purpose: str) -> ModuleType:
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        requirement = _REQUIREMENTS.get(module, module)
        if find_spec("pip"):
            command = [sys.executable, "-m", "pip", "install", requirement]
        else:  # Environments that uv makes have no pip.
            command = ["uv", "pip", "install", "--python", sys.executable, requirement]
        advice = f"Install it with: {shlex.join(command)}"
        if module == "h5py" and sys.version_info >= (3, 15):
            advice += (
                " or, until it has a build for this Python, install chaostat with its hdf5 extra "
                "under Python 3.14. A file saved with MATLAB's -v7 option needs neither."
            )
        raise MissingExtraError(f"{purpose} needs {requirement}. {advice}") from error

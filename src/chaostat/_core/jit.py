"""The one JIT decorator: serial kernels that release the GIL and are never cached stale."""

import contextlib
import functools
import hashlib
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, overload

import numba
import numpy as np
from numba import extending
from numba.core.imputils import impl_ret_borrowed
from numba.cpython.unsafe import numbers

from chaostat._core.compiler import dispatcher

_SOURCE_ROOT = Path(__file__).parent.parent.parent
_DISABLED = getattr(numba.config, "DISABLE_JIT", False)
_OWN_IMPORT = re.compile(r"^from (chaostat[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)

# These count the zero bits of a 64-bit integer. Numba's own exist in compiled code only.
leading_zeros: Callable[..., Any] = numbers.leading_zeros
trailing_zeros: Callable[..., Any] = numbers.trailing_zeros


@extending.intrinsic
def _read_only(_: Any, array: Any) -> Any:
    def convert(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return impl_ret_borrowed(context, builder, signature.return_type, arguments[0])

    return array.copy(readonly=True)(array), convert


# A kernel is compiled once for arrays that can be written to, and again for those that cannot.
read_only: Callable[..., Any] = np.asarray if _DISABLED else _read_only

if _DISABLED:

    def leading_zeros(bits: Any) -> int:
        return 64 - (int(bits) % 2**64).bit_length()

    def trailing_zeros(bits: Any) -> int:
        return (int(bits) & -int(bits)).bit_length() - 1 if bits else 64


@overload
def kernel[Function: Callable[..., Any]](function: Function, /) -> Function: ...
@overload
def kernel[Function: Callable[..., Any]](**options: Any) -> Callable[[Function], Function]: ...
def kernel(function: Any = None, /, **options: Any) -> Any:
    """Compile `function` on first use. Options go to `numba.njit`.

    Division by zero gives inf or NaN, as in NumPy. A kernel that allocates nothing sets
    `_nrt=False`: without Numba's runtime it counts no references to the arrays that it slices or
    passes on, which would cost an atomic operation each, and it compiles faster.
    """
    if function is None:
        return functools.partial(kernel, **options)
    if _DISABLED:  # Compiled code wraps round and divides by zero without a word.
        return np.errstate(all="ignore")(function)
    # Numba names its cache files after the function and watches only that function's file.
    # A digest in the name extends the watch to everything that the file imports.
    function.__qualname__ += "_" + _digest(Path(function.__code__.co_filename))
    compiled = dispatcher(function, nogil=True, error_model="numpy", **options)
    # Bounds checks are no part of the cache key, so checked runs must not share the cache.
    if not getattr(numba.config, "BOUNDSCHECK", None):
        with contextlib.suppress(RuntimeError):  # No folder is writable: compile in each run.
            compiled.enable_caching()
    return compiled


@functools.cache
def _digest(path: Path) -> str:
    reached, waiting = set(), [path]
    while waiting:
        file = waiting.pop()
        if file not in reached:
            reached.add(file)
            waiting += _read(file)[1]
    return hashlib.sha256("".join(sorted(_read(f)[0] for f in reached)).encode()).hexdigest()[:10]


@functools.cache
def _read(path: Path) -> tuple[str, list[Path]]:
    """Return a file's text and the package's files that it imports."""
    text = path.read_text(encoding="utf-8") if path.is_file() else ""
    imported = []
    for module, names in _OWN_IMPORT.findall(text):
        base = _SOURCE_ROOT.joinpath(*module.split("."))
        imported += [base.with_suffix(".py"), base / "__init__.py"]
        if base.is_dir():
            imported += [base / f"{name}.py" for name in re.findall(r"\w+", names)]
    return text, imported

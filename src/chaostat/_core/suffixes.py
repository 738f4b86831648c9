"""An output holds what its name's suffix says, or is not written."""

import re
from pathlib import Path

from chaostat._core.errors import InputError
from chaostat._core.files import PathLike

RECORDS = ("csv", "tsv", "json")
SERIES = (*RECORDS, "npy")
_ANY_TEXT = ("", "txt", "text", "dat", "log", "out", "tmp")


def style_for(output: PathLike | None, style: str | None, styles: tuple[str, ...]) -> str | None:
    """The style that the suffix or the option asks for, out of those that can be written."""
    suffix = _suffix(output or "")
    if suffix in _ANY_TEXT:
        return style
    if suffix not in styles:
        listed = ", ".join(f".{each}" for each in styles)
        raise InputError(f"{output}: This can be written as {listed} or .txt, not .{suffix}.")
    if style not in (None, suffix):
        raise InputError(f"{output}: --{style} does not write a .{suffix} file. Drop one of them.")
    return suffix


def check_page(page: PathLike | None, is_typed: bool = False) -> None:
    """In a typed command, a forgotten name after --report would take the next data file's."""
    if page is None or _suffix(page) in ("html", "htm"):
        return
    if _suffix(page) or (is_typed and Path(page).is_file()):
        raise InputError(f"{page}: The report is a web page, so its name must end in .html.")


def _suffix(path: PathLike) -> str:
    """The 5 of "gain_0.5" names no format."""
    suffix = Path(path).suffix[1:].lower()
    return suffix if re.search("[a-z]", suffix) else ""

"""Opening a file, an archive or standard input, and telling its format from its first bytes."""

import bz2
import gzip
import io
import lzma
import re
import sys
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import PurePosixPath
from typing import IO, Any

from chaostat._core.errors import InputError, LimitError

STANDARD_INPUT = "-"
MOST_UNPACKED_BYTES = 1_000_000_000

_SIGNATURES = {
    "gzip": rb"\x1f\x8b",
    "bzip2": rb"BZh\d1AY",
    "xz": rb"\xfd7zXZ",
    "zip": rb"PK(\x03\x04|\x05\x06)",
    "NumPy": rb"\x93NUMPY",
    "Parquet": rb"PAR1",
    "MATLAB 7.3": rb"MATLAB 7\.3 MAT|.{124}\x00\x02IM",
    # Version 5's opening text is free. Version 4 has none, and starts with its first matrix.
    "MATLAB": rb"MATLAB 5\.0 MAT|.{124}(\x00\x01IM|\x01\x00MI)"
    rb"|[\x00-\x34]\x00{3}.{8}[\x00\x01]\x00{3}.\x00{3}[A-Za-z]"
    rb"|\x00\x00[\x00\x03\x04].{9}\x00{3}[\x00\x01]\x00{3}.[A-Za-z]",
    "WAV": rb"(RIFF|RIFX|RF64)....WAVE",
    "EDF": rb"0 {7}[^\n]{160}..\D..\D....\D..\D..\d{3,7} ",
    "BDF": rb"\xffBIOSEMI",
    "spreadsheet": rb"\xd0\xcf\x11\xe0",
}
_COMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {
    "gzip": gzip.open,
    "bzip2": bz2.open,
    "xz": lzma.open,
}
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}


@contextmanager
def opened(path: str) -> Iterator[IO[bytes]]:
    """Yield a stream that can seek, also for a pipe."""
    with ExitStack() as stack:
        stream = (
            sys.stdin.buffer if path == STANDARD_INPUT else stack.enter_context(open(path, "rb"))
        )
        yield stream if path != STANDARD_INPUT and stream.seekable() else io.BytesIO(stream.read())


def unpacked(stream: IO[bytes]) -> tuple[str, IO[bytes]]:
    """Return the name of the format, and the content without its compression or archive."""
    kind = _format(stream)
    if kind in _COMPRESSORS:
        # These formats do not declare their size. Counting first keeps a huge one out of memory.
        with _COMPRESSORS[kind](stream) as packed:
            while packed.read(1 << 20):
                _check_size(packed.tell())
            packed.seek(0)
            stream = io.BytesIO(packed.read())
        kind = _format(stream)
    if kind == "zip":
        kind, stream = _from_zip(stream)
    if kind == "zip":
        kind, stream = _from_zip(stream)  # A workbook is itself a zip.
    if kind == "zip" or kind in _COMPRESSORS:
        raise InputError("The archive holds another archive. Unpack it first.")
    return kind, stream


def _format(stream: IO[bytes]) -> str:
    head = stream.read(256)
    stream.seek(0)
    if not head:
        raise InputError("The file is empty.")
    return next((k for k, mark in _SIGNATURES.items() if re.match(mark, head, re.DOTALL)), "text")


def _from_zip(stream: IO[bytes]) -> tuple[str, IO[bytes]]:
    with zipfile.ZipFile(stream) as archive:
        _check_size(sum(member.file_size for member in archive.infolist()))
        names = [m.filename for m in archive.infolist() if not m.is_dir() and not _is_litter(m)]
        if _WORKBOOK_PARTS.intersection(names):
            kind = "spreadsheet"
        elif names and all(name.endswith(".npy") for name in names):
            kind = "NumPy"
        elif len(names) == 1:
            with archive.open(names[0]) as member:
                stream = io.BytesIO(member.read(archive.getinfo(names[0]).file_size))
            kind = _format(stream)
        else:
            raise InputError(
                f"The archive holds {len(names)} files, not one. Unzip it and pass the files."
            )
    stream.seek(0)
    return kind, stream


def _is_litter(member: zipfile.ZipInfo) -> bool:
    parts = PurePosixPath(member.filename).parts
    return not parts or parts[0] == "__MACOSX" or parts[-1].startswith(".")


def _check_size(size: int) -> None:
    if size > MOST_UNPACKED_BYTES:
        raise LimitError(
            f"The archive unpacks to more than the limit of {MOST_UNPACKED_BYTES / 1e9:g} GB. "
            "Unpack it first."
        )

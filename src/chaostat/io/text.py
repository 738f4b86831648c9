"""Delimited and whitespace text: comments and empty rows out, cells apart."""

import codecs
import csv
import io
import re
from collections.abc import Sequence
from functools import partial
from typing import IO

import polars as pl
from bs4.dammit import UnicodeDammit

from chaostat._core.errors import InputError
from chaostat.io.bulk import tidy_table
from chaostat.io.grid import typed_table
from chaostat.io.header import Header, find_header
from chaostat.io.lines import COMMENT, Layout, numbered_lines, split_cells
from chaostat.io.options import ReadOptions
from chaostat.io.separators import WHITESPACE, find_separator, lower_part, split, usual_width
from chaostat.recording.tables.cells import kind_of
from chaostat.recording.tables.columns import Table, quoted

HEAD_ROWS = 400
_HEAD_BYTES = 200_000
_SAMPLE_ROWS = 100
_ENCODINGS = ["utf-8", "windows-1252", "latin-1"]  # In turn, where there is no byte-order mark.
_UNPRINTED = re.compile(r"[\x00-\x08\x0e-\x1a]")
# What references, settings, addresses, rules and sentences have, and names of columns do not.
_NO_NAME = re.compile(r":( |$|//)|=|^\[\d+\]|^[-*_~#]+$|\w{4}[.!?]$|(\S+ ){4}")


def read_text(stream: IO[bytes], options: ReadOptions) -> Table:
    if table := _in_bulk(stream, options, options.encoding):
        return table
    stream.seek(0)
    content = stream.read()
    text = _decoded(content, options.encoding)
    if re.match(r"'[^'\n]*'[,;\t]", text):  # PhysioNet's exports quote so.
        text = text.replace("'", '"')
    elif _has_plain_lines(content[:_HEAD_BYTES]):
        return _cell_by_cell(text, options)
    return _in_bulk(io.BytesIO(text.encode()), options, "utf-8") or _cell_by_cell(text, options)


def _decoded(data: bytes, encoding: str | None) -> str:
    try:
        if encoding is None:
            text = UnicodeDammit(data, user_encodings=_ENCODINGS).unicode_markup or ""
        else:
            text = data.decode(encoding)
    except (LookupError, UnicodeError) as error:
        raise InputError(
            f"The file cannot be read with --encoding {quoted(encoding)}: {error}."
        ) from None
    if 20 * len(_UNPRINTED.findall(text[:2000])) > len(text[:2000]):
        raise InputError(
            "The file is neither text nor a format that chaostat reads (Excel, Parquet, NumPy, "
            "MATLAB, WAV, EDF, BDF). If it is text, name its --encoding."
        )
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text.lstrip("\ufeff")


def _has_plain_lines(head: bytes) -> bool:
    """Whether Polars can be handed the bytes as they are."""
    return not re.search(rb"\x00|\r[^\n]|^'", head)


def _in_bulk(stream: IO[bytes], options: ReadOptions, encoding: str | None) -> Table | None:
    head, decode = b"", partial(_decoded, encoding=encoding)
    while head.count(b"\n") < 2 * HEAD_ROWS + options.skip:
        head += stream.read(max(_HEAD_BYTES, len(head))) + stream.readline(_HEAD_BYTES)
        if not stream.read(1) or not head.endswith(b"\n") or not _has_plain_lines(head):
            return None
        stream.seek(len(head))
    lines = numbered_lines(decode(head)).slice(options.skip)
    if (~lines["comment"] & ~lines["blank"]).sum() < HEAD_ROWS:
        return None  # The head says too little.
    layout = _find_layout(lines, options)
    start = len(head) - len(head.split(b"\n", layout.first_line - 1)[-1])
    stream.seek(start or len(codecs.BOM_UTF8) * head.startswith(codecs.BOM_UTF8))
    return tidy_table(stream, layout, options, decode)


def _find_layout(lines: pl.DataFrame, options: ReadOptions) -> Layout:
    head = lines.filter(~lines["comment"] & ~lines["blank"]).head(HEAD_ROWS)
    if head.is_empty():
        raise InputError("The file holds no data, only comments or empty lines.")
    texts = head["text"].to_list()
    separator = find_separator(texts, options.decimal)
    rows = [split_cells(text, separator) for text in texts]
    width = usual_width(lower_part(rows))
    header = find_header(rows, width)
    if header.first_row == len(rows):
        raise InputError("No rows of numbers were found.")
    first_line = head["number"][header.first_row]
    above = lines.filter(pl.col("number") < first_line, ~pl.col("blank"))["text"].tail(1)
    names = _names(header, above.to_list(), separator, width)
    if separator != WHITESPACE:
        width = max(width, len(names or ()))
    sample = rows[header.first_row :][:_SAMPLE_ROWS]
    return Layout(
        separator,
        width,
        names,
        first_line,
        sample,
        has_labels=header.kinds[0] == "text" and separator != WHITESPACE,
        is_padded=any(text != " ".join(text.split()) for text in texts[header.first_row :]),
        skips_blank_lines=width > 1 and options.empty_rows != "gaps",
    )


def _cell_by_cell(text: str, options: ReadOptions) -> Table:
    lines = numbered_lines(text).slice(options.skip)
    layout = _find_layout(lines, options)
    body = lines.slice(layout.first_line - options.skip - 1)
    separator, width, line = layout.separator, layout.width, pl.col("text")
    if layout.has_labels:  # "#3" may be a row's label.
        is_row = line.str.count_matches(separator, literal=True) == width - 1
        body = body.with_columns(comment=pl.col("comment") & ~is_row)
    body = body.filter(~pl.col("comment"), ~(pl.col("blank") & layout.skips_blank_lines))
    body = body.head((~body["blank"]).arg_true()[-1] + 1)
    cells, numbers = _split_all(body["text"], body["number"], separator)
    is_empty = line.str.strip_chars(f" \t{separator}") == ""
    empty = numbers.is_in(body.filter(is_empty)["number"].implode())
    return typed_table(cells, numbers, empty, layout.names, width, separator, options)


def _names(
    header: Header, above: Sequence[str], separator: str, width: int
) -> Sequence[str] | None:
    """The names in the header or, as NumPy writes them, in the comment right above the data."""
    if header.names is not None and (separator != WHITESPACE or len(header.names) == width):
        return header.names
    if not above:
        return None
    line = re.sub(COMMENT + r"+\s*(?i:(?:columns?|fields)\s*:)?", "", above[-1]).strip()
    readings = [split(line, separator), split(above[-1], separator)]
    if separator == WHITESPACE:  # Names may hold spaces, and R leaves its row labels unnamed.
        readings = [readings[0], re.split(r"\s{2,}|\t", line), re.split(r"\s+(?![(\[])", line)]
        readings += [["", *readings[0]]] if line.startswith('"') else []
        readings += [[line.strip('"')]] if header.names is not None else []
    names = next((names for names in readings if len(names) == width), None)
    if names is None or (header.names is None and any(map(_NO_NAME.search, names))):
        return None
    return names if any(kind_of(name) == "text" for name in names) else None


def _split_all(lines: pl.Series, numbers: pl.Series, separator: str) -> tuple[pl.Series, pl.Series]:
    if separator == WHITESPACE:
        lines = lines.str.strip_chars()
        if lines.str.contains(r"\s\s|\t| #").any():
            lines = lines.str.replace(r"\s+#\s.*", "").str.replace_all(r"\s+", " ")
    if not lines.str.contains('"', literal=True).any():
        return lines.str.split(separator), numbers
    reader = csv.reader(lines + "\n", delimiter=separator, skipinitialspace=True, strict=False)
    rows, starts = [], [0]
    for row in reader:
        rows.append(row)
        starts.append(reader.line_num)
    if rows[-1] and rows[-1][-1].endswith("\n"):
        raise InputError(f"Line {numbers[starts[-2]]} opens a quotation that is never closed.")
    return pl.Series(rows, dtype=pl.List(pl.String)), numbers.gather(starts[:-1])

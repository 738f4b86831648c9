"""MATLAB files of every version, as the arrays inside their structs and cells."""

import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Any

import numpy as np

from chaostat._core.arrays import Array
from chaostat.adapters.extras import require
from chaostat.io.arrays import check_count, from_variables
from chaostat.io.options import ReadOptions
from chaostat.recording.tables.columns import Table, quoted

_HEADER_BYTES = 128
_COMPRESSED = 15


@dataclass(frozen=True)
class _Opaque:
    """Something whose content only MATLAB can read, such as a table or a function handle."""

    kind: str


# A struct is a dict, and a cell or struct array a list.
type _Node = dict[str, _Node] | list[_Node] | Array | _Opaque


def read_matlab(stream: IO[bytes], options: ReadOptions) -> Table:
    from scipy.io import loadmat

    check_count(_unpacked_bytes(stream) // 8)
    content = loadmat(stream, spmatrix=False)
    return _table({k: _from_scipy(v) for k, v in content.items() if not k.startswith("__")})


def read_matlab_hdf5(stream: IO[bytes], options: ReadOptions) -> Table:
    h5py = require("h5py", "Reading MATLAB 7.3 files")
    count = 0

    def node(item: Any) -> _Node:
        nonlocal count
        kind = _class(item)
        if "MATLAB_object_decode" in item.attrs or kind == "function_handle":
            return _Opaque(kind)
        if "MATLAB_sparse" in item.attrs:
            return _Opaque("sparse matrix")
        if item.attrs.get("MATLAB_empty"):  # Its data are its dimensions.
            return np.empty(0)
        if isinstance(item, h5py.Group):
            fields = {name: field for name, field in item.items() if not name.startswith("#")}
            nodes: dict[str, Any] = {name: node(field) for name, field in fields.items()}
            # The fields of a struct array are lists of references, with no class of their own.
            if fields and all(isinstance(nodes[n], list) and not _class(fields[n]) for n in fields):
                return [
                    dict(zip(nodes, row, strict=True)) for row in zip(*nodes.values(), strict=True)
                ]
            return nodes
        check_count(count := count + item.size + 1)
        values = np.asarray(item[()]).T
        if h5py.check_dtype(ref=item.dtype):
            return [node(item.file[reference]) for reference in values.ravel("F")]
        if kind == "char":
            rows = np.atleast_2d(values).astype("<u2")
            return np.array([row.tobytes().decode("utf-16-le", "replace") for row in rows])
        return values["real"] + 1j * values["imag"] if values.dtype.names else values

    with h5py.File(stream) as file:
        return _table(node(file))


def _class(item: Any) -> str:
    kind = item.attrs.get("MATLAB_class", "")
    return kind.decode() if isinstance(kind, bytes) else str(kind)


def _unpacked_bytes(stream: IO[bytes]) -> int:
    """What the compressed variables declare. SciPy's own listing fails on objects."""
    header, total = stream.read(_HEADER_BYTES), 0
    tag = struct.Struct("<II" if header.endswith(b"IM") else ">II")
    while header.endswith((b"IM", b"MI")) and len(start := stream.read(tag.size)) == tag.size:
        (kind, size), place = tag.unpack(start), stream.tell()
        if kind == _COMPRESSED:
            total += tag.unpack(zlib.decompressobj().decompress(stream.read(1024), tag.size))[1]
        stream.seek(place + size)
    stream.seek(0)
    return total


def _from_scipy(item: Any) -> _Node:
    from scipy.io.matlab import MatlabFunction, MatlabOpaque

    if isinstance(item, MatlabFunction):
        return _Opaque("function_handle")
    if isinstance(item, MatlabOpaque):
        return _Opaque(str(item["_Class"].flat[0]))
    if not isinstance(item, np.ndarray):
        return _Opaque("sparse matrix") if hasattr(item, "toarray") else np.empty(0)
    if item.dtype.names:
        return [{f: _from_scipy(each[f]) for f in item.dtype.names} for each in item.ravel("F")]
    return [_from_scipy(each) for each in item.ravel("F")] if item.dtype == object else item


def _table(root: _Node) -> Table:
    leaves = dict(_leaves(root, ""))
    notes = [
        f"Left out {quoted(name)}, a MATLAB {leaf.kind}. To read it, save it as a plain array."
        for name, leaf in leaves.items()
        if isinstance(leaf, _Opaque) and leaf.kind not in ("function_handle", "string")
    ]
    return from_variables({k: v for k, v in leaves.items() if not isinstance(v, _Opaque)}, notes)


def _leaves(node: _Node, name: str) -> Iterator[tuple[str, Array | _Opaque]]:
    if isinstance(node, dict):
        for key, value in node.items():
            yield from _leaves(value, f"{name}.{key}" if name else key)
    elif not isinstance(node, list):
        yield name, node
    elif len(node) == 1:
        yield from _leaves(node[0], name)
    elif (gathered := _gathered(node)) is not None:
        yield from _leaves(gathered, name)
    else:
        for i, value in enumerate(node, 1):
            yield from _leaves(value, f"{name}.{i}")


def _gathered(items: list[Any]) -> _Node | None:
    """A cell or struct array that has one sample in each element, as vectors."""
    if items and all(isinstance(item, dict) and item.keys() == items[0].keys() for item in items):
        fields: dict[str, Any] = {key: _gathered([item[key] for item in items]) for key in items[0]}
        return None if any(field is None for field in fields.values()) else fields
    if not all(isinstance(item, np.ndarray) and item.size <= 1 for item in items):
        return None
    return (
        np.array([item.item() if item.size else np.nan for item in items])
        if any(item.size for item in items)
        else np.empty(0)
    )

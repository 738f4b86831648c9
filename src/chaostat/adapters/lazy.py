"""Dask arrays: measures as lazy graphs that equal the result in memory, however it is chunked."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import dask
import dask.array as da
import numpy as np
from dask.graph_manipulation import bind
from dask.highlevelgraph import HighLevelGraph, MaterializedLayer

from chaostat._core.arrays import Array
from chaostat._core.errors import InputError, InputTypeError
from chaostat.adapters.batch import Batch
from chaostat.measures.estimator import Piecewise
from chaostat.recording.series import as_numbers

_MERGED_AT_ONCE = 8


def as_dask_array(x: Any, axis: int | str | None) -> tuple[da.Array, int | str | None]:
    if not isinstance(x, da.Array):
        raise InputTypeError(
            f"Expected a Dask array, not a {type(x).__name__}. A table gives one with "
            ".to_dask_array(lengths=True); its time runs along axis=0."
        )
    if np.isnan(x.size):
        raise InputError("The array's length is unknown. Call .compute_chunk_sizes() first.")
    if x.size and any(0 in sizes for sizes in x.chunks):  # As filtering leaves them.
        x = x.rechunk(tuple(tuple(filter(None, sizes)) for sizes in x.chunks))
    return x, axis


def on_dask(
    compute: Callable[..., Array], batch: Batch, width: int, *arrays: Any, dtype: type = float
) -> da.Array:
    """Make `compute` lazy. It turns time, the last axis, into any windows and `width` outputs."""
    data = da.asarray(arrays[0])
    meta = np.empty((0,) * (data.ndim + (batch.window is not None)), dtype)

    def mapped(start: int, stop: int, *counts: int) -> da.Array:
        whole = (*data.chunks[:-1], -1)
        pieces = [da.asarray(array)[..., start:stop].rechunk(whole) for array in arrays]
        return da.map_blocks(
            partial(_on_blocks, compute, start),
            *pieces,
            chunks=(*data.chunks[:-1], *((count,) for count in (*counts, width))),
            new_axis=[data.ndim] if counts else None,
            meta=meta,
        )

    if batch.window is None:
        return mapped(0, data.shape[-1])
    # Each chunk of time serves the windows that start in it.
    edges, step = np.cumsum((0, *data.chunks[-1])), batch.step
    firsts = np.unique(np.minimum(-(-edges // step), batch.shape(arrays[0])[-1])).tolist()
    parts = [mapped(a * step, (b - 1) * step + batch.window, b - a) for a, b in pairwise(firsts)]
    return da.concatenate(parts, axis=-2)


def piece_by_piece(data: da.Array, how: Piecewise) -> da.Array:
    """Tally each chunk of time by itself, and join the tallies in a tree, once for each pass."""
    starts = np.cumsum((0, *data.chunks[-1][:-1])).tolist()
    blocks = np.empty(data.numblocks[:-1], object)
    clonable = _clonable(data)
    meta = np.empty((0,) * blocks.ndim)
    for index in np.ndindex(blocks.shape):
        series, summary = data.blocks[index], None
        for _ in range(how.passes):
            # Chunks are made again for each pass, or all would wait in memory for the last.
            chunks = series if summary is None else bind(clonable.blocks[index], summary)
            tallies = [
                dask.delayed(_tally)(how.tally, chunk, start, summary)
                for start, chunk in zip(starts, chunks.to_delayed().ravel(), strict=True)
            ]
            while len(tallies) > 1:
                tallies = [
                    dask.delayed(how.merge)(tallies[i : i + _MERGED_AT_ONCE])
                    for i in range(0, len(tallies), _MERGED_AT_ONCE)
                ]
            summary = tallies[0]
        values = dask.delayed(_as_floats)(how.finish, summary)
        blocks[index] = da.from_delayed(values, series.shape[:-1], meta=meta)
    return da.block(blocks.tolist())


def _clonable(data: da.Array) -> da.Array:
    """`bind` renames the inputs of tuple tasks only. Slicing and rechunking make Task objects."""

    def as_tuple(task: Any) -> Any:
        keys = list(getattr(task, "dependencies", ()))
        return (partial(_run_task, task, keys), *keys) if keys else task

    layers = {
        name: MaterializedLayer({k: as_tuple(t) for k, t in layer.items()}, layer.annotations)
        if isinstance(layer, MaterializedLayer)
        else layer
        for name, layer in data.dask.layers.items()
    }
    graph = HighLevelGraph(layers, data.dask.dependencies)
    return da.Array(graph, data.name, data.chunks, meta=data)


def _run_task(task: Any, keys: list[Any], *values: Any) -> Any:
    return task(dict(zip(keys, values, strict=True)))


def _tally(tally: Callable[..., Any], chunk: Array, start: int, previous: Any) -> Any:
    return tally(as_numbers(chunk), start, previous)


def _on_blocks(function: Callable[..., Array], start: int, *blocks: Array) -> Array:
    try:
        return function(*map(as_numbers, blocks))
    except InputError as error:
        raise type(error)(f"In the chunk that starts at sample {start:,}: {error}") from None


def _as_floats(function: Callable[[Any], Any], argument: Any) -> Array:
    return np.asarray(function(argument), np.float64)

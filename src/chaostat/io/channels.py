"""Files of channels with a rate in their header: WAV, EDF and BDF.

SciPy and edfio warn of a file that was cut short. Catching a warning would catch those of the host
program's other threads too, so each is handed a mended file, and the note is written here.
"""

import io
import re
import struct
from functools import partial
from typing import IO, Any

import numpy as np

from chaostat._core.arrays import Array, Floats
from chaostat._core.errors import InputError
from chaostat.io.options import ReadOptions
from chaostat.recording.clock import slots_after, spread
from chaostat.recording.numbers import plain_numbers
from chaostat.recording.tables.columns import Column, Table, counted

_CUT_SHORT = "The file ends before its header says, and is read as far as it goes."
# Places in an EDF header. Each field of the signals' header is written for all signals in turn.
_RESERVED, _RECORDS, _SIGNALS = slice(192, 236), slice(236, 244), slice(252, 256)
_HEADER_BYTES, _LABEL_BYTES, _BYTES_BEFORE_SAMPLE_COUNT = 256, 16, 216


def read_wav(stream: IO[bytes], options: ReadOptions) -> Table:
    from scipy.io import wavfile

    content, notes = _bare_wav(stream)
    rate, samples = wavfile.read(io.BytesIO(content))
    channels = samples[:, None] if samples.ndim == 1 else samples
    columns = [
        Column(str(i), "number", partial(plain_numbers, x), dt=1 / rate)
        for i, x in enumerate(channels.T, 1)
    ]
    return Table(columns, notes)


def read_edf(stream: IO[bytes], options: ReadOptions) -> Table:
    import edfio

    content = stream.read()
    is_bdf, count = content[0] == 0xFF, int(content[_SIGNALS])
    place = _HEADER_BYTES + _BYTES_BEFORE_SAMPLE_COUNT * count
    counts = content[place : place + 8 * count]
    sizes = [int(counts[8 * i : 8 * i + 8]) * (3 if is_bdf else 2) for i in range(count)]
    start, stated = _HEADER_BYTES * (count + 1), int(content[_RECORDS])
    held = (len(content) - start) // sum(sizes)
    records = min(held, stated) if stated > 0 else held  # It is -1 while recording.
    if records < 1:
        raise InputError("The file holds no complete data record.")
    body = memoryview(content)[start : start + records * sum(sizes)]
    mended: list[Any] = [
        content[: _RECORDS.start],
        b"%-8d" % records,
        content[_RECORDS.stop : start],
        body,
    ]
    read = edfio.read_bdf if is_bdf else edfio.read_edf
    recording = read(b"".join(mended), header_encoding="latin-1")
    notes, pauses = [_CUT_SHORT] * (held < stated), np.empty(0)
    if content[_RESERVED][3:5] == b"+D":
        pauses = np.diff(_onsets(content[:start], body, sizes)) - recording.data_record_duration
        if breaks := int(np.count_nonzero(pauses > 1e-3 * recording.data_record_duration)):
            notes.append(f"The recording pauses in {counted(breaks, 'place')}. Pauses are gaps.")
    columns = [
        Column(
            s.label,
            "number",
            partial(_samples, s, pauses),
            dt=1 / s.sampling_frequency,
            length=s.samples_per_data_record,
        )
        for s in recording.signals
        if s.samples_per_data_record
    ]
    return Table(columns, notes)


def _bare_wav(stream: IO[bytes]) -> tuple[bytes, list[str]]:
    """The file with its format and its whole frames, and nothing else."""
    form = stream.read(12)[:4]
    order, chunks = ">" if form == b"RIFX" else "<", {}
    while (head := stream.read(8))[:4] != b"data":
        if len(head) < 8:
            raise InputError("The WAV file holds no samples.")
        (size,) = struct.unpack(order + "I", head[4:])
        chunks[head[:4]] = stream.read(size + size % 2)
    (size,) = struct.unpack(order + "I", head[4:])
    if form == b"RF64":
        (size,) = struct.unpack_from("<Q", chunks[b"ds64"], 8)
    is_open_ended = size in (0, 0xFFFFFFFF)  # As written to a pipe.
    data, format_ = stream.read(-1 if is_open_ended else size), chunks[b"fmt "]
    whole = len(data) - len(data) % struct.unpack_from(order + "H", format_, 12)[0]
    number = struct.Struct(order + "I").pack
    parts = [b"WAVEfmt ", number(len(format_)), format_, b"data", number(whole)]
    length = number(sum(map(len, parts)) + whole)
    content = b"".join([form.replace(b"RF64", b"RIFF"), length, *parts, memoryview(data)[:whole]])
    return content, [_CUT_SHORT] * (len(data) < size and not is_open_ended)


def _onsets(header: bytes, body: memoryview, sizes: list[int]) -> Floats:
    """When each record of an interrupted recording starts, as its first annotation says."""
    labels = [header[_HEADER_BYTES + _LABEL_BYTES * i :][:_LABEL_BYTES] for i in range(len(sizes))]
    keeper = next((i for i, label in enumerate(labels) if b"DF Annotations" in label), None)
    if keeper is None:
        raise InputError("The recording is interrupted (EDF+D), but does not say when.")
    places = range(sum(sizes[:keeper]), len(body), sum(sizes))
    return np.array(
        [float(re.split(b"[\x14\x15]", body[at : at + sizes[keeper]])[0]) for at in places]
    )


def _samples(signal: Any, pauses: Floats) -> Array:
    is_calibrated = (
        signal.physical_min != signal.physical_max and signal.digital_min != signal.digital_max
    )
    values = signal.data if is_calibrated else signal.digital
    lost = np.rint(pauses * signal.sampling_frequency).clip(0)
    if not lost.any():
        return values
    absent, each = np.zeros(values.size - 1, np.int64), signal.samples_per_data_record
    absent[each - 1 :: each] = lost
    return spread(values, slots_after(absent))

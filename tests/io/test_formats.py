import datetime
import struct
import sys
import warnings
import zipfile
from pathlib import Path

import edfio
import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
from scipy.io import matlab, savemat, wavfile

from chaostat import InputError
from chaostat.io.reading import read_signal

X = np.random.default_rng(0).integers(-3000, 3000, 200).astype(np.int16)
PAIR = np.c_[X[::-1], X]
TIMES = pd.date_range("2024-01-01", periods=200, freq="2s")
FRAME = pd.DataFrame({"when": TIMES, "site": "a", "volt": X})[::-1]


def write_hdf5(path):
    h5py = pytest.importorskip("h5py", reason="h5py has no build for this Python")
    with h5py.File(path, "w", userblock_size=512) as file:
        file["run/volt"], file["run/Fs"] = X[None], [[0.5]]
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file")


def write_edf(path, recording=edfio.Edf, signal=edfio.EdfSignal):
    span = {"physical_range": (-32768, 32767), "digital_range": (-32768, 32767)}
    signals = [signal(1.0 * X[:100], 50, label="Fp1"), signal(1.0 * X, 100, label="Cz", **span)]
    recording(signals).write(path)


@pytest.mark.parametrize(
    ("name", "write", "column", "dt"),
    [
        ("a.npy", lambda p: np.save(p, X[:, None].astype(">i2")), None, None),
        ("b.npy", lambda p: np.save(p, PAIR), 2, None),
        ("c.npy", lambda p: np.save(p, PAIR.T), 2, None),
        ("d.npy", lambda p: np.save(p, np.rec.fromarrays([TIMES, X], names="t,x")), None, 2),
        ("a.npz", lambda p: np.savez_compressed(p, t=np.arange(200) / 4, x=X), None, 0.25),
        ("a.mat", lambda p: savemat(p, {"run": {"volt": X, "by": "me"}, "Fs": 8}), None, 0.125),
        ("four.mat", lambda p: savemat(p, {"x": X, "fs": 8.0}, format="4"), None, 0.125),
        (
            "t.mat",
            lambda p: savemat(p, {"t": np.arange(200.0)[::-1], "x": X[::-1], "fs": 8}),
            None,
            0.125,
        ),
        (
            "days.npz",
            lambda p: np.savez(p, when=np.arange(200).astype("m8[D]")[::-1], x=X[::-1]),
            None,
            1,
        ),
        (
            "text.npz",
            lambda p: np.savez(p, when=np.array(TIMES[::-1].astype(str), str), x=X[::-1]),
            None,
            2,
        ),
        (
            "months.npz",
            lambda p: np.savez(p, when=np.arange(200).astype("M8[M]"), x=X),
            None,
            pytest.approx(30.44, abs=0.02),
        ),
        ("notes.npz", lambda p: np.savez(p, x=X, notes={"by": "me"}), None, None),
        (
            "wide.parquet",
            lambda p: pl.DataFrame({"x": X}).cast(pl.Int128).write_parquet(p),
            None,
            None,
        ),
        ("b.mat", write_hdf5, None, 2),
        ("a.wav", lambda p: wavfile.write(p, 8000, PAIR), 2, 1 / 8000),
        ("a.edf", write_edf, "cz", 0.01),
        ("a.bdf", lambda p: write_edf(p, edfio.Bdf, edfio.BdfSignal), 2, 0.01),
        ("a.xlsx", lambda p: FRAME.to_excel(p, index=False, startrow=2, startcol=1), None, 2),
        ("a.parquet", lambda p: pl.DataFrame(FRAME.to_dict("list")).write_parquet(p), None, 2),
    ],
)
def test_each_format_gives_the_values_and_the_step(tmp_path, name, write, column, dt):
    write(tmp_path / name)
    with zipfile.ZipFile(tmp_path / "packed.zip", "w") as archive:
        archive.write(tmp_path / name, name)
    for path in (tmp_path / name, tmp_path / "packed.zip"):
        signal = read_signal(path, column)
        np.testing.assert_array_equal(signal.values, X)
        assert signal.dt == dt


def test_a_workbook_with_several_sheets_asks_which(tmp_path):
    path = tmp_path / "book.xlsx"
    values = np.where(np.arange(200) == 5, np.nan, X / 7)
    with pd.ExcelWriter(path) as book:
        FRAME.to_excel(book, sheet_name="First")
        pd.DataFrame({"x": values}).to_excel(book, sheet_name="Second", index=False)
    with pytest.raises(InputError, match="--sheet: 'First', 'Second'"):
        read_signal(path)
    np.testing.assert_allclose(read_signal(path, sheet="second").values, values, rtol=1e-14)


def workbook(path, **sheets):
    book = openpyxl.Workbook(write_only=True)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_excel_durations_are_not_scaled_by_the_unit_in_their_name(tmp_path):
    rows = [[datetime.timedelta(hours=i), int(x)] for i, x in enumerate(X)]
    signal = read_signal(workbook(tmp_path / "a.xlsx", data=[["Time (h)", "x"], *rows]))
    assert (signal.dt, signal.time_unit, signal.values.tolist()) == (3600, "s", X.tolist())
    laps = [[datetime.timedelta(seconds=3000 + int(x))] for x in X]
    assert (read_signal(workbook(tmp_path / "a.xlsx", data=laps)).values == 3000 + X).all()


def test_errors_in_every_column_of_a_sheet_are_a_gap(tmp_path):
    rows = [["#DIV/0!", "#N/A"] if i % 2 else [int(x), int(x)] for i, x in enumerate(X[:41])]
    signal = read_signal(workbook(tmp_path / "a.xlsx", data=[["a", "b"], *rows]), "b")
    np.testing.assert_array_equal(signal.values, np.where(np.arange(41) % 2, np.nan, X[:41]))


@pytest.mark.parametrize("options", [{}, {"decimal": ","}])
def test_numbers_stored_as_text_mark_the_sheet_and_mix_with_others(tmp_path, options):
    cells = [[str(x / 8).replace(".", ",") if i > 3 else x / 8] for i, x in enumerate(X.tolist())]
    path = workbook(tmp_path / "a.xlsx", about=[["gain", i / 2] for i in range(8)], data=cells)
    np.testing.assert_array_equal(read_signal(path, **options).values, X / 8)


def test_each_struct_has_its_own_rate_or_clock(tmp_path):
    ramp = np.arange(200.0)
    content = {
        "ecg": {"x": X, "fs": 500},
        "breath": {"x": X, "header": {"Fs": 25}},
        "pulse": {"t": ramp[::-1] / 2, "x": X[::-1]},
        "heat": {"t": ramp * 4, "x": X},
        "bare": {"x": X},
    }
    for extra, last in (({}, None), ({"fs": 2}, 0.5)):
        savemat(tmp_path / "a.mat", content | extra)
        signals = [read_signal(tmp_path / "a.mat", f"{name}.x") for name in content]
        assert [signal.dt for signal in signals] == [0.002, 0.04, 0.5, 4, last]
        assert all((signal.values == X).all() for signal in signals)


@pytest.mark.parametrize("sample", ["testmatlabstring_7_WIN64.mat", "some_functions.mat"])
def test_strings_and_function_handles_beside_the_signal(tmp_path, sample):
    made_by_matlab = Path(matlab.__file__).parent / "tests" / "data" / sample
    savemat(path := tmp_path / "a.mat", {"volt": X})
    path.write_bytes(made_by_matlab.read_bytes() + path.read_bytes()[128:])
    np.testing.assert_array_equal(read_signal(path).values, X)


def test_matlab_7_3_cells_and_struct_arrays_are_read_and_its_internals_are_not(tmp_path):
    h5py = pytest.importorskip("h5py", reason="h5py has no build for this Python")
    with h5py.File(path := tmp_path / "a.mat", "w", userblock_size=512) as file:

        def put(name, data, kind="double", **attributes):
            item = file.create_dataset(name, data=data)
            item.attrs.update({"MATLAB_class": np.bytes_(kind)} if kind else {}, **attributes)
            return item.ref

        def references(name, *values, kind=None):
            targets = [put(f"#refs#/{name}{i}", np.atleast_2d(v)) for i, v in enumerate(values)]
            put(name, np.array([targets], h5py.ref_dtype).T, kind)

        references("trials", X[::-1], X, kind="cell")
        references("runs/volt", X[::-1], X)
        references("runs/fs", 2.0, 4.0)
        put("nothing", np.array([0, 0], "u8"), MATLAB_empty=1)
        put(
            "label", np.array([[0xDD000000, 2, 1, 1, 1, 1]], "u4"), "string", MATLAB_object_decode=3
        )
        put("sparse/jc", np.array([0, 3, 1], "u8"), None)
        file["sparse"].attrs["MATLAB_sparse"] = 3
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file")
    with pytest.raises(InputError, match="There are 4 columns"):
        read_signal(path)
    for column, dt in (("trials.2", None), ("runs.2.volt", 0.25)):
        signal = read_signal(path, column)
        assert (signal.values.tolist(), signal.dt) == (X.tolist(), dt)


def edf_plus(onsets, kind=b"EDF+C", date=b"01.01.yy", stated=None):
    """Ten samples and sixty bytes of annotations in each record of 0.1 s."""
    fields = [(8, b"0"), (160, b"X"), (8, date), (8, b"12.00.00"), (8, b"768"), (44, kind)]
    fields += [(8, b"%d" % (stated or len(onsets))), (8, b"0.1"), (4, b"2")]
    fields += [(16, b"Cz"), (16, b"EDF Annotations"), (176, b"")]
    fields += [(8, limit) for limit in (b"-32768", b"-32768", b"32767", b"32767") * 2]
    fields += [(160, b""), (8, b"10"), (8, b"30"), (64, b"")]
    records = [
        X[10 * i : 10 * i + 10].tobytes() + f"+{onset}\x14\x14".encode().ljust(60, b"\0")
        for i, onset in enumerate(onsets)
    ]
    return b"".join([text.ljust(width) for width, text in fields] + records)


def test_edf_records_of_a_tenth_of_a_second_and_pauses(read):
    onsets = np.arange(20) * 0.1  # Such as 0.30000000000000004.
    for kind in (b"EDF+C", b"EDF+D"):
        signal = read(edf_plus(onsets, kind))
        assert (signal.values.tolist(), signal.dt, signal.notes) == (X.tolist(), 0.01, ())
    paused = read(edf_plus(onsets + 0.25 * (onsets > 0.45), b"EDF+D"))
    np.testing.assert_array_equal(paused.values, np.insert(1.0 * X, 50, [np.nan] * 25))


def test_files_cut_short_give_a_note_and_leave_the_hosts_warnings_alone(
    read, tmp_path, monkeypatch
):
    wavfile.write(tmp_path / "a.wav", 8000, PAIR)
    sound = (tmp_path / "a.wav").read_bytes()
    sound = sound[:36] + b"bext" + struct.pack("<I", 3) + b"abc\0" + sound[36:]
    with warnings.catch_warnings(action="error"), monkeypatch.context() as patch:
        patch.delattr(warnings, "catch_warnings")
        cut = [read(sound[:-39], 2), read(edf_plus(np.arange(20) / 10)[:-5])]
        unfinished = read(edf_plus(np.arange(20) / 10, stated=-1))
    for signal in cut:
        assert signal.values.tolist() == X[:190].tolist()
        assert "ends before" in signal.notes[0]
    assert (unfinished.values.tolist(), unfinished.notes) == (X.tolist(), ())


def test_pickled_arrays_are_never_loaded(tmp_path):
    np.save(tmp_path / "objects.npy", np.array([{}, {}]))
    with pytest.raises(InputError, match="cannot be read as NumPy"):
        read_signal(tmp_path / "objects.npy")


@pytest.mark.parametrize(
    ("name", "column", "length", "dt"),
    [
        ("santafe_laser.npy", None, 10_093, None),
        ("laser.dat", None, 9093, None),
        ("Chua_ai0_6_10.dat", None, 20_000, None),
        ("SampleNNISeriesLong.npy", None, 4684, None),
        ("sunspots.csv", None, 309, 1),
        ("seattle-weather.csv", "WIND", 1461, 1),
    ],
)
def test_the_public_recordings(recordings, name, column, length, dt):
    signal = read_signal(recordings / name, column)
    assert (signal.values.size, signal.missing, signal.dt, signal.notes) == (length, 0, dt, ())


def test_a_matlab_7_3_file_without_h5py_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "h5py", None)
    (tmp_path / "a.mat").write_bytes(b"MATLAB 7.3 MAT-file".ljust(600))
    with pytest.raises(ImportError, match=r"MATLAB 7\.3 files needs h5py.*install"):
        read_signal(tmp_path / "a.mat")

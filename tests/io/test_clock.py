from datetime import datetime, timedelta

import numpy as np
import pytest

from chaostat import InputError
from chaostat.io.reading import read_signal

X = np.random.default_rng(0).normal(size=50).round(3)


def table(header, times, values=X):
    return f"{header}\n" + "".join(f"{t},{x}\n" for t, x in zip(times, values, strict=True))


def stamps(spelling, step):
    return [(datetime(2024, 1, 1, 20) + i * step).strftime(spelling) for i in range(50)]


DAY, MINUTES = timedelta(1), timedelta(minutes=10)


@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize(
    ("header", "times", "dt", "unit"),
    [
        *[
            ("date,x", stamps(spelling, DAY), 1, "day")
            for spelling in [
                "%F",
                "%Y/%m/%d",
                "%d/%m/%Y",
                "%m/%d/%Y",
                "%d.%m.%y",
                "%Y%m%d",
                "%d-%b-%Y",
                "%d%b%Y",
            ]
        ],
        ("when,x", stamps('"%B %d, %Y"', DAY), 1, "day"),
        ("when,x", stamps("%F %T", MINUTES), 600, "s"),
        ("when,x", stamps("%FT%T.%fZ", timedelta(milliseconds=4)), 0.004, "s"),
        ("when,x", stamps("%m/%d/%Y %I:%M %p", MINUTES), 600, "s"),
        ("when,x", stamps('"%a, %d %b %Y %T EST"', MINUTES), 600, "s"),
        (
            "when,x",
            [f"{1990 + i // 4}Q{1 + i % 4}" for i in range(50)],
            pytest.approx(91.3, 0.01),
            "day",
        ),
        ("clock,x", stamps("%T", MINUTES), 600, "s"),
        ("date,clock,x", stamps("%F,%H:%M", MINUTES), 600, "s"),
        ("Year,Month,Day,x", stamps("%Y,%m,%d", DAY), 1, "day"),
        ("Month,Day,Hour,x", stamps("%m,%d,%H", timedelta(hours=6)), 21600, "s"),
        ("Hour,Minute,x", stamps("%H,%M", MINUTES), 600, "s"),
        ("time,x", stamps("%Y%m%d%H%M", MINUTES), 600, "s"),
        ("elapsed,x", [f'"{i * timedelta(hours=1)}"' for i in range(50)], 3600, "s"),
        ("Time (ms),x", 4 * np.arange(50), 4, "ms"),
        ("YEAR,x", 1700 + np.arange(50), 1, "year"),
        ("timestamp_ns,x", 1_700_000_000_000_000_001 + 1001 * np.arange(50), 1001, "ns"),
        ("index,t,x", [f"{i},{i / 8}" for i in range(50)], 0.125, None),
        ("sample,x", np.arange(50), None, None),
    ],
)
def test_time_gives_the_order_and_the_step(read, header, times, dt, unit, direction):
    signal = read(table(header, times[::direction], X[::direction]))
    np.testing.assert_array_equal(signal.values, X)
    assert (signal.dt, signal.time_unit) == (dt, unit)
    assert any("newest first" in note for note in signal.notes) == (direction == -1)
    assert not any("Irregular" in note for note in signal.notes)


@pytest.mark.parametrize(
    ("header", "start", "step", "dt"),
    [
        ("time (mm:ss)", 0, 1, 1),
        ("Time [min:sec]", 0, 5, 5),
        ("time", 24 * 60 - 20, 1, 1),
        ("time", 60 * 60 - 20, 2, 2),
        ("time (hh:mm)", 0, 1, 60),
        ("time", 8 * 60, 10, 600),
        ("time", 0, 1, None),
    ],
)
def test_two_fields_are_minutes_and_seconds_or_hours_and_minutes(read, header, start, step, dt):
    times = [f"{t // 60 % 60:02}:{t % 60:02}" for t in start + step * np.arange(50)]
    signal = read(table(f"{header},x", times[::-1], X[::-1]))
    np.testing.assert_array_equal(signal.values, X)
    assert signal.dt == dt
    assert dt or "(mm:ss)" in signal.uneven


@pytest.mark.parametrize("order", [(0, 2, 1, 3), (0, 1, 2, 3)])
def test_each_signal_takes_its_own_of_two_clocks(read, order):
    names, columns = (
        np.array(["t1", "t2", "x1", "x2"]),
        np.c_[np.arange(50), np.arange(50) / 4, X, X],
    )
    text = "\n".join(",".join(map(str, row)) for row in [names[[*order]], *columns[:, order]])
    assert (read(text, "x1").dt, read(text, "x2").dt) == (1, 0.25)


def test_daylight_saving_is_no_irregularity(read):
    times = [f"2024-03-31T0{h}:00:00+0{zone}:00" for h, zone in [(0, 1), (1, 1), (3, 2), (4, 2)]]
    signal = read(table("time,x", times, X[:4]))
    assert (signal.dt, signal.notes) == (3600, ())


def test_times_printed_to_few_digits_give_the_true_step(read):
    signal = read(table("time,x", (np.arange(50) / 173.61).round(3)))
    assert signal.dt == pytest.approx(1 / 173.61, rel=2e-3)
    assert signal.notes == ()


def test_absent_steps_are_gaps_and_count_as_samples(read):
    text = table("time,x", np.r_[:20, 25:55] / 2)
    signal = read(text)
    np.testing.assert_array_equal(signal.values, np.insert(X, 20, [np.nan] * 5))
    np.testing.assert_array_equal(signal.times, np.arange(55) / 2)
    assert (signal.dt, signal.missing) == (0.5, 5)
    assert "skips 5 steps in 1 place" in signal.notes[0]
    part = read(text, start=25)
    assert (part.values[0], part.origin) == (X[20], 12.5)


def test_an_even_part_of_an_uneven_file_has_a_step(read):
    text = table("time,x", np.r_[np.arange(25) ** 1.5, 200 + np.arange(25) / 2])
    assert (read(text).dt, read(text, start=25).dt) == (None, 0.5)
    assert "uneven" in read(text).notes[0]


def test_first_days_of_the_month_are_not_taken_for_days_of_january(read):
    times = [f"01/{1 + i % 12:02}/{2000 + i // 12}" for i in range(50)]
    assert read(table("date,x", times)).dt == pytest.approx(30.4, abs=0.1)


@pytest.mark.parametrize("name", ["T", "reaction time", "step", "day"])
def test_a_signal_named_like_time_stays_a_signal(read, name):
    np.testing.assert_array_equal(read(table(f"{name},other", X), name).values, X)


@pytest.mark.parametrize(
    ("text", "column", "cause"),
    [
        (table("time,x", np.arange(50)), "time", "tells the time"),
        ("time\n" + "\n".join(map(str, range(50))), None, "other than time"),
        (table("time,x", np.r_[:25, :25]), None, "stacked"),
        (table("time,site,x", [f"{i // 2},{'ab'[i % 2]}" for i in range(50)]), None, "'site'"),
        (table("time,x", [0, "", *range(2, 50)]), None, "no time"),
        (table("date,x", ["03/02/2024", "01/05/2024", "02/01/2024"], X[:3]), None, "month first"),
        (table("date,x", [*stamps("%F", DAY)[:49], "2024-02-30"]), None, "Line 51"),
        (table("date,x", [f"week {50 - i}" for i in range(50)]), None, "no time that"),
    ],
    ids=range(8),
)
def test_doubtful_time_is_refused(read, text, column, cause):
    with pytest.raises(InputError, match=cause):
        read(text, column)


def test_intervals_in_a_column_named_time_are_a_signal(read):
    intervals = (800 + 5 * X).astype(int)
    np.testing.assert_array_equal(read(table("beat,time", range(50), intervals)).values, intervals)


def test_the_time_option_overrides(read):
    text = table("time,x", np.r_[:25, :25])
    np.testing.assert_array_equal(read(text, "x", time="none").values, X)
    assert read(table("x,depth", X, np.arange(50) ** 1.01), time="depth").dt > 1


def test_the_exchange_rates_are_put_in_order(recordings):
    signal = read_signal(recordings / "eurofxref-hist.zip", "usd")
    assert (signal.times[0], signal.values[0], signal.dt) == ("1999-01-04", 1.1789, 1)
    assert signal.missing == 0

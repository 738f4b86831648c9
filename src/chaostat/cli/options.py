"""Options that several commands share. Nothing here loads NumPy, so that --help is instant."""

import functools
from collections.abc import Callable
from typing import Any

import click

from chaostat._core.suffixes import RECORDS, SERIES, style_for
from chaostat.io.options import ReadOptions

type Command = Callable[..., Any]

POSITIVE = click.FloatRange(min=0, min_open=True)
COUNT = click.IntRange(min=1)
OUTPUT_FILE = click.Path(dir_okay=False, readable=False)


def stacked(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    return lambda command: functools.reduce(lambda f, d: d(f), reversed(decorators), command)


def _held_to_its_suffix(styles: tuple[str, ...]) -> Callable[[Command], Command]:
    """Settle `style` before any work is done, so that no file gets another format's name."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def checked(style: str | None, output: str | None, **given: Any) -> Any:
            return command(style=style_for(output, style, styles), output=output, **given)

        return checked

    return decorate


files = click.argument("files", metavar="FILE...", nargs=-1, required=True)
columns = click.option(
    "--column",
    "-c",
    "columns",
    metavar="NAME",
    multiple=True,
    help="A column's name, in any letter case, or its number from 1. May be repeated.",
)
dt = click.option(
    "--dt", type=POSITIVE, metavar="DT", help="The sampling step.  [default: the file's, or 1]"
)
seed = click.option(
    "--seed",
    type=click.IntRange(min=0),
    metavar="N",
    default=0,
    show_default=True,
    help="The random seed.",
)
workers = click.option(
    "--workers", type=COUNT, metavar="N", help="Threads to use.  [default: all cores]"
)
scheduler = click.option(
    "--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address."
)
embedding = stacked(
    click.option("--dim", type=COUNT, metavar="N", help="Embedding dimension.  [default: chosen]"),
    click.option("--delay", type=COUNT, metavar="N", help="In samples.  [default: chosen]"),
)
clean = click.option(
    "--no-clean",
    "clean",
    flag_value=False,
    default=True,
    help="Keep spikes, dropouts, drift and hum, which are otherwise set aside.",
)
joint = click.option(
    "--joint", is_flag=True, help="Take the columns as channels of one system, not one by one."
)
theiler = click.option(
    "--theiler",
    type=click.IntRange(min=0),
    metavar="N",
    help="Neighbours this close in time are left out.  [default: chosen]",
)
output = stacked(
    click.option("--json", "style", flag_value="json", help="Write JSON."),
    click.option("--csv", "style", flag_value="csv", help="Write CSV."),
    click.option("--table", "style", flag_value="table", help="Write for reading, even to a pipe."),
    click.option(
        "--output", "-o", type=OUTPUT_FILE, help="Write to this file, not to standard output."
    ),
    _held_to_its_suffix(RECORDS),
)
series_output = stacked(
    click.option("--json", "style", flag_value="json", help="Write JSON, not CSV."),
    click.option(
        "--output", "-o", type=OUTPUT_FILE, help="Write to a .csv, .tsv, .json or .npy file."
    ),
    _held_to_its_suffix(SERIES),
)
_reading = stacked(
    click.option("--start", type=int, metavar="N", help="First sample, from 0, in time order."),
    click.option("--stop", type=int, metavar="N", help="The sample before which to stop."),
    click.option(
        "--time", metavar="NAME", help="The time column, or 'none'.  [default: recognised]"
    ),
    click.option(
        "--missing",
        type=float,
        metavar="VALUE",
        multiple=True,
        help="A number that marks a gap, such as -999.",
    ),
    click.option("--decimal", type=click.Choice(".,"), help="The decimal mark, if it is in doubt."),
    click.option(
        "--empty-rows",
        type=click.Choice(["auto", "skip", "gaps"]),
        default="auto",
        show_default=True,
        help="What a wholly empty row means.",
    ),
    click.option(
        "--skip", type=click.IntRange(min=0), metavar="N", default=0, help="Lines to pass over."
    ),
    click.option("--sheet", metavar="NAME", help="A workbook's sheet, by name or number."),
    click.option(
        "--encoding", metavar="NAME", help="Such as cp1251.  [default: Unicode or Windows-1252]"
    ),
)


def reading(command: Command) -> Command:
    """Add the options for reading a file, and pass them on as one argument, `reading`."""

    @_reading
    @functools.wraps(command)
    def gathered(**given: Any) -> Any:
        options = ReadOptions(**{name: given.pop(name) for name in ReadOptions.__annotations__})
        return command(reading=options, **given)

    return gathered

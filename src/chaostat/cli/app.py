"""The commands, their options and their help. The work is imported only once it is asked for."""

from importlib import import_module
from typing import Any

import click

from chaostat import __version__
from chaostat.cli import options
from chaostat.cli.options import COUNT, OUTPUT_FILE, POSITIVE
from chaostat.cli.terminal import Group


def _examples(*lines: str) -> str:
    return "\b\nExamples:\n" + "\n".join(f"  {line}" for line in lines)


def _run(command: str, given: dict[str, Any]) -> None:
    getattr(import_module("chaostat.cli.commands"), command)(**given)


@click.group(
    cls=Group,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog=_examples(
        "chaostat generate henon --noise 0.02 --bits 8 -o example.csv",
        "chaostat analyze example.csv --report example.html",
    ),
)
@click.version_option(__version__)
def main() -> None:
    """Is a measured time series chaotic, and how sure are the numbers?

    FILE is CSV, TSV or whitespace text (also compressed), Excel, Parquet, NumPy, MATLAB, WAV,
    EDF or BDF, or - for standard input.
    """


@main.command(
    epilog=_examples(
        "chaostat analyze laser.dat --report laser.html",
        "chaostat analyze weather.csv --column temp_max --json",
        "chaostat analyze lorenz.csv --column x1 --column x2 --joint",
        "chaostat analyze trials/*.txt --dt 0.004 -o verdicts.csv",
    )
)
@options.files
@options.columns
@options.joint
@options.dt
@options.clean
@click.option("--report", type=OUTPUT_FILE, help="Also write a report, as one HTML page.")
@click.option("--verbose", "-v", is_flag=True, help="Add the diagnostics to the summary.")
@options.output
@options.seed
@click.option("--resamples", type=COUNT, metavar="N", help="Replicates behind each interval.")
@click.option(
    "--confidence",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    metavar="LEVEL",
    default=0.95,
    show_default=True,
    help="The intervals' confidence level.",
)
@options.reading
@options.workers
@options.scheduler
def analyze(**given: Any) -> None:
    """Give the verdict, its evidence, and estimates with intervals."""
    _run("analyze", given)


@main.command(
    epilog=_examples(
        "chaostat entropy eeg/*.txt --dim 5",
        "chaostat entropy rates.zip --column usd --window 250 --step 50 --csv",
        "cat heartbeats.txt | chaostat entropy - --ties time_ordered --json",
    )
)
@options.files
@options.columns
@click.option("--dim", type=int, default=3, metavar="N", show_default=True, help="Pattern length.")
@click.option("--delay", type=COUNT, default=1, metavar="N", show_default=True, help="In samples.")
@click.option(
    "--ties",
    metavar="RULE",
    default="auto",
    show_default=True,
    help="auto, data_driven, complete, time_ordered, random, distinct or bian.",
)
@click.option("--window", type=COUNT, metavar="N", help="One value for each N samples.")
@click.option("--step", type=COUNT, metavar="N", help="Between windows.  [default: window]")
@options.output
@options.reading
@options.workers
@options.scheduler
def entropy(**given: Any) -> None:
    """Measure the normalised permutation entropy of every column."""
    _run("entropy", given)


@main.command(
    epilog=_examples(
        "chaostat features eeg/*.edf --window 1000 -o features.csv",
        "chaostat features beats.txt -m poincare,dfa -m sample_entropy --ectopic 0.2",
        "chaostat features gait.csv -m recurrence --set recurrence.dim=5 --rounding ignore",
    )
)
@options.files
@options.columns
@click.option(
    "--measure",
    "-m",
    "measures",
    metavar="NAME",
    multiple=True,
    help="Such as sample_entropy, or all. May be repeated.  [default: the quick ones]",
)
@click.option(
    "--set",
    "settings",
    metavar="MEASURE.OPTION=VALUE",
    multiple=True,
    help="An option of a measure.",
)
@click.option(
    "--rounding",
    type=click.Choice(["auto", "ignore"]),
    default="auto",
    show_default=True,
    help="Correct for rounding, or give the textbook's values.",
)
@click.option(
    "--ectopic",
    type=POSITIVE,
    metavar="SHARE",
    help="Set aside beat intervals this far from the usual.",
)
@click.option("--window", type=COUNT, metavar="N", help="One row for each N samples.")
@click.option("--step", type=COUNT, metavar="N", help="Between windows.  [default: window]")
@options.dt
@options.output
@options.reading
@options.workers
@options.scheduler
def features(**given: Any) -> None:
    """Tabulate entropies, DFA, recurrence and other measures of every column."""
    _run("features", given)


@main.command(
    epilog=_examples(
        "chaostat lyapunov circuit.dat --dt 0.001",
        "chaostat lyapunov laser.dat --method rosenstein --dim 5 --delay 2 --fit 5 40",
    )
)
@options.files
@options.columns
@options.joint
@options.dt
@options.clean
@options.embedding
@options.theiler
@click.option(
    "--method", default="auto", metavar="NAME", show_default=True, help="As in chaostat.lyapunov."
)
@click.option("--fit", type=(int, int), metavar="FIRST LAST", help="The steps to fit.")
@click.option("--fit-time", type=(float, float), metavar="FROM TO", help="The same, as times.")
@options.output
@options.reading
@options.workers
@options.scheduler
def lyapunov(**given: Any) -> None:
    """Estimate the largest Lyapunov exponent, per unit of time."""
    _run("lyapunov", given)


@main.command(
    epilog=_examples(
        "chaostat dimension laser.dat", "chaostat dimension laser.dat --dim 6 --fit 8 40 --json"
    )
)
@options.files
@options.columns
@options.joint
@options.clean
@options.embedding
@options.theiler
@click.option("--fit", type=(POSITIVE, POSITIVE), metavar="SMALL LARGE", help="The radii to fit.")
@options.output
@options.reading
@options.workers
@options.scheduler
def dimension(**given: Any) -> None:
    """Estimate the correlation dimension."""
    _run("dimension", given)


@main.command(
    epilog=_examples(
        "chaostat resample laser.dat -n 100 -o ensemble.npy",
        "chaostat resample logistic.csv --dim 2 --neighbors 20 --model neural --refit",
    )
)
@click.argument("file")
@click.option("--column", "-c", metavar="NAME", help="A column's name, or its number from 1.")
@click.option(
    "--count", "-n", type=COUNT, metavar="N", default=100, show_default=True, help="Series to draw."
)
@click.option("--length", type=COUNT, metavar="N", help="Samples in each.  [default: the file's]")
@options.clean
@options.embedding
@click.option("--neighbors", type=COUNT, metavar="N", help="Points in each local model.")
@click.option("--horizon", type=COUNT, metavar="N", default=1, help="Samples that a step leaps.")
@click.option(
    "--model",
    default="auto",
    metavar="NAME",
    show_default=True,
    help="auto, global, neural, linear or quadratic.",
)
@click.option("--refit", is_flag=True, help="Fit anew at every step, as Golia and Sandri do.")
@options.seed
@options.series_output
@options.reading
@options.workers
def resample(**given: Any) -> None:
    """Draw new series from a recording's dynamics, one in each column."""
    _run("resample", given)


@main.command(
    epilog=_examples(
        "chaostat forecast laser.dat --steps 100 -o next.csv",
        "chaostat forecast lorenz.csv --column x1 --column x2 --steps 50 --json",
    )
)
@click.argument("file")
@options.columns
@click.option(
    "--steps", "-n", type=COUNT, metavar="N", default=20, show_default=True, help="Samples ahead."
)
@click.option(
    "--confidence",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    metavar="LEVEL",
    default=0.9,
    show_default=True,
    help="How often the band should hold the truth.",
)
@options.clean
@options.seed
@options.series_output
@options.reading
@options.workers
def forecast(**given: Any) -> None:
    """Forecast what follows, with a band. Several columns are channels of one system."""
    _run("forecast", given)


@main.command(epilog=_examples("chaostat denoise circuit.dat -o clean.csv"))
@click.argument("file")
@options.columns
@options.clean
@options.series_output
@options.reading
@options.workers
def denoise(**given: Any) -> None:
    """Take out the noise and the rounding. Several columns are channels of one system."""
    _run("denoise", given)


@main.command(
    epilog=_examples(
        "chaostat generate lorenz -n 20000 --dt 0.05 -o lorenz.csv",
        "chaostat generate logistic --set r=3.9 --noise 0.02 --bits 8 | chaostat analyze -",
    )
)
@click.argument("system", required=False)
@click.option(
    "--length", "-n", type=COUNT, metavar="N", default=5000, show_default=True, help="Samples."
)
@click.option("--dt", type=POSITIVE, metavar="DT", help="A flow's sampling step.")
@click.option("--set", "settings", metavar="NAME=VALUE", multiple=True, help="A parameter.")
@click.option("--noise", type=POSITIVE, metavar="SHARE", help="Add noise, as a share of the sd.")
@click.option("--bits", type=COUNT, metavar="N", help="Round as an N-bit converter does.")
@click.option("--state", is_flag=True, help="Write every coordinate, not only the first.")
@options.seed
@options.series_output
def generate(**given: Any) -> None:
    """Write a test signal with known answers. Without SYSTEM, list the systems."""
    _run("generate", given)


@main.command(epilog=_examples("chaostat report laser.json laser.html"))
@click.argument("saved", metavar="SAVED.json")
@click.argument("page", metavar="PAGE.html", type=OUTPUT_FILE)
def report(**given: Any) -> None:
    """Draw the report of the analyses that were saved in a JSON file."""
    _run("report", given)

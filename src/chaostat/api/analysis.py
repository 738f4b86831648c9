"""The verdict and the estimates, in one call."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from chaostat._core.errors import InputError
from chaostat._core.files import PathLike, write_text
from chaostat._core.limits import MOST_REPLICATES
from chaostat._core.options import number_between, whole_number, yes_or_no
from chaostat._core.streams import Seed
from chaostat._core.suffixes import check_page, style_for
from chaostat.analysis.pipeline import analyze_recording
from chaostat.analysis.record import AnalysisRecord, Source, unit_in
from chaostat.analysis.segmentation import MIN_SAMPLE_COUNT
from chaostat.analysis.text import as_text
from chaostat.api.clock import with_step
from chaostat.api.result import Result
from chaostat.recording.recording import as_recording


class Analysis(AnalysisRecord, Result):
    """What `analyze` found. Printing it gives the summary."""

    def __repr__(self) -> str:
        return as_text(self)

    def summary(self, *, verbose: bool = False) -> str:
        """Return the printed summary. `verbose` adds the tie rules and the resampler's checks."""
        return as_text(self, yes_or_no("verbose", verbose))

    def to_json(self, path: PathLike | None = None) -> str:
        """Return the whole analysis as strict JSON, and write it to `path` if one is given."""
        from chaostat.analysis.saving import to_json

        style_for(path, None, ("json",))
        return _kept(to_json(self), path)

    def to_html(self, path: PathLike | None = None) -> str:
        """Return the report as one offline page, and write it to `path` if one is given."""
        from chaostat.report.page import to_html

        check_page(path)
        return _kept(to_html([self]), path)


def analyze(
    x: Any,
    *,
    dt: float | None = None,
    rng: Seed = 0,
    nan_policy: str = "raise",
    n_resamples: int = 39,
    confidence_level: float = 0.95,
    clean: bool = True,
    multichannel: bool = False,
    name: str | None = None,
    time_unit: str | None = None,
    notes: Sequence[str] = (),
    workers: int | None = None,
    executor: Any = None,
) -> Analysis:
    """Say whether `x` is chaotic, regular or stochastic, or that it cannot be told, and why.

    The result holds the permutation entropy and, where they have a meaning, the largest Lyapunov
    exponent (per unit of `dt`) and the correlation dimension, each with an interval. A regular
    series' exponent has only an upper bound. `dt` defaults to the step of the input's own clock, or
    to 1.

    A fitted classifier gives `.probabilities` for the three classes, and `.contributions` says how
    much each of the `.findings` moved the log odds of chaos. A class is the verdict if its
    probability exceeds the cube of `confidence_level`.

    Spikes, dropouts, drift, hum and the like are set aside and listed in `.set_aside`, unless
    `clean` is false. Where the recording changes its nature, `.regimes` judges each stretch. With
    `multichannel`, `x` has a column for each variable of one system. `name`, `time_unit` and
    `notes` are only carried into the printed summary and the report.

    >>> import chaostat as cs
    >>> a = cs.analyze(cs.systems.henon(2000))
    >>> a.verdict, a.lyapunov.low < 0.419 < a.lyapunov.high
    ('chaotic', True)
    """
    name = getattr(x, "name", None) if name is None else name
    series, step, unit = with_step(x, dt)
    call = _as_called(
        dt=dt, rng=rng, nan_policy=nan_policy, n_resamples=n_resamples,
        confidence_level=confidence_level, clean=clean, multichannel=multichannel,
    )  # fmt: skip
    record = analyze_recording(
        as_recording(
            series, nan_policy=nan_policy, multichannel=multichannel, shortest=MIN_SAMPLE_COUNT
        ),
        dt=step,
        rng=rng,
        n_resamples=whole_number("n_resamples", n_resamples, least=9, most=MOST_REPLICATES),
        confidence_level=number_between("confidence_level", confidence_level, 0, 1),
        clean=yes_or_no("clean", clean),
        name="series" if name is None else str(name),
        time_unit=time_unit or unit,
        notes=tuple(notes),
        source=Source(
            columns=series.names,
            unit=unit_in(series.names),
            origin=series.origin if dt is None else None,
            command=call,
        ),
        workers=workers,
        executor=executor,
    )
    return Analysis.of(record)


def load_analysis(source: PathLike | bytes) -> Analysis:
    """Load a saved analysis from a file, or from the JSON text itself.

    >>> import chaostat as cs
    >>> saved = cs.analyze(cs.systems.white_noise(500, rng=0)).to_json()
    >>> cs.load_analysis(saved).verdict
    'stochastic'
    """
    first, *more = load_analyses(source)
    if more:
        raise InputError(f"This holds {1 + len(more)} analyses. Load them with load_analyses.")
    return first


def load_analyses(source: PathLike | bytes) -> list[Analysis]:
    """Load every analysis in a file or in JSON text, as the command writes them for several series.

    >>> import chaostat as cs
    >>> saved = cs.analyze(cs.systems.white_noise(500, rng=0)).to_json()
    >>> len(cs.load_analyses(f"[{saved}, {saved}]"))
    2
    """
    from chaostat.analysis.saving import from_json

    if isinstance(source, bytes) or (
        isinstance(source, str) and re.match(r"\s*(\[\s*)?\{", source)
    ):
        return [Analysis.of(record) for record in from_json(source)]
    return load_analyses(Path(source).read_bytes())


def _as_called(**settings: Any) -> str:
    """The call, with the settings that bear on its result and are not the defaults."""
    defaults = analyze.__kwdefaults__ or {}
    given = [
        f", {name}={np.asarray(value).item()!r}"
        if np.isscalar(value) or value is None
        else f", {name}=..."
        for name, value in settings.items()
        if not np.array_equal(value, defaults[name])
    ]
    return f"chaostat.analyze(x{''.join(given)})"


def _kept(text: str, path: PathLike | None) -> str:
    if path is not None:
        write_text(path, text)
    return text

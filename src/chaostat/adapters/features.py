"""Ordinal features for scikit-learn."""

from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from chaostat._core.arrays import Array, Floats
from chaostat._core.errors import InputError, warn
from chaostat._core.options import one_of, whole_number
from chaostat._core.threads import run_all, workers_for
from chaostat.adapters.transformer import EpochTransformer
from chaostat.ordinal.measures.estimate import distribution
from chaostat.ordinal.patterns.alphabet import all_patterns
from chaostat.ordinal.patterns.counts import NoPatternsError
from chaostat.ordinal.ties.rules import RULES
from chaostat.recording.series import NAN_POLICIES

MEASURES = ("entropy", "complexity", "fisher", "probabilities")


class OrdinalFeatures(EpochTransformer):
    """Describe each row of `X`, one series, by measures of its ordinal patterns.

    `measures` are any of "entropy", "complexity", "fisher" and "probabilities" (a column for each
    pattern), and each is taken at every one of `delays`. Epochs, as an array of shape (epochs,
    channels, times) or from MNE, get them for each channel. Nothing is learnt from the data. A
    series without patterns (flat, or shorter than a window) gives NaN and a warning.

    >>> import chaostat as cs
    >>> X = [cs.systems.logistic(1000), cs.systems.white_noise(1000, rng=0)]
    >>> features = cs.OrdinalFeatures(dim=4, measures=("entropy",)).fit(X)
    >>> features.get_feature_names_out().tolist(), features.transform(X).round(1).tolist()
    (['entropy_delay1'], [[0.7], [1.0]])
    """

    def __init__(
        self,
        dim: int = 3,
        delays: tuple[int, ...] = (1,),
        *,
        measures: tuple[str, ...] = ("entropy", "complexity", "fisher"),
        ties: str = "auto",
        nan_policy: str = "raise",
        workers: int | None = None,
    ) -> None:
        self.dim = dim
        self.delays = delays
        self.measures = measures
        self.ties = ties
        self.nan_policy = nan_policy
        self.workers = workers

    def transform(self, X: Any) -> Floats:
        check_is_fitted(self)
        epochs, width = self._rows(X, reset=False), len(self._columns())
        rows = epochs.reshape(-1, epochs.shape[-1])
        delays, measures = self._settings()

        def describe(row: Array) -> Floats:
            features = np.full((len(delays), width // len(delays)), np.nan)
            for i, delay in enumerate(delays):
                if row.size <= (self.dim - 1) * delay:
                    continue
                try:
                    d = distribution(row, self.dim, delay, self.ties, workers=1)
                except NoPatternsError:
                    continue
                # The columns have no place for real ties, so there they are shared out evenly.
                p = d if d.ties == self.ties else distribution(row, self.dim, delay, "random")
                features[i] = np.hstack(
                    [p.probabilities if m == "probabilities" else getattr(d, m)() for m in measures]
                )
            return features.ravel()

        features = np.array(run_all(describe, list(rows), workers_for(rows.shape[1], self.workers)))
        if count := np.isnan(features).any(axis=1).sum():
            warn(f"{count} of {len(rows)} rows are flat or too short for a window, and give NaN.")
        return features.reshape(len(epochs), -1)

    def _settings(self) -> tuple[list[int], list[str]]:
        one_of("ties", self.ties, RULES)
        one_of("nan_policy", self.nan_policy, NAN_POLICIES)
        whole_number("dim", self.dim, least=2)
        delays = [whole_number("A delay", d) for d in np.atleast_1d(self.delays).tolist()]
        measures = [one_of("A measure", m, MEASURES) for m in np.atleast_1d(self.measures).tolist()]
        if not (delays and measures):
            raise InputError("Give at least one delay and one measure.")
        return delays, measures

    def _columns(self) -> list[str]:
        delays, measures = self._settings()
        names = []
        for measure in measures:
            if measure == "probabilities":
                names += ["p" + "".join(map(str, row)) for row in all_patterns(self.dim, self.ties)]
            else:
                names.append(measure)
        return [f"{name}_delay{delay}" for delay in delays for name in names]

"""The measures of `features` for scikit-learn."""

from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from chaostat._core.arrays import Floats
from chaostat.adapters.batch import Batch
from chaostat.adapters.transformer import EpochTransformer
from chaostat.api.features import (
    Measures,
    column_names,
    estimators_for,
    feature_columns,
    warn_of_reasons,
)
from chaostat.measures.epochs import check_rounding
from chaostat.measures.estimator import Estimator


class SeriesFeatures(EpochTransformer):
    """Describe each epoch of `X` by `measures`, which are as in `features`.

    `X` has a row for each series. Epochs, as an array of shape (epochs, channels, times) or from
    MNE, get the measures of each channel. Nothing is learnt from the data. A flat or short series
    gives NaN and a warning.

    >>> import chaostat as cs
    >>> X = [cs.systems.logistic(1000), cs.systems.white_noise(1000, rng=0)]
    >>> features = cs.SeriesFeatures(["sample_entropy"]).fit(X)
    >>> features.get_feature_names_out().tolist(), features.transform(X).round().tolist()
    (['sample_entropy'], [[1.0], [2.0]])
    """

    def __init__(
        self,
        measures: Measures = None,
        *,
        rounding: str = "auto",
        nan_policy: str = "raise",
        workers: int | None = None,
    ) -> None:
        self.measures = measures
        self.rounding = rounding
        self.nan_policy = nan_policy
        self.workers = workers

    def transform(self, X: Any) -> Floats:
        check_is_fitted(self)
        epochs = self._rows(X, reset=False)
        columns = feature_columns(*self._plan(), epochs)
        warn_of_reasons(columns.pop("reason").tolist())
        return np.column_stack(list(columns.values())).reshape(len(epochs), -1)

    def _columns(self) -> list[str]:
        return column_names(self._plan()[0])

    def _plan(self) -> tuple[dict[str, Estimator], Batch]:
        chosen = estimators_for(self.measures, rounding=check_rounding(self.rounding))
        return chosen, Batch.checked(
            list(chosen.values()), None, None, self.nan_policy, self.workers
        )

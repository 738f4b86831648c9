"""What the scikit-learn transformers share: epochs and channels in, named columns out."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from chaostat._core.arrays import Array
from chaostat._core.errors import InputError
from chaostat.recording.channels import channel_data
from chaostat.recording.numbers import library_of, plain_numbers
from chaostat.recording.series import find_gaps


class EpochTransformer(TransformerMixin, BaseEstimator):
    nan_policy: str

    def fit(self, X: Any, y: Any = None) -> Self:
        """Check the settings, and note the length of the series."""
        self._columns()
        self._rows(X, reset=True)
        return self

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        check_is_fitted(self)
        if input_features is not None and len(input_features) != self.n_features_in_:
            raise InputError("input_features should have length equal to the number of features.")
        known = getattr(self, "feature_names_in_", None)
        if not (input_features is None or known is None or np.array_equal(known, input_features)):
            raise InputError("input_features is not equal to feature_names_in_.")
        prefixes = [f"{channel}_" for channel in self.channels_] or [""]
        return np.array([prefix + name for prefix in prefixes for name in self._columns()], object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.nan_policy == "omit"
        tags.input_tags.three_d_array = True
        return tags

    def _columns(self) -> list[str]:
        """Check the settings, and name the features of one series."""
        raise NotImplementedError

    def _rows(self, X: Any, reset: bool) -> Array:
        names: list[str] = []
        if library_of(X) == "mne":
            X, names = channel_data(X)
            X = X if X.ndim == 3 else X[None]
        elif np.ma.isMaskedArray(X) or isinstance(X, list | tuple) or library_of(X) == "dask":
            X = plain_numbers(X)  # scikit-learn would drop the masks.
        checked = validate_data(self, X, reset=reset, ensure_all_finite=False, allow_nd=True)
        rows = plain_numbers(checked)
        if rows.ndim > 3:
            raise InputError(
                f"Expected rows, or (epochs, channels, times), not shape {rows.shape}."
            )
        numbered = [f"channel{i}" for i in range(rows.shape[1])] if rows.ndim == 3 else []
        if reset:
            self.channels_ = names or numbered
        elif len(numbered) != len(self.channels_) or (
            names and self.channels_ not in (names, numbered)
        ):
            raise InputError("The channels differ from those that fit was given.")
        if self.nan_policy == "raise":
            find_gaps(rows, self.nan_policy)
        return rows

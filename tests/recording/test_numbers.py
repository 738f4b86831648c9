import dask.array as da
import numpy as np
import pandas as pd
import polars as pl
import pytest
import xarray as xr

import chaostat as cs
from chaostat.recording.series import as_numbers

MASKED = np.ma.masked_equal([3, 1, -999, 2], -999)
GAPPY = [3, 1, np.nan, 2]


@pytest.mark.parametrize(
    ("x", "expected"),
    [
        (da.from_array(MASKED, 3), GAPPY),
        (xr.DataArray(da.from_array(MASKED, 3)), GAPPY),
        (list(MASKED), GAPPY),
        ([MASKED, MASKED[::-1]], [GAPPY, GAPPY[::-1]]),
        (([MASKED], [MASKED.data]), [[GAPPY], [MASKED.data]]),
        (pl.Series([3, 1, None, 2], dtype=pl.Int128), GAPPY),
    ],
    ids=range(6),
)
def test_masks_and_nulls_become_gaps(x, expected):
    np.testing.assert_array_equal(as_numbers(x), expected)


@pytest.mark.parametrize("hold", [list, pd.Series, lambda x: pl.Series(x, dtype=pl.Int128)])
def test_large_integers_stay_apart_or_are_refused(hold):
    for fitting in ([1, 2**63 + 1, 2**63], [2**62 + 1, 2**62], [2**100, 2**101, 0]):
        assert as_numbers(hold(fitting)).tolist() == fitting
    for tying in ([2**64 + 1, 2**64], [-1, 2**63 + 1, 2**63]):
        with pytest.raises(cs.InputError, match="Subtract an offset"):
            as_numbers(hold(tying))


@pytest.mark.parametrize(
    ("cells", "advice"),
    [(["1", "2,5"], 'decimal=","'), (["1", "2.5"], "dtype=float"), (["1", "?"], "NaN at the gaps")],
)
def test_the_advice_on_text_fits_the_text(cells, advice):
    for x in (pd.Series(cells), pd.DataFrame({"volt": cells}), pl.Series(cells), np.array(cells)):
        with pytest.raises(TypeError, match=advice):
            as_numbers(x)

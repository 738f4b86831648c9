import numpy as np
from scipy.signal import find_peaks

from chaostat.profile.events import _turns


def test_turns_are_the_prominent_peaks():
    x = np.r_[-99, np.cumsum(np.random.default_rng(0).standard_normal(2000)), -99]
    assert _turns(x, 3.0)[0].tolist() == find_peaks(x, prominence=3.0)[0].tolist()

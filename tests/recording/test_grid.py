import numpy as np
import pytest

from chaostat.recording.grid import unit_scale

LEVELS = np.r_[0, 255, np.random.default_rng(0).integers(256, size=2000)]


@pytest.mark.parametrize(
    "series",
    [
        LEVELS.astype(np.uint8),
        (LEVELS - 128).astype(np.int8),
        LEVELS + 2**62,
        LEVELS * 0.013 + 1e8,
        (LEVELS * 0.1).astype(np.float32),
        (LEVELS - 127.5) * 1.4e306,
        LEVELS * 1e-300,
    ],
)
def test_rounded_data_scale_to_the_same_bits_in_any_units(series):
    scaled = unit_scale(series)
    assert scaled.step == 1 / 255
    np.testing.assert_array_equal(scaled.values, LEVELS / 255)
    np.testing.assert_allclose(scaled.restore(scaled.values), series, rtol=1e-6)


@pytest.mark.parametrize("length", [30, 1000, 100_000])
def test_unrounded_data_have_no_step(length):
    assert unit_scale(np.random.default_rng(1).normal(size=length)).step == 0


def test_a_converter_grid_is_found(recordings):
    scaled = unit_scale(np.loadtxt(recordings / "Chua_ai0_6_10.dat"))
    assert scaled.step * scaled.extent == pytest.approx(0.0102, abs=2e-4)

import numpy as np
import pytest

import chaostat as cs

ready = cs.OrdinalDistribution.from_probabilities


@pytest.mark.parametrize("labels", ["index", "rank"])
@pytest.mark.parametrize("ties", ["auto", "time_ordered", "distinct", "bian"])
def test_ready_probabilities_give_the_measures_of_their_series(ties, labels):
    x, options = cs.systems.henon(3000).round(1), {"ties": ties, "labels": labels}
    d = cs.ordinal_distribution(x, 4, **options)
    patterns, p = d.observed()
    for given in (ready(d.probabilities, **options), ready(p[::-1], patterns[::-1], **options)):
        np.testing.assert_allclose(given.probabilities, d.probabilities)
        for measure in ("entropy", "complexity", "fisher"):
            assert getattr(given, measure)() == pytest.approx(getattr(d, measure)())
        assert cs.ordinal_distance(given, x) == pytest.approx(0, abs=1e-7)
        assert "dim=4" in repr(given)


def test_only_counts_can_be_corrected():
    counts = np.array([5, 3, 0, 1, 1, 10])
    plain = ready(counts / 20).entropy(normalize=False)
    corrected = ready(counts).entropy(normalize=False, correction="miller_madow")
    assert corrected == pytest.approx(plain + 4 / 40)
    with pytest.raises(ValueError, match="needs counts"):
        ready(counts / 20).entropy(correction="miller_madow")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([0.2] * 5,), "no whole alphabet"),
        (([0.5] * 6,), "sum to 3"),
        (([1.5, -0.5],), "negative"),
        (([0.5, 0.5], [[0, 1, 2]]), "a row"),
        (([0.5, 0.5], [[0, 1, 2], [0, 1, 2]]), "twice"),
        (([0.5, 0.5], [[1, 2, 3], [3, 2, 1]]), "counted from 0"),
    ],
)
def test_what_is_no_distribution_is_named(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        ready(*arguments)


def test_a_distance_needs_one_alphabet():
    with pytest.raises(ValueError, match="different alphabets"):
        cs.ordinal_distance(ready([0.5, 0.5]), ready([1, 0, 0, 0, 0, 0]))

"""The named rules against the paper, the peers and brute force."""

import numpy as np
import ordpy
import pytest

import chaostat as cs
from chaostat.ordinal.ties.rules import NAMED_RULES, RULES
from studies import traversaro
from tests.naive import ordinal as naive

EXAMPLE = [2, 5, 1, 2, 7, 1, 1, 3, 1, 2, 4, 5, 1, 3, 2, 4, 4, 2, 2, 1, 0]


@pytest.mark.parametrize(
    ("ties", "numerators", "entropy"),
    [
        ("complete", [3, 1, 1, 3, 3, 1], 0.926992),
        ("time_ordered", [5, 2, 1, 5, 5, 1], 0.893461),
        ("random", [8, 4, 3, 8, 9, 6], 0.963337),
        ("data_driven", [18, 6, 5, 18, 21, 8], 0.923189),
    ],
)
def test_worked_example(ties, numerators, entropy):
    d = cs.ordinal_distribution(EXAMPLE, ties=ties)
    assert d.probabilities.tolist() == [n / sum(numerators) for n in numerators]
    assert (d.windows, d.tied_windows, d.missing_patterns) == (19, 7, 0)
    assert d.entropy() == pytest.approx(entropy, abs=1e-6)
    assert d.disagreement == pytest.approx(0.963337 - 0.893461, abs=1e-6)


def test_labels_of_the_papers_first_example():
    x = [4, 7, 9, 10, 6, 11, 3]
    assert (5 * cs.ordinal_distribution(x, labels="rank").probabilities).tolist() == [
        2,
        0,
        1,
        2,
        0,
        0,
    ]
    assert (5 * cs.ordinal_distribution(x, labels="index").probabilities).tolist() == [
        2,
        0,
        1,
        0,
        2,
        0,
    ]


@pytest.mark.parametrize(
    "row", [r for r in traversaro.printed_rows() if int(r["length"]) <= 10_000]
)
def test_tables_iv_to_vi(row):
    tied, cells = traversaro.printed_row(row)
    if (row["constant"], row["length"], row["dim"]) == ("e", "10000", "5"):
        cells[0], cells[1] = cells[1], cells[0]  # Swapped in print.
    assert traversaro.agrees(traversaro.our_row(row, 10_001), (tied, cells))


@pytest.mark.parametrize("dim", traversaro.TABLE_VII)
def test_table_vii(dim):
    np.testing.assert_allclose(traversaro.our_table_vii(dim), traversaro.TABLE_VII[dim], atol=0.003)


@pytest.mark.parametrize("ties", NAMED_RULES)
@pytest.mark.parametrize(("dim", "delay"), [(2, 1), (3, 2), (4, 1), (5, 3), (6, 1), (5, 300)])
def test_brute_force(ties, dim, delay, rng):
    x = rng.integers(0, 7, 150 + dim * delay).astype(float)
    x[[17, -40]] = np.nan, -np.inf
    expected = naive.distribution(x, dim, delay, ties)
    d = cs.ordinal_distribution(x, dim, delay, ties=ties, nan_policy="omit")
    patterns, p = d.observed()
    assert list(map(tuple, patterns.tolist())) == list(expected)
    np.testing.assert_allclose(p, [float(value) for value in expected.values()], rtol=1e-12)
    assert d.windows == len(naive.windows(x, dim, delay))
    assert np.array_equal(d.patterns[d.probabilities > 0], patterns)
    nats = cs.permutation_entropy(x, dim, delay, ties=ties, normalize=False, nan_policy="omit")
    assert nats == pytest.approx(naive.entropy(expected.values()))


@pytest.mark.parametrize("ties", NAMED_RULES)
def test_sparse_counts_against_brute_force(ties, rng):
    spreads = ties in ("random", "data_driven")
    for dim in (8,) if spreads else (8, 11, 16):
        x = np.tile(rng.integers(0, 12 if spreads else 90, 10 if spreads else 200), 2)
        x = x if spreads else np.r_[x, np.arange(20)]
        expected = naive.distribution(x, dim, 1, ties)
        patterns, p = cs.ordinal_distribution(x, dim, ties=ties).observed()
        assert list(map(tuple, patterns.tolist())) == list(expected)
        np.testing.assert_allclose(p, [float(value) for value in expected.values()])


def test_time_order_equals_the_peers(tied):
    import antropy

    for dim, delay in ((2, 1), (3, 1), (4, 2), (5, 1), (7, 3), (9, 1)):
        ours = cs.permutation_entropy(tied, dim, delay, ties="time_ordered")
        assert ours == pytest.approx(ordpy.permutation_entropy(tied, dim, taux=delay), abs=1e-12)
        assert ours == pytest.approx(antropy.perm_entropy(tied, dim, delay, True), abs=1e-12)
    bits = cs.permutation_entropy(tied, ties="time_ordered", normalize=False, base=2)
    assert bits == pytest.approx(antropy.perm_entropy(tied), abs=1e-12)


@pytest.mark.parametrize(("ties", "sizes"), [("distinct", (13, 75, 541)), ("bian", (13, 73, 501))])
def test_larger_alphabets(ties, sizes, rng):
    x = rng.integers(0, 5, 100_000)
    for dim, size in zip((3, 4, 5), sizes, strict=True):
        d = cs.ordinal_distribution(x, dim, ties=ties)
        assert (len(d.patterns), d.alphabet_size, d.missing_patterns) == (size, size, 0)
        assert d.entropy() == pytest.approx(d.entropy(normalize=False) / np.log(size))


@pytest.mark.parametrize("dim", [3, 6, 9])
def test_rules_agree_without_ties(dim, rng):
    x = rng.random(3000)
    found = [cs.ordinal_distribution(x, dim, ties=ties).probabilities for ties in RULES[:5]]
    assert all(np.array_equal(found[0], p) for p in found)


@pytest.mark.parametrize("ties", NAMED_RULES)
def test_increasing_transforms_change_nothing(ties, tied):
    expected = cs.ordinal_distribution(tied, 4, ties=ties).probabilities
    for x in (np.exp(tied / 3), tied**3 - 7, np.arctan(tied)):
        assert np.array_equal(cs.ordinal_distribution(x, 4, ties=ties).probabilities, expected)

"""Measures, variants, networks and images, against ordpy and brute force."""

from dataclasses import astuple
from itertools import pairwise

import numpy as np
import ordpy
import pytest
from pytest import approx

import chaostat as cs
from chaostat.ordinal.ties.rules import NAMED_RULES, RULES
from tests.naive import ordinal as naive

IN_TIME = {"ties": "time_ordered"}


@pytest.mark.parametrize("dim", [3, 5])
def test_measures_equal_ordpy_with_missing_patterns(dim):
    x = cs.systems.logistic(2000).round(2)
    d = cs.ordinal_distribution(x, dim, **IN_TIME)
    assert d.missing_patterns == ordpy.missing_patterns(x, dim, return_fraction=False)[1] > 0
    assert (d.entropy(), d.complexity()) == approx(ordpy.complexity_entropy(x, dim), abs=1e-12)
    assert d.fisher() == approx(ordpy.fisher_shannon(x, dim)[1], abs=1e-12)
    for order in (0.3, 1, 2.5):
        renyi = ordpy.renyi_complexity_entropy(x, order, dim)
        assert (d.renyi_entropy(order), d.renyi_complexity(order)) == approx(tuple(renyi))
        tsallis = ordpy.tsallis_complexity_entropy(x, order, dim)
        assert (d.tsallis_entropy(order), d.tsallis_complexity(order)) == approx(tuple(tsallis))


@pytest.mark.parametrize("ties", RULES)
def test_sparse_measures_count_the_empty_bins(ties, tied):
    d = cs.ordinal_distribution(tied[:300], 5, ties=ties)
    p, size = d.probabilities, d.alphabet_size

    def divergence(q):
        middle = naive.entropy((q + 1 / size) / 2)
        return middle - naive.entropy(q[q > 0]) / 2 - np.log(size) / 2

    assert d.complexity() == approx(d.entropy() * divergence(p) / divergence(np.eye(size)[0]))
    assert d.fisher() == approx((np.diff(np.sqrt(p)) ** 2).sum() / 2)
    limits = cs.complexity_bounds(5, ties=ties)
    low, high = (np.interp(d.entropy(), limits.entropy, c) for c in (limits.lower, limits.upper))
    assert low < d.complexity() < high


def test_a_single_pattern():
    d = cs.ordinal_distribution(np.arange(100))
    assert (d.entropy(), d.complexity(), d.fisher(), d.renyi_entropy(2)) == (0, 0, 1, 0)


def test_bounds_equal_ordpy():
    ours = cs.complexity_bounds(3, points=20_001)
    pairs = (
        (ours.lower, ordpy.minimum_complexity_entropy(3)),
        (ours.upper, ordpy.maximum_complexity_entropy(3, m=5)),
    )
    for curve, theirs in pairs:
        np.testing.assert_allclose(
            np.interp(theirs[:, 0], ours.entropy, curve), theirs[:, 1], atol=2e-4
        )


def test_contrasts_distance_weights_and_sequence_equal_ordpy(tied, rng):
    x, y = tied[:1500], rng.random(900)
    found = cs.ordinal_distribution(x, 3, 2, **IN_TIME).contrasts()
    assert astuple(found) == approx(ordpy.permutation_contrasts(x, 2))
    for series in ((x, y), (x, y, -x)):
        assert cs.ordinal_distance(*series, dim=6, **IN_TIME) == approx(
            ordpy.permutation_js_distance(series, 6)
        )
    weighted = ordpy.weighted_permutation_entropy(x, 4, taux=2)
    assert cs.weighted_permutation_entropy(x, 4, 2, **IN_TIME) == approx(weighted)
    for dim in (3, 9):
        assert np.array_equal(
            cs.ordinal_sequence(x, dim, 2), ordpy.ordinal_sequence(x, dim, taux=2)
        )


def test_sequence_marks_what_is_left_out():
    found = cs.ordinal_sequence([1, 2, 2, 0, np.nan, 5], 2, ties="complete", nan_policy="omit")
    assert found.tolist() == [[0, 1], [-1, -1], [1, 0], [-1, -1], [-1, -1]]
    with pytest.raises(ValueError, match="no sequence"):
        cs.ordinal_sequence([1, 2, 2, 0], ties="random")


@pytest.mark.parametrize("ties", NAMED_RULES)
def test_weights_against_brute_force(ties, tied):
    x, options = tied[:400].copy(), {"ties": ties, "normalize": False, "nan_policy": "omit"}
    x[50] = np.nan

    def amplitude(w):
        return 0.3 * np.abs(w).mean() + 0.7 * np.abs(np.diff(w)).mean()

    for ours, weight in (
        (cs.weighted_permutation_entropy(x, 4, 2, **options), np.var),
        (cs.amplitude_aware_entropy(x, 4, 2, balance=0.3, origin=0, **options), amplitude),
    ):
        assert ours == approx(naive.entropy(naive.distribution(x, 4, 2, ties, weight).values()))


@pytest.mark.parametrize(
    "measure",
    [
        cs.weighted_permutation_entropy,
        cs.amplitude_aware_entropy,
        cs.conditional_entropy,
        cs.multiscale_entropy,
    ],
)
def test_variants_under_auto(measure):
    x = cs.systems.autoregressive(30_000, rng=1)
    rounded = np.round(2 * x)
    found = measure(rounded, 4)
    assert found == approx(measure(x, 4), abs=0.02)
    for same in (0.1 * rounded + 5, 1e300 * rounded, rounded.astype(np.int64) + 2**62):
        assert measure(same, 4) == approx(found, abs=1e-9)


def test_multiscale_is_the_entropy_of_block_means(rng):
    x = rng.random(3001)
    means = (x[: 3001 // scale * scale].reshape(-1, scale).mean(axis=1) for scale in (1, 2, 3))
    assert cs.multiscale_entropy(x, scales=3) == approx([cs.permutation_entropy(m) for m in means])
    with pytest.raises(ValueError, match="scales from 1 to 1,000"):
        cs.multiscale_entropy(x, scales=10**12)


@pytest.mark.parametrize("correction", ["miller_madow", "grassberger", "chao_shen"])
def test_corrections_reduce_the_bias(correction):
    truth = cs.permutation_entropy(cs.systems.autoregressive(10**6, rng=0), 5)
    short = [cs.ordinal_distribution(cs.systems.autoregressive(300, rng=k), 5) for k in range(100)]
    plain = np.mean([d.entropy() for d in short]) - truth
    assert abs(np.mean([d.entropy(correction=correction) for d in short]) - truth) < 0.6 * -plain


def named_links(net):
    names = ["|".join(map(str, node)) for node in net.nodes]
    return {(names[a], names[b]): w for (a, b), w in zip(net.links, net.weights, strict=True)}


def ordpy_links(network):
    return dict(zip(map(tuple, network[1].tolist()), network[2], strict=True))


@pytest.mark.parametrize("delay", [1, 3])
def test_network_equals_ordpy(tied, delay):
    x = tied[:800]
    net = cs.ordinal_network(x, 4, delay, **IN_TIME)
    assert named_links(net) == approx(ordpy_links(ordpy.ordinal_network(x, 4, taux=delay)))
    assert net.global_node_entropy() == approx(ordpy.global_node_entropy(x, 4, taux=delay))
    assert len(net.missing()) == net.missing_links
    undirected = ordpy.ordinal_network(x, 4, taux=delay, directed=False)[2]
    assert sorted(net.undirected()[1]) == approx(sorted(undirected))
    if delay == 1:
        assert net.missing_links == ordpy.missing_links(x, 4, return_fraction=False)[1]


@pytest.mark.parametrize("overlapping", [True, False])
def test_random_network_equals_ordpy(overlapping):
    theirs = ordpy_links(ordpy.random_ordinal_network(4, overlapping=overlapping))
    assert named_links(cs.random_ordinal_network(4, overlapping=overlapping)) == approx(theirs)


@pytest.mark.parametrize("ties", ["auto", "random", "distinct", "bian"])
@pytest.mark.parametrize("delay", [1, 2])
def test_dice_fill_exactly_the_possible_links(ties, delay, rng):
    net = cs.ordinal_network(rng.integers(0, 6, 100_000), 3, delay, ties=ties)
    assert (net.missing_links, len(net.missing())) == (0, 0)
    if ties in ("auto", "random"):
        baseline = cs.random_ordinal_network(3, overlapping=delay == 1)
        assert named_links(net) == approx(named_links(baseline), abs=0.003)


def test_conditional_entropy_against_brute_force(tied):
    patterns = [naive.by_index(w) for w in naive.windows(tied, 3, 2)]
    pairs = [pair for phase in (0, 1) for pair in pairwise(patterns[phase::2])]
    joint, first = (
        np.unique(v, axis=0, return_counts=True)[1] for v in (pairs, [p[0] for p in pairs])
    )
    expected = naive.entropy(joint / len(pairs)) - naive.entropy(first / len(pairs))
    assert cs.conditional_entropy(tied, 3, 2, **IN_TIME) == approx(expected)


def test_images_equal_ordpy(rng):
    image = np.asfortranarray(rng.integers(0, 5, (30, 41)).cumsum(axis=1) % 11)
    where = {"dx": 3, "dy": 2, "taux": 1, "tauy": 2}
    patterns, p = cs.image_distribution(image, (2, 3), (2, 1), **IN_TIME).observed()
    for ours, theirs in zip((patterns, p), ordpy.ordinal_distribution(image, **where), strict=True):
        np.testing.assert_allclose(ours, theirs)
    each = cs.image_patterns(image, (2, 3), (2, 1), **IN_TIME)
    assert np.array_equal(each, ordpy.ordinal_sequence(image, **where))
    assert astuple(cs.image_texture(image, **IN_TIME)) == approx(ordpy.smoothness_structure(image))
    d = cs.image_distribution(image)
    names = ["[" + "".join(map(str, row)) + "]" for row in d.patterns]
    assert dict(zip(names, d.probabilities, strict=True)) == approx(
        ordpy.two_by_two_patterns(image)
    )


def test_a_large_image_is_counted_in_bands(rng):
    image = rng.random((900, 700), np.float32)
    counts = np.unique(
        cs.image_patterns(image, (3, 1)).reshape(-1, 3) @ [9, 3, 1], return_counts=True
    )[1]
    assert cs.image_distribution(image, (3, 1)).observed()[1] == approx(counts / (898 * 700))

"""The verdict and the exponent on a fresh corpus: python -m studies.accuracy.random_systems

Every system is newly drawn. The held-out families were not in the training corpus at all.
"""

import argparse
import itertools
from collections import Counter

import numpy as np

from chaostat.analysis.segmentation import segment_recording
from chaostat.classification.classifier import CLASSES
from chaostat.recording.recording import as_recording
from studies.corpus import draw_recording
from studies.populations import LENGTHS, NOISES
from studies.running import each, line, table

SEED = 1


def follows_rogers_design(recording):
    """True for maps, noises and sinusoids at that study's lengths and noise levels."""
    settings = recording.settings
    return (
        recording.group in ("map", "population", "noise", "regular")
        and settings["sample_count"] in LENGTHS
        and settings["noise_level"] in NOISES
        and not settings["process_noise"] > 0
    )


# Title: (design, held-out families, filter, number of recordings).
TEST_SETS = {
    "Standard, held-out families": ("standard", True, None, 1000),
    "Rogers et al.'s design, held-out families": ("short", True, follows_rogers_design, 1500),
    "Short, held-out families": ("short", True, None, 1000),
    "Wide, held-out families": ("wide", True, None, 400),
}


def draw_test_set(seed, title):
    design, held_out, accepts, count = TEST_SETS[title]
    recordings = (draw_recording(seed, index, held_out, design) for index in itertools.count())
    recordings = (r for r in recordings if r.label in CLASSES and (not accepts or accepts(r)))
    return list(itertools.islice(recordings, count))


def analyze_values(values):
    """Return the verdict, probability of chaos, exponent and bounds that `analyze` would."""
    recording = as_recording(values, nan_policy="omit", multichannel=values.ndim > 1)
    segmentation = segment_recording(recording, workers=1)
    estimate = (np.nan,) * 3
    if segmentation.verdict == "chaotic":
        exponents = [segment.analysis.exponent for segment in segmentation.segments]
        bounds = np.array([exponent.compute_bounds(0.95) for exponent in exponents])
        value = segmentation.average([exponent.value for exponent in exponents])
        estimate = np.array([value, bounds.min(), bounds.max()]) / segmentation.stride
    return segmentation.verdict, segmentation.probabilities["chaotic"], *estimate


def summarize_results(recordings, results):
    labels, truths = (
        np.array([getattr(r, name) for r in recordings]) for name in ("label", "exponent")
    )
    verdicts, _, values, lows, highs = map(np.array, zip(*results, strict=True))
    is_chaotic, is_called = labels == "chaotic", verdicts == "chaotic"
    found = is_chaotic & is_called
    return (
        is_called[is_chaotic].mean(),
        is_called[~is_chaotic].mean(),
        np.isin(verdicts[is_chaotic], ("regular", "stochastic")).mean(),
        (verdicts == labels)[~is_chaotic].mean(),
        np.median(np.abs(values / truths - 1)[found]),
        np.median(((highs - lows) / 2 / truths)[found]),
        ((lows <= truths) & (truths <= highs))[found].mean(),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=SEED)
    seed, pooled, false_alarms = parser.parse_args().seed, [], Counter()
    table(
        "Test set", "Series", "Chaos found", "False alarms", "Chaos denied", "Others right",
        "Exponent error", "Half-width", "Coverage",
    )  # fmt: skip
    for title in TEST_SETS:
        recordings = draw_test_set(seed, title)
        results = each(analyze_values, [recording.values for recording in recordings])
        line(title, len(results), *(f"{x:.1%}" for x in summarize_results(recordings, results)))
        for recording, (verdict, probability, *_) in zip(recordings, results, strict=True):
            pooled.append((probability, recording.label == "chaotic"))
            if verdict == "chaotic" != recording.label:
                false_alarms[f"{recording.family} ({recording.design}, {recording.label})"] += 1
    probabilities, is_chaotic = np.transpose(pooled)
    table("Probability of chaos", "Series", "Mean", "Fraction chaotic")
    for low, high in itertools.pairwise((0, 0.1, 0.5, 0.9, 0.99, 1)):
        rows = (low < probabilities) & (probabilities <= high)
        line(
            f"{low} to {high}",
            rows.sum(),
            *(f"{x[rows].mean():.3f}" for x in (probabilities, is_chaotic)),
        )
    print("\nFalse alarms:", ", ".join(f"{n} {name}" for name, n in false_alarms.most_common()))


if __name__ == "__main__":
    main()

"""Regenerates the classifier and the exponent formula: python -m studies.calibration

It prints their accuracy on families that each fit left out. The measurements are cached under
build/corpus/measurements; delete that directory after changing the model or a statistic.
"""

import itertools
import json
from importlib.resources import files

import numpy as np
from scipy.special import expit, stdtrit

from chaostat.analysis.segment import DEFAULT_LEVEL
from chaostat.classification.classifier import CLASSES, EXCEPTIONS, compute_threshold
from chaostat.measures.lyapunov.combination import DEGREES_OF_FREEDOM, ExponentInputs
from studies.calibration.additive_model import AdditiveModel
from studies.calibration.exponent_formula import calibrate_formula
from studies.calibration.inputs import DIRECTIONS, RANGE_CHECKED
from studies.calibration.measurements import load_measurements
from studies.corpus import FAMILIES
from studies.corpus.designs import DESIGNS
from studies.running import line, table

SEED, FOLD_COUNT = 0, 5
RECORDING_COUNTS = {None: 16_000, "coarse": 1600, "clean": 1400}
"""By design. None is the default mixture."""
MAX_STEADY_ERROR, MAX_REPEAT_ERROR = 0.3, 0.8
RANGE_FACTOR = 2.0
"""How far beyond the corpus's extremes a statistic may lie."""


def assign_folds(families):
    """Deal the families of each group to the folds in turn."""
    ordered = sorted(set(families), key=lambda name: (FAMILIES[name].group, FAMILIES[name].weight))
    return np.array([ordered.index(name) % FOLD_COUNT for name in families])


def fit_additive_model(statistics, directions, rows, targets, folds, is_calibrated):
    """Return the terms for JSON, and the log odds of each recording with its family left out."""
    model = AdditiveModel(statistics, directions)
    weights = model.fit_weights(rows, targets)
    log_odds = model.cross_validate(rows, targets, folds, weights)
    # A fit is overconfident on families that it has not seen. Temperature scaling corrects that.
    temperatures = np.arange(1, 2, 0.01) if is_calibrated else [1.0]
    margins = np.where(targets, log_odds, -log_odds)[rows]
    temperature = min(temperatures, key=lambda each: np.logaddexp(0, -margins / each).sum())
    return model.export_terms(rows, weights / temperature), log_odds / temperature


def has_ambiguous_regularity(measurement):
    """True if the equations say regular or stochastic, but this recording cannot show which.

    Slight noise may not shift an oscillation's phase within the recording. A strange non-chaotic
    attractor, or an orbit with a longer period than the recording, never repeats within it.
    """
    recording, findings = measurement.recording, measurement.findings
    if recording.label == "stochastic":
        return recording.group != "noise" and findings["harmonic_error"] < MAX_STEADY_ERROR
    error = min(findings["harmonic_error"], findings["near_repeat_error"])
    return bool(recording.settings.get("is_strange_nonchaotic")) or error > MAX_REPEAT_ERROR


def fit_classifier(measurements, folds):
    labels = np.array([each.recording.label for each in measurements])
    names = {name for directions in DIRECTIONS.values() for name in directions} | {*RANGE_CHECKED}
    statistics = {
        name: np.array([each.findings.get(name, np.nan) for each in measurements], float)
        for name in names
    }
    is_class = np.isin(labels, CLASSES)
    is_ambiguous = np.array([has_ambiguous_regularity(each) for each in measurements])
    rows = {"chaotic": is_class, "regular": is_class & (labels != "chaotic") & ~is_ambiguous}
    rows |= {name: is_class | (labels == name) for name in EXCEPTIONS}
    models, log_odds = {}, {}
    for name, directions in DIRECTIONS.items():
        # An exception has three or four families, too few to leave one out of its own calibration.
        models[name], log_odds[name] = fit_additive_model(
            statistics, directions, rows[name], labels == name, folds, name in CLASSES
        )
    ranges = {
        name: [
            float(f"{np.nanmin(statistics[name]) / RANGE_FACTOR:.2g}"),
            float(f"{np.nanmax(statistics[name]) * RANGE_FACTOR:.2g}"),
        ]
        for name in RANGE_CHECKED
    }
    return {"models": models, "ranges": ranges}, log_odds


def report_classifier(labels, designs, probabilities):
    is_class, is_chaotic = np.isin(labels, CLASSES), labels == "chaotic"
    is_found = probabilities > compute_threshold(DEFAULT_LEVEL)
    table("Design, with each family left out", "Recordings", "Chaos found", "False alarms")
    for design in DESIGNS:
        rows = is_class & (designs == design)
        rates = is_found[rows & is_chaotic].mean(), is_found[rows & ~is_chaotic].mean()
        line(design, rows.sum(), *(f"{rate:.1%}" for rate in rates))
    table("Probability of chaos", "Recordings", "Mean", "Fraction chaotic")
    edges = (0, 0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98, 1)
    for index, (low, high) in enumerate(itertools.pairwise(edges)):
        rows = is_class & (np.digitize(probabilities, edges[1:-1]) == index)
        means = probabilities[rows].mean(), is_chaotic[rows].mean()
        line(f"{low} to {high}", rows.sum(), *(f"{mean:.3f}" for mean in means))


def fit_exponent(measurements, folds, designs):
    inputs = ExponentInputs(
        *map(np.array, zip(*(m.exponent_inputs for m in measurements), strict=True))
    )
    recordings = [each.recording for each in measurements]
    formula, errors, scales = calibrate_formula(
        inputs,
        np.log([each.exponent for each in recordings]),
        np.array([each.settings["exponent_relative_error"] for each in recordings]),
        folds % 2,
    )
    radii = scales * stdtrit(DEGREES_OF_FREEDOM, (1 + DEFAULT_LEVEL) / 2)
    table("Exponent, with each family left out", "Recordings", "Error", "Half-width", "Coverage")
    for design in DESIGNS:
        error, radius = errors[designs == design], radii[designs == design]
        figures = np.median(np.abs(np.expm1(error))), np.median(np.sinh(radius))
        line(
            design,
            len(error),
            *(f"{each:.1%}" for each in (*figures, np.mean(abs(error) < radius))),
        )
    return {name: values.round(4).tolist() for name, values in formula._asdict().items()}


def write_json(package, name, content, depth):
    """Put each entry `depth` levels down on a line of its own."""

    def format_level(value, level):
        if level == depth or not isinstance(value, dict):
            return json.dumps(value)
        entries = (f"{json.dumps(key)}: {format_level(v, level + 1)}" for key, v in value.items())
        return "{\n" + ",\n".join(" " * (level + 1) + each for each in entries) + "}"

    files(package).joinpath(name).write_text(format_level(content, 0) + "\n")


def main():
    measurements = [
        each for item in RECORDING_COUNTS.items() for each in load_measurements(SEED, *item)
    ]
    labels, designs, families = (
        np.array([getattr(each.recording, name) for each in measurements])
        for name in ("label", "design", "family")
    )
    folds = assign_folds(families.tolist())
    coefficients, log_odds = fit_classifier(measurements, folds)
    write_json("chaostat.classification", "coefficients.json", coefficients, 3)
    probabilities = expit(log_odds["chaotic"])
    report_classifier(labels, designs, probabilities)
    # The interval is conditional on the verdict.
    is_found = probabilities > compute_threshold(DEFAULT_LEVEL)
    rows = np.flatnonzero(is_found & [each.exponent_inputs is not None for each in measurements])
    formula = fit_exponent([measurements[row] for row in rows], folds[rows], designs[rows])
    write_json("chaostat.measures.lyapunov", "formula.json", formula, 1)


if __name__ == "__main__":
    main()

"""How close each tie rule comes to the unrounded series.

    python -m studies.tie_rules [FIGURE.png]

Prints the entropy errors on both halves of `tie_cases`. Then, for the 27 maps truncated to two
decimals, it prints the minimum dimensions and the relative errors of Fig. 4 of Traversaro et al.
"""

import contextlib
import sys
import warnings

import numpy as np

import chaostat as cs
from chaostat.ordinal.measures.estimate import distribution, distributions
from studies.tie_cases import DIMS, cases

RULES = ("complete", "time_ordered", "random", "data_driven", "auto")
FIGURE_MAPS = ("logistic", "delayed_logistic")


def table(first_columns, rows):
    header = [*first_columns, *RULES]
    print(f"\n| {' | '.join(header)} |\n|---|{'--:|' * (len(header) - 1)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |")


def entropy_errors(half):
    """A rule with no answer, as "complete" can be, is left out of that case."""
    labels, errors, covered = [], [], []
    for family, _, dim, share, series, rounded in cases(half):
        # A recording's few ties of its own are spread evenly.
        truth = distribution(series, dim, 1, "random", workers=1).entropy()
        found = distributions(rounded, dim, 1, workers=1)
        with contextlib.suppress(ValueError):  # Ties mistaken for real ones count against it.
            found["auto"] = cs.ordinal_distribution(rounded, dim, workers=1)
        errors.append([found[r].entropy() - truth if r in found else np.nan for r in RULES])
        covered.append(
            "auto" in found and abs(errors[-1][-1]) <= 1.96 * found["auto"].findings.uncertainty
        )
        tied = "under 10%" if share < 0.1 else "10–30%" if share < 0.3 else "30–62%"
        size = (
            "2,000"
            if series.size == 2000
            else "up to 20,000"
            if series.size <= 20_000
            else "100,000"
        )
        labels.append(("all", family, f"dimension {dim}", f"{tied} tied", f"{size} samples"))
    groups, sizes = np.array(labels), np.abs(errors)
    print(f"\nMean absolute entropy error, {('development', 'held-out')[half]} half")
    table(
        ["Cases", "Number"],
        (
            [
                name,
                (column == name).sum(),
                *(f"{e:.4f}" for e in np.nanmean(sizes[column == name], axis=0)),
            ]
            for column in groups.T
            for name in dict.fromkeys(column)
        ),
    )
    *fixed, auto = np.nanmean(sizes, axis=0)
    print(
        f"\nauto is {min(fixed) / auto:.1f} times closer than the best fixed rule and "
        f"{fixed[-1] / auto:.1f} times closer than data_driven. It had no answer in "
        f"{np.isnan(sizes[:, -1]).sum()} cases; 1.96 times its uncertainty covers "
        f"{np.mean(covered):.0%} of its errors."
    )


def truncated_maps():
    """Return, by map, the relative errors: shape (dimension, rule, entropy or missing)."""
    relative, minimum = {}, []
    for name in cs.systems.names("map"):
        x = cs.systems.generate(name, 100_000)
        truncated = np.floor(100 * x)
        rows = []
        for dim in DIMS:
            found = [distribution(x, dim, 1, "time_ordered")]
            found += [distribution(truncated, dim, 1, ties) for ties in RULES]
            truth, *ours = np.array([(d.entropy(), d.missing_patterns) for d in found])
            rows.append(np.abs(ours - truth) / np.where(truth > 0, truth, np.nan))
        relative[name] = np.array(rows)
        pairs = [(x, "time_ordered")] + [(truncated, ties) for ties in RULES]
        minimum.append(
            [name, *(cs.minimum_dimension(v, ties=t, max_dim=7, rng=0) or "none" for v, t in pairs)]
        )
    print("\nMinimum dimension")
    table(["Map", "Before truncation"], minimum)
    kept = [sum(row[i] == row[1] for row in minimum) for i in range(2, 2 + len(RULES))]
    print(f"| Unchanged, of {len(minimum)} | | {' | '.join(map(str, kept))} |")
    print("\nRelative error of entropy / of missing patterns, in %, mean over dimensions 3 to 6")
    means = {name: np.nanmean(errors, axis=0) for name, errors in relative.items()}
    means["mean"] = np.nanmean(list(means.values()), axis=0)
    table(
        ["Map"],
        (
            [name, *(f"{100 * h:.2f} / {100 * m:.1f}".replace("nan", "–") for h, m in errors)]
            for name, errors in means.items()
        ),
    )
    return relative


def draw(relative, path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 5), layout="constrained")
    for name, column in zip(FIGURE_MAPS, figure.subplots(2, 2, sharex=True).T, strict=True):
        for k, (axes, measure) in enumerate(
            zip(column, ("entropy", "missing patterns"), strict=True)
        ):
            for i, rule in enumerate(RULES):
                places = np.array(DIMS) + 0.16 * (i - 2)
                axes.bar(places, 100 * relative[name][:, i, k], 0.16, label=rule)
            axes.set(ylabel=f"Error of {measure}, %", xticks=DIMS)
        column[0].set_title(name.replace("_", " ").capitalize())
        column[1].set_xlabel("Dimension")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=5)
    figure.savefig(path, dpi=90)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    entropy_errors(0)
    entropy_errors(1)
    by_map = truncated_maps()
    if sys.argv[1:]:
        draw(by_map, sys.argv[1])

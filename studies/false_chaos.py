"""Series without chaos, half of them rhythms or events that noise drives: how often is it claimed?

python -m studies.false_chaos [development|held-out]
"""

from collections import Counter

import numpy as np

import chaostat as cs
from studies.running import chosen_half, each, line, share_set_aside, table
from studies.unchaotic import GROUPS, recordings

SEEDS = range(8)


def trial(x):
    a = cs.analyze(x, n_resamples=9, workers=1)
    return a.verdict, cs.lyapunov(x, workers=1).value > 0, len(a.regimes) > 1, share_set_aside(a)


def main(half):
    groups, kinds, right, series = zip(*recordings(half, SEEDS), strict=True)
    groups, kinds, right = map(np.array, (groups, kinds, right))
    verdicts, positive, split, aside = map(np.array, zip(*each(trial, series), strict=True))
    table("Group", "Kinds", "Series", "Chaotic", "Right", "Positive exponent", "Split")
    for group in (*GROUPS, "All"):
        rows = (groups == group) | (group == "All")
        shares = verdicts == "chaotic", verdicts == right, positive, split
        line(group, len(set(kinds[rows])), rows.sum(), *(f"{s[rows].mean():.1%}" for s in shares))
    table("Kind with a miss", "Verdicts", "Split", "Set aside")
    for kind in dict.fromkeys(kinds):
        rows = kinds == kind
        if (verdicts != right)[rows].any() or split[rows].any() or aside[rows].mean() > 0.01:
            counts = ", ".join(f"{n} {verdict}" for verdict, n in Counter(verdicts[rows]).items())
            line(kind, counts, split[rows].sum(), f"{aside[rows].mean():.1%}")


if __name__ == "__main__":
    main(chosen_half())

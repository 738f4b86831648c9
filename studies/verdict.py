"""How often the verdict is right, beside the decision tree of Toker, Sommer and D'Esposito.

python -m studies.verdict [development|held-out] [recordings of each process] [first seed]
"""

import sys
from collections import Counter, defaultdict

import numpy as np

import chaostat as cs
from chaostat._core.threads import run_all
from studies import toker
from studies.verdict_processes import HALVES, LABELS, draw, processes

# Chaotic and inconclusive cases cost the most, and the false-alarm rate needs the others.
REPEATS = {"chaotic": 1, "regular": 3, "stochastic": 3, "inconclusive": 2}


def judge(case):
    process, seed = case
    x = draw(process, seed).x
    ours = cs.analyze(x, n_resamples=9, workers=1).verdict
    return ours, toker.classify(x, np.random.default_rng(seed))


def report(half, count, first_seed):
    cases = [
        (process, first_seed + seed)
        for process in processes(half)
        for seed in range(count * REPEATS[process.label])
    ]
    results = run_all(judge, cases, label=half)
    print(f"\n### {half}: {len(processes(half))} processes\n")
    print(f"| Truth | Series | {' | '.join(LABELS)} | Right | Baseline right |")
    print("|---|" + "--:|" * 7)
    right, misses = {}, defaultdict(Counter)
    for label in LABELS:
        found = [pair for (p, _), pair in zip(cases, results, strict=True) if p.label == label]
        right[label] = np.mean(np.array(found) == label, axis=0)
        counts = " | ".join(str(sum(ours == v for ours, _ in found)) for v in LABELS)
        print(
            f"| {label} | {len(found)} | {counts} | {right[label][0]:.1%} | {right[label][1]:.1%} |"
        )
    for title, labels in (("four classes", LABELS), ("first three", LABELS[:3])):
        ours, baseline = np.mean([right[label] for label in labels], axis=0)
        print(f"| Mean of the {title} | | | | | | {ours:.1%} | {baseline:.1%} |")
    for (process, _), (ours, _) in zip(cases, results, strict=True):
        if ours != process.label:
            misses[process.name][ours] += 1
    print("\nMisses:", "; ".join(f"{name}: {dict(found)}" for name, found in misses.items()))


if __name__ == "__main__":
    numbers = [int(word) for word in sys.argv[1:] if word.isdigit()]
    for half in [word for word in sys.argv[1:] if word in HALVES] or HALVES:
        report(half, numbers[0] if numbers else 5, numbers[1] if len(numbers) > 1 else 5000)

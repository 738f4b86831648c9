"""Published chaotic flows at 5,000 samples, 25 a cycle, with 2% noise, in 8 bits.

python -m studies.accuracy.flows [development|held-out]
"""

import numpy as np

import chaostat as cs
from studies.published_flows import flows
from studies.running import chosen_half, each, line, share_set_aside, table

SEEDS = (0, 1)


def trial(case):
    x, truth = case
    a = cs.analyze(x, n_resamples=9, workers=1)
    found = a.lyapunov if a.verdict == "chaotic" else None
    error, held, width = 1.0, False, np.nan
    if found:
        error, held = abs(found.value / truth - 1), found.low <= truth <= found.high
        width = (found.high - found.low) / 2 / truth
    return bool(found), error, held, width, len(a.regimes) > 1, share_set_aside(a)


def main(chosen):
    cases = [(flow.record(seed), flow.exponent) for flow in chosen for seed in SEEDS]
    chaotic, errors, held, widths, split, aside = np.array(each(trial, cases)).T
    table("Flows", "Series", "Chaotic", "Median error", "Held", "Half-width", "Split", "Set aside")
    shares = chaotic.mean(), np.median(errors), held[chaotic == 1].mean(), np.nanmedian(widths)
    line(len(chosen), len(cases), *(f"{s:.1%}" for s in (*shares, split.mean(), aside.mean())))
    table("Flow with a miss", "Chaotic", "Mean error", "Set aside")
    by_flow = (each.reshape(len(chosen), -1).mean(axis=1) for each in (chaotic, errors, aside))
    for flow, *shares in zip(chosen, *by_flow, strict=True):
        if shares[1] > 0.25 or shares[2] > 0.01:
            line(flow.name, *(f"{share:.0%}" for share in shares))


if __name__ == "__main__":
    main(flows(chosen_half()))

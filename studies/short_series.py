"""Series of 25 to 250 points under 1% to 30% noise, beside the Jacobian method of Rogers et al.

python -m studies.short_series [development|held-out]
"""

import numpy as np

import chaostat as cs
from studies import rogers
from studies.populations import LENGTHS, PROCESS_NOISE, recordings
from studies.running import chosen_half, each, line, table

LEVELS = (0.95, 0.9)
METHODS = (*(f"At {level}" for level in LEVELS), "Rogers et al.")


def trial(x):
    analyses = (cs.analyze(x, confidence_level=level, n_resamples=9, workers=1) for level in LEVELS)
    return *(a.verdict == "chaotic" for a in analyses), rogers.is_chaotic(x)


def main(half):
    for kick in (0.0, PROCESS_NOISE):
        names, chaotic, lengths, _, series = zip(*recordings(half, (0,), kick), strict=True)
        names, chaotic, lengths = map(np.array, (names, chaotic, lengths))
        called = np.array(each(trial, series))
        table(f"Process noise {kick}", "Series", *(f"{name}: found / false" for name in METHODS))
        for length in (*LENGTHS, "All"):
            rows = np.array([length in (n, "All") for n in lengths.tolist()])
            found, false = called[rows & chaotic].mean(axis=0), called[rows & ~chaotic].mean(axis=0)
            line(length, rows.sum(), *map("{:.1%} / {:.1%}".format, found, false, strict=True))
        print("\nFalsely chaotic at 0.95:", "; ".join(names[called[:, 0] & ~chaotic]) or "none")


if __name__ == "__main__":
    main(chosen_half())

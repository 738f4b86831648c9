"""The error that denoising leaves, beside local projection at its best, and what it must not do.

python -m studies.denoising [projection] [harm] [noise]
"""

import sys

import numpy as np

import chaostat as cs
from studies.forecasts import NOISES
from studies.published_flows import flows
from studies.recorded import time_step

SYSTEMS = ("logistic", "henon", "ricker", "ikeda", "lorenz", "rossler", "mackey_glass")
SEED, NOISE = 1400, 0.05
# Of ghkss: the window, the dimension projected on, and the neighbours.
MAP_SETTINGS = ((3, 1, 50), (5, 1, 50), (5, 2, 50), (7, 2, 25), (9, 2, 25), (7, 3, 15))
FLOW_SETTINGS = ((9, 2, 50), (15, 2, 30), (15, 3, 50), (25, 3, 50))


def truths(length, rng, published=()):
    for name in SYSTEMS:
        yield name, cs.systems.generate(name, length, dt=time_step(name), rng=rng)
    for flow in published:
        yield flow.name, flow.orbit[:length]


def rms(errors):
    return np.sqrt(np.mean(errors**2))


def projected(x, truth, settings):
    """The least error over the settings and over up to six passes, chosen knowing the truth."""
    import ghkss

    errors = []
    for window, dim, neighbors in settings:
        config, cleaned, passes = ghkss.FilterConfig(), x[:, None], [np.inf]
        config.delay_vector_pattern, config.projection_dimension = list(range(window)), dim
        config.minimum_neighbour_count, config.euclidean_norm = neighbors, True
        while len(passes) < 7 and passes[-1] == min(passes):
            cleaned = ghkss.filter_ghkss(cleaned, config).reshape(-1, 1)
            passes.append(rms(cleaned[:, 0] - truth))
        errors += passes
    return min(errors)


def beside_projection(published=None):
    rng, ratios = np.random.default_rng(SEED), []
    print("| System | Left, % of sd | By ghkss | Ratio | Noise found |")
    for name, truth in truths(5000, rng, published or flows("held-out")[::5]):
        truth = truth / truth.std()
        x = truth + NOISE * rng.standard_normal(len(truth))
        found = cs.denoise(x, workers=1)
        ours = rms(found.values - truth)
        theirs = projected(x, truth, MAP_SETTINGS if name in SYSTEMS[:4] else FLOW_SETTINGS)
        ratios.append(ours / theirs)
        cells = (100 * ours, 100 * theirs, ours / theirs, 100 * found.noise)
        print(f"| {name} |", " | ".join(f"{cell:.2f}" for cell in cells), "|", flush=True)
    print(
        f"Median ratio {np.median(ratios):.2f}; at most half in {np.sum(np.array(ratios) <= 0.5)}"
    )


def harm(published=None):
    rng, published = np.random.default_rng(SEED), published or flows("held-out")[1::4]
    conditions = {
        "clean": lambda x: x,
        "8 bits": lambda x: np.rint(x / np.ptp(x) * 255) * np.ptp(x) / 255,
        "1% noise": lambda x: cs.systems.add_noise(x, 0.01, rng=rng),
        "5% noise": lambda x: cs.systems.add_noise(x, 0.05, rng=rng),
    }
    print("| 1,000 samples | Series | Unchanged | Made worse | Error left: median | Worst |")
    for condition, record in conditions.items():
        errors, unchanged = [], 0
        for _, truth in truths(1000, rng, published):
            found = cs.denoise(x := record(truth), workers=1)
            errors.append([rms(each - truth) / truth.std() + 1e-12 for each in (found.values, x)])
            unchanged += bool(found.reason)
        left = np.divide(*np.transpose(errors))
        print(
            f"| {condition} | {len(left)} | {unchanged} | {np.sum(left > 1)} "
            f"| {np.median(left):.2f} | {left.max():.3g} |",
            flush=True,
        )


def _driven(rule, size):
    def draw(rng, n):
        x = [0.3, 0.3]
        for shock in size * rng.standard_normal(n):
            x.append(rule(x[-1], x[-2], shock))
        return cs.systems.add_noise(np.array(x[2:]), NOISE, rng=rng)

    return draw


NONLINEAR = {
    "stable Ricker map": _driven(lambda x, _, e: x * np.exp(2.3 * (1 - x) + e), 0.1),
    "threshold": _driven(lambda x, _, e: (0.8 * x - 0.5 if x > 0 else 0.5 - 0.6 * x) + e, 0.2),
    "limit cycle": _driven(
        lambda x, y, e: (1.7 + 0.3 * np.exp(-y * y)) * x - (0.85 + 0.3 * np.exp(-y * y)) * y + e,
        0.05,
    ),
}


def on_noise(count=4):
    rng = np.random.default_rng(SEED)
    print("| Process | Series | Changed | Turned chaotic |")
    for name, draw in (NOISES | NONLINEAR).items():
        changed = turned = 0
        for length in (200, 1500) * count:
            if not (found := cs.denoise(x := draw(rng, length), workers=1)).reason:
                before, after = (cs.analyze(each, workers=1).verdict for each in (x, found.values))
                changed, turned = changed + 1, turned + (before != after == "chaotic")
        print(f"| {name} | {2 * count} | {changed} | {turned} |", flush=True)


PARTS = {"projection": beside_projection, "harm": harm, "noise": on_noise}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()

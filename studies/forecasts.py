"""How long forecasts stay valid, and how often their bands hold the truth.

python -m studies.forecasts [flows] [maps] [noise] [short] [laser]
"""

import sys

import numpy as np

import chaostat as cs
from chaostat.forecasting.predictor import Predictor, compute_prediction_interval
from chaostat.profile.profile import Profile
from chaostat.recording.recording import as_recording
from studies import edm
from studies.published_flows import flows
from studies.recorded import laser

LEARNT, NOISE, VALID, SEED = 5000, 0.02, 0.4, 1400


def _ikeda(x, y):
    turn = 0.4 - 6 / (1 + x * x + y * y)
    cos, sin = np.cos(turn), np.sin(turn)
    return 1 + 0.9 * (x * cos - y * sin), 0.9 * (x * sin + y * cos)


MAPS = {
    "logistic": lambda x, y: (3.9 * x * (1 - x), y),
    "ricker": lambda x, y: (x * np.exp(3 * (1 - x)), y),
    "henon": lambda x, y: (1 - 1.4 * x * x + y, 0.3 * x),
    "lozi": lambda x, y: (1 - 1.7 * np.abs(x) + y, 0.5 * x),
    "tinkerbell": lambda x, y: (x * x - y * y + 0.9 * x - 0.6013 * y, 2 * x * y + 2 * x + y / 2),
    "ikeda": _ikeda,
}


def valid_steps(forecasts, truth):
    """The mean number of steps before the error first passes `VALID` sd."""
    wrong = np.column_stack([~(np.abs(forecasts - truth) < VALID), np.ones(len(truth), bool)])
    return wrong.argmax(axis=1).mean()


def trial(truth, noise, origins, steps, rng):
    """Learn the start as `cs.forecast` does, and forecast from each origin without refitting."""
    x = truth + noise * rng.standard_normal(len(truth))
    training = x[:LEARNT, None]
    predictor = Predictor.fit(training, Profile(as_recording(x[:LEARNT]), workers=1))
    found = [predictor.predict(x[:origin, None], steps, 59, rng) for origin in origins]
    values, members = zip(*found, strict=True)
    intervals = [compute_prediction_interval(each, 0.9, training)[..., 0] for each in members]
    low, high = np.stack(intervals, 1)
    later = origins[:, None] + np.arange(steps)
    valid = valid_steps(np.array(values)[..., 0], truth[later])
    leads = np.split(np.arange(steps), [max(int(valid / 4), 1), min(max(int(valid), 2), steps - 9)])
    held = (low <= x[later]) & (x[later] <= high)
    bands = [part[:, each].mean() for part in (held, high - low) for each in leads]
    return x, valid, bands


def peers(x, truth, origins, steps, delays, ahead):
    pasts, later = x[origins[:, None] + np.arange(-60, 0)], origins[:, None] + np.arange(steps)
    return max(
        valid_steps(edm.iterate(x[:LEARNT], pasts, steps, *chosen), truth[later])
        for chosen in edm.settings(x[:LEARNT], delays, ahead, 60)
    )


def print_bands(rows):
    held, widths = np.split(np.array(rows), 2, axis=1)
    print("  Bands hold, early, late and past the valid time:", held.mean(axis=0).round(3))
    print("  Their median width in sd:", np.median(widths, axis=0).round(3), flush=True)


def on_flows(systems=None):
    systems = systems or flows("held-out")
    origins, rng = LEARNT + 600 * np.arange(6), np.random.default_rng(SEED)
    for noise in (0, NOISE):
        ratios, bands = [], []
        for flow in systems:
            truth = (flow.orbit[:10_000] - flow.orbit.mean()) / flow.orbit.std()
            steps = int(np.clip(12 / flow.exponent, 150, 700))
            x, valid, held = trial(truth, noise, origins, steps, rng)
            ratios.append(valid / peers(x, truth, origins, steps, (1, 2, 4, 6), 6))
            bands.append(held)
        quartiles = np.quantile(ratios, [0.25, 0.5, 0.75]).round(2)
        print(f"{len(ratios)} flows, noise {noise}: quartiles of ours over pyEDM's {quartiles}")
        print(f"  Longer on {np.sum(np.array(ratios) > 1)}")
        print_bands(bands)


def informed(step, states, x, noise, origins, steps, rng, count=3000):
    """Forecasts by a regularised particle filter that knows the map and the noise."""
    forecasts = []
    for origin in origins:
        cloud = states[rng.integers(len(states), size=count)]
        for value in x[origin - 15 : origin]:
            cloud = np.column_stack(step(*cloud.T))
            costs = np.nan_to_num((cloud[:, 0] - value) ** 2 / (2 * noise**2), nan=np.inf)
            weights = np.exp(costs.min() - costs)
            cloud = cloud[rng.choice(count, count, p=weights / weights.sum())]
            cloud += 0.07 * rng.multivariate_normal([0, 0], np.cov(cloud.T), count)
        with np.errstate(all="ignore"):
            ahead = [cloud := np.column_stack(step(*cloud.T)) for _ in range(steps)]
            forecasts.append(np.nanmedian(np.array(ahead)[..., 0], axis=1))
    return np.array(forecasts)


def on_maps():
    origins, rng = LEARNT + 24 * np.arange(95), np.random.default_rng(SEED)
    bands = {0: [], NOISE: []}
    print("| Map | Clean: ours | pyEDM | 2% noise: ours | pyEDM | Knows the equations |")
    for name, step in MAPS.items():
        state = (-0.72, -0.64) if name == "tinkerbell" else (0.1, 0.1)
        states = np.array([state := step(*state) for _ in range(8000)])[500:]
        mean, sd = states[:, 0].mean(), states[:, 0].std()
        truth, cells = (states[:, 0] - mean) / sd, []
        for noise, steps in ((0, 120), (NOISE, 40)):
            x, valid, held = trial(truth, noise, origins, steps, rng)
            cells += [valid, peers(x, truth, origins, min(steps, 60), (1,), 1)]
            bands[noise].append(held)
        best = informed(step, states, mean + sd * x, NOISE * sd, origins, steps, rng)
        cells.append(valid_steps((best - mean) / sd, truth[origins[:, None] + np.arange(steps)]))
        print(f"| {name} |", " | ".join(f"{cell:.1f}" for cell in cells), "|")
    for noise, rows in bands.items():
        print(f"Maps, noise {noise}")
        print_bands(rows)


def _filtered(shocks, *coefficients):
    from scipy.signal import lfilter

    return lfilter([1], [1, *(-c for c in coefficients)], shocks)


def _pink(rng, n):
    spectrum = np.fft.rfft(rng.standard_normal(n))
    return np.fft.irfft(spectrum / np.sqrt(np.arange(len(spectrum)).clip(1)), n)


NOISES = {
    "white": lambda rng, n: rng.standard_normal(n),
    "skewed": lambda rng, n: _filtered(rng.exponential(size=n), 0.5),
    "red": lambda rng, n: _filtered(rng.standard_normal(n), 0.9),
    "resonant": lambda rng, n: _filtered(rng.standard_normal(n), 1.6, -0.9),
    "pink": _pink,
    "walk": lambda rng, n: np.cumsum(rng.standard_normal(n)),
}
SHORT = {
    "logistic": lambda rng, n: cs.systems.add_noise(
        cs.systems.generate("logistic", n, rng=rng), NOISE, rng=rng
    ),
    "henon": lambda rng, n: cs.systems.add_noise(
        cs.systems.generate("henon", n, rng=rng), NOISE, rng=rng
    ),
}


def on_fresh_series(processes, lengths, count):
    """One call of `cs.forecast` for each series."""
    print("| Process | Samples | Hold at steps 1-2 | 11-30 | Width in sd | | By dynamics |")
    for name, draw in processes.items():
        for length in lengths:
            rng, rows = np.random.default_rng([SEED, length]), []
            for _ in range(count):
                past, truth = np.split(draw(rng, 4 * length + 30)[-length - 30 :], [length])
                ahead = cs.forecast(past, 30, rng=rng, workers=1)
                held, width = (ahead.low <= truth) & (truth <= ahead.high), ahead.high - ahead.low
                parts = [a[s].mean() for a in (held, width / past.std()) for s in np.s_[:2, 10:]]
                rows.append([*parts, ahead.method == "dynamics"])
            cells = " | ".join(f"{cell:.2f}" for cell in np.mean(rows, axis=0))
            print(f"| {name} | {length} | {cells} |", flush=True)


def on_laser():
    x, errors = laser().astype(float), []
    for start in 400 * np.arange(21):
        truth = x[start + 1000 : start + 1100]
        value = cs.forecast(x[start : start + 1000], 100, rng=0, workers=1).value
        errors.append(np.mean((value - truth) ** 2) / truth.var())
    print(f"Santa Fe task: {errors[0]:.3f}. Later starts: {np.round(errors[1:], 3)}")
    print(f"  Median {np.median(errors[1:]):.3f}, mean {np.mean(errors[1:]):.3f}")


PARTS = {
    "flows": on_flows,
    "maps": on_maps,
    "noise": lambda: on_fresh_series(NOISES, (40, 1000), 60),
    "short": lambda: on_fresh_series(SHORT, (30, 150), 40),
    "laser": on_laser,
}

if __name__ == "__main__":
    edm.check(cs.systems.add_noise(cs.systems.henon(1000), NOISE, rng=0))
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()

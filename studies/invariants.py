"""Accuracy of the automatic exponent and dimension beside ptyche, and their refusals.

    python -m studies.invariants [--cache FOLDER]

`--cache` keeps the reference values and ptyche's estimates between runs.
"""

import argparse
import itertools
import json
import math
import warnings
from pathlib import Path

import numpy as np
import ptyche
from scipy.signal import butter, lfilter

import chaostat as cs
from chaostat.measures.lyapunov.phase_space import phase_space_replicates
from chaostat.measures.lyapunov.spectrum import kaplan_yorke
from chaostat.recording.recording import as_recording
from chaostat.systems.equations import padded
from chaostat.systems.orbits import NUMBERS
from chaostat.systems.spectrum import growth_rates
from studies.running import line, table

systems = cs.systems
LENGTHS = (2000, 10_000)
SAMPLES_A_CYCLE = (10, 30, 100)
CLASSICS = (
    ("logistic", None), ("henon", None), ("ikeda", None),
    ("lorenz", 0.01), ("lorenz", 0.05), ("rossler", 0.2),
)  # fmt: skip
# The estimators were developed on the classics and on these.
SEEN = {
    "chen", "halvorsen", "rucklidge", "moore_spiegel", "hadley", "linz_sprott", "shimizu_morioka",
    "ueda", "mackey_glass", "ricker", "cusp", "lozi", "tinkerbell", "holmes", "predator_prey",
    "gauss", "burgers", "delayed_logistic",
}  # fmt: skip
RECORDINGS = {
    "clean": lambda x, seed: x,
    "8-bit": lambda x, seed: systems.quantize(x, bits=8),
    "2% noise": lambda x, seed: systems.add_noise(x, 0.02, rng=seed),
}


class Cache:
    def __init__(self, folder):
        self.path = folder and Path(folder) / "invariants.json"
        self.values = json.loads(self.path.read_text()) if folder and self.path.exists() else {}

    def get(self, key, compute):
        if key not in self.values:
            self.values[key] = compute()
            if self.path:
                self.path.write_text(json.dumps(self.values))
        return self.values[key]


def reference_dimension(name):
    """The slope from 1e6 whole states, where the correlation sum is between 1e-8 and 1e-4."""
    cycle = systems.info(name).cycle
    states = generate(name, 1_000_000, cycle and cycle / 4.13, 1, state=True)
    if name in ("ueda", "duffing"):  # The drive's phase lives on a circle.
        states = np.column_stack((states[:, :2], np.cos(states[:, 2]), np.sin(states[:, 2])))
    options = {"dim": 4 if name == "mackey_glass" else 1, "delay": 1, "multichannel": True}
    states, radii = states / states.std(axis=0), np.geomspace(1e-7, 1, 71)
    rough = cs.correlation_sum(states[::250], radii, theiler=0, **options)
    if name == "mackey_glass":
        rough = cs.correlation_sum(states[:10_000], radii, theiler=50, **options)
    radii = radii[rough < 1e-4][-24:]
    sums = cs.correlation_sum(states, radii, theiler=50, **options)
    return np.polyfit(np.log(radii[sums > 1e-8]), np.log(sums[sums > 1e-8]), 1)[0]


def generate(name, length, dt, seed, **options):
    return systems.generate(name, length, rng=seed, **({"dt": dt} if dt else {}), **options)


def cases():
    """Yield (group, system, step). The classics come three times, with different orbits."""
    for name, dt in CLASSICS * 3:
        yield "Classics", name, dt
    for name in (*systems.names("flow"), *systems.names("map")):
        info, half = systems.info(name), "development" if name in SEEN else "held out"
        # No single exponent belongs to these: it depends on the orbit, or diverges.
        if name in dict(CLASSICS) or info.conservative or name == "spence":
            continue
        for dt in [info.cycle / count for count in SAMPLES_A_CYCLE] if info.cycle else [None]:
            yield f"{'Flows' if dt else 'Maps'}, {half}", name, dt


def peer_estimates(x, dt):
    with warnings.catch_warnings(action="ignore"):
        exponent = ptyche.lyapunov_rosenstein(x, fs=1 / dt)["lambda1"]
        return float(exponent), float(ptyche.correlation_dimension(x))


def measure(cache):
    rows = []
    for seed, ((group, name, step), length) in enumerate(itertools.product(cases(), LENGTHS), 6000):
        info, dt = systems.info(name), step or 1.0
        exponent = cache.get(f"exponent {name}", lambda info=info: info.lyapunov)
        dimension = cache.get(f"dimension {name}", lambda name=name: reference_dimension(name))
        clean = generate(name, length, step, seed)
        for recording, record in RECORDINGS.items():
            x = record(clean, seed)
            ours, size = cs.lyapunov(x, dt=dt), cs.correlation_dimension(x)
            key = f"ptyche {name} {step} {length} {seed} {recording}"
            peer = cache.get(key, lambda x=x, dt=dt: peer_estimates(x, dt))
            published = info.published_correlation_dimension or math.nan
            row = {
                "group": group,
                "name": name,
                "noisy": recording == "2% noise",
                "cycles": length * dt / info.cycle if step else math.inf,
                "exponent": ours.value / exponent - 1,
                "rosenstein": ours.curve_slope / exponent - 1,
                "peer exponent": peer[0] / exponent - 1,
                "exponent margin": math.hypot(ours.systematic_error, ours.standard_error)
                / exponent,
                "dimension": size.value / dimension - 1,
                "published": size.value / published - 1,
                "peer dimension": peer[1] / dimension - 1,
                "dimension margin": size.systematic_error / dimension,
            }
            rows.append(row)
    return rows


def errors(rows, column):
    """A refusal counts as an error of 100%."""
    return np.abs(np.nan_to_num([row[column] for row in rows], nan=1.0))


def report_accuracy(rows):
    groups = {
        name: [r for r in rows if r["group"] == name] for name in sorted({r["group"] for r in rows})
    }
    flows = [r for r in rows if r["group"].startswith("Flows")]
    groups["Classics and all flows"] = groups["Classics"] + flows
    groups["Flows of 200 cycles or more"] = [r for r in flows if r["cycles"] >= 199]
    for noisy in (False, True):
        table(
            "2% noise" if noisy else "Clean and 8-bit", "Series", "Exponent", "ptyche",
            "Within 10%", "ptyche", "Dimension", "ptyche",
        )  # fmt: skip
        for name, members in groups.items():
            part = [r for r in members if r["noisy"] == noisy]
            exponents = [errors(part, column) for column in ("exponent", "peer exponent")]
            sizes = [errors(part, column) for column in ("dimension", "peer dimension")]
            line(
                name, len(part), *(f"{np.median(e):.1%}" for e in exponents),
                *(f"{np.mean(e <= 0.1):.0%}" for e in exponents),
                *(f"{np.median(e):.1%}" for e in sizes),
            )  # fmt: skip
    classics = [r for r in groups["Classics"] if not r["noisy"]]
    print(
        f"\nClassics against published dimensions: {np.median(errors(classics, 'published')):.1%}"
    )
    slopes = np.median(errors([r for r in flows if not r["noisy"]], "rosenstein"))
    print(f"Rosenstein's slope on the flows: {slopes:.1%}")
    for column in ("exponent", "dimension"):
        misses, names = errors(rows, column), np.array([row["name"] for row in rows])
        margins = 1.96 * np.array([row[f"{column} margin"] for row in rows])
        held, width = np.mean(misses <= margins), np.nanmedian(margins)
        print(f"1.96 errors hold the true {column} in {held:.0%}, at a half-width of {width:.1%}")
        medians = {name: np.median(misses[names == name]) for name in np.unique(names)}
        print("  Worst:", ", ".join(f"{k} {v:.0%}" for k, v in medians.items() if v > 0.15))


def report_floor():
    """The error of the equations' own Jacobians along stretches as short as the flows' series."""
    misses = []
    for seed, ((_, name, step), length) in enumerate(itertools.product(cases(), LENGTHS)):
        info = systems.info(name)
        if step and name != "mackey_glass":
            settling, cycles = 20, round(length * step / info.cycle)
            states = generate(
                name, 600 * (settling + cycles) + 1, info.cycle / 600, seed, state=True
            )
            early, whole = (
                growth_rates(
                    NUMBERS[name], padded(info.parameters.values()), part, info.cycle / 300
                )[0][0]
                for part in (states[: 600 * settling + 1], states)
            )
            along = (whole * (settling + cycles) - early * settling) / cycles
            misses.append(abs(along / info.lyapunov - 1))
    print(
        f"Exact Jacobians on {len(misses)} stretches of flows: median error "
        f"{np.median(misses):.1%}, {np.mean(np.array(misses) <= 0.1):.0%} within 10%"
    )


def report_refusals(draws=50):
    def ringing(n, rng):
        return systems.autoregressive(n, rng=rng, coefficients=(1.98 * math.cos(0.3), -0.9801))

    noises = {
        "White": systems.white_noise,
        "AR(1), 0.95": lambda n, rng: systems.autoregressive(n, rng=rng, coefficients=(0.95,)),
        "AR(2)": systems.autoregressive,
        "Narrow-band AR(2)": ringing,
        "Its cube": lambda n, rng: ringing(n, rng) ** 3,
        "Low-passed": lambda n, rng: lfilter(*butter(6, 0.1), systems.white_noise(n, rng=rng)),
        "1/f": systems.colored_noise,
        "Random walk": systems.random_walk,
    }
    table("Noise", "Draws", "With a finite value")
    for name, noise in noises.items():
        finite = 0
        for seed in range(draws):
            x = noise((500, 1000, 2000, 2000, 10_000)[seed % 5], rng=7000 + seed)
            x = systems.quantize(x, bits=8) if seed % 2 else x
            finite += not (cs.lyapunov(x).reason and cs.correlation_dimension(x).reason)
        line(name, draws, finite)

    table("Regular signal", "Series", "Exponent at most 0.01 a cycle")
    signals = {
        "Sine": lambda n, period: systems.sine_wave(n, period=period),
        "Periodic": lambda n, period: systems.periodic(n, period=period),
        "Quasi-periodic": lambda n, period: systems.quasi_periodic(n, period=period),
        "Van der Pol": lambda n, period: systems.van_der_pol(n, dt=6.7 / period),
        "Rössler, period 2": lambda n, period: systems.rossler(n, c=3.5, dt=5.8 / period),
    }
    grid = list(itertools.product(LENGTHS, (10, 23.7, 61.3, 100), RECORDINGS.values()))
    for name, signal in signals.items():
        rates = [
            cs.lyapunov(record(signal(n, period), 1)).value * period for n, period, record in grid
        ]
        line(name, len(grid), sum(abs(rate) <= 0.01 for rate in rates))


def report_spectra(cache):
    """K2's reference is the decay between two long stretches of a far longer series."""
    table("10,000 samples", "Spectrum", "True", "Kaplan–Yorke", "True", "K2", "Reference")
    for name, step, coarse, dims, share in (
        ("henon", None, None, (16, 24), 0.1),
        ("ikeda", None, None, (13, 20), 0.1),
        ("lorenz", 0.01, 0.15, (44, 60), 0.4),
        ("lorenz", 0.05, 0.15, (44, 60), 0.4),
    ):

        def decay(name=name, coarse=coarse, dims=dims, share=share):
            x = generate(name, 25_000 if coarse else 100_000, coarse, 1)
            short, long = (
                cs.correlation_sum(x, share * x.std(), dim=m, delay=1, theiler=50)[0] for m in dims
            )
            return math.log(short / long) / (dims[1] - dims[0]) / (coarse or 1)

        x, true = generate(name, 10_000, step, 9000), np.array(systems.info(name).spectrum)
        found = cs.lyapunov_spectrum(x, dt=step or 1)
        spectra = [", ".join(f"{v:z.2f}" for v in each) for each in (found.exponents, true)]
        k2, reference = cs.correlation_entropy(x, dt=step or 1), cache.get(f"K2 {name}", decay)
        figures = found.kaplan_yorke, kaplan_yorke(true), k2.value, reference
        line(f"{name} {step or ''}".strip(), *spectra, *(f"{figure:.3f}" for figure in figures))


def report_phase_space(trials=200):
    table("Phase-space bootstrap, 2,000 samples", "Trials", "95% intervals that hold the mean")
    for name, step in (("henon", None), ("ikeda", None), ("rossler", 0.4)):
        values, deviations = np.empty((2, trials))
        for seed in range(trials):
            x = generate(name, 2000, step, 11_000 + seed)
            record = cs.lyapunov(x, dt=step or 1)
            values[seed] = record.value
            deviations[seed] = phase_space_replicates(record, as_recording(x), 99, rng=seed).std(
                ddof=1
            )
        line(name, trials, f"{np.mean(np.abs(values - values.mean()) <= 1.96 * deviations):.0%}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", help="an existing folder")
    cache = Cache(parser.parse_args().cache)
    report_accuracy(measure(cache))
    report_floor()
    report_refusals()
    report_spectra(cache)
    report_phase_space()


if __name__ == "__main__":
    main()

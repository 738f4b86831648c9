"""Forecasts beside pyEDM's S-map with its search of settings, and denoising beside ghkss.

python -m benchmarks.forecasts
"""

import ghkss
import numpy as np
import pandas as pd
import pyEDM

import chaostat as cs
from benchmarks.timing import compare, heading, seconds
from studies.edm import DIMS, THETAS

STEPS = 100


def smap_with_search(x):
    """The dimension by simplex and then theta, on the last tenth, as pyEDM's own tools go."""
    cut = len(x) * 9 // 10
    given = {"dataFrame": pd.DataFrame({"t": np.arange(len(x)), "x": x}), "tau": -2}
    given |= {"columns": "x", "target": "x"}
    held = given | {"lib": [1, cut], "pred": [cut + 1, len(x)]}

    def error(table):
        return (table["Observations"] - table["Predictions"]).abs().mean()

    dim = min(DIMS, key=lambda dim: error(pyEDM.Simplex(**held, E=dim)))
    theta = min(THETAS, key=lambda t: error(pyEDM.SMap(**held, E=dim, theta=t)["predictions"]))
    pyEDM.SMap(**given, lib=[1, len(x)], pred=[1, 2], E=dim, theta=theta, generateSteps=STEPS)


def main():
    heading("Forecasts and denoising")
    for name, dt, length in (("henon", 1, 1000), ("lorenz", 0.05, 1000), ("lorenz", 0.05, 5000)):
        x = cs.systems.add_noise(cs.systems.generate(name, length, dt=dt, rng=0), 0.02, rng=0)
        compare(
            f"Forecast of {STEPS} steps, {name}, {length:,} samples",
            lambda workers, x=x: cs.forecast(x, STEPS, rng=0, workers=workers),
            "pyEDM",
            seconds(lambda x=x: smap_with_search(x), repeats=1),
            target=1,
        )
    config = ghkss.FilterConfig()
    config.delay_vector_pattern, config.projection_dimension = list(range(15)), 3
    config.iterations = 3
    compare(
        "Denoising the last",
        lambda workers: cs.denoise(x, workers=workers),
        "ghkss, one setting",
        lambda: ghkss.filter_ghkss(x[:, None], config),
        target=None,
    )


if __name__ == "__main__":
    main()

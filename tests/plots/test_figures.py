import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure

import chaostat as cs
from chaostat.api.result import Drawable

matplotlib.use("agg")

X, NOISE = cs.systems.henon(1000), cs.systems.white_noise(1000, rng=0)
RESULTS = {
    "Analysis": lambda: cs.analyze(NOISE, name="$<b>^_$"),
    "Bootstrap": lambda: cs.bootstrap(NOISE, np.std, 29, method="block", rng=0),
    "ComplexityBounds": lambda: cs.complexity_bounds(4),
    "CorrelationDimension": lambda: cs.correlation_dimension(X),
    "CorrelationEntropy": lambda: cs.correlation_entropy(cs.systems.henon(5000)),
    "DFA": lambda: cs.dfa(X),
    "Denoised": lambda: cs.denoise(cs.systems.add_noise(X, 0.05, rng=0)),
    "DivergenceCurve": lambda: cs.divergence_curve(X, dim=2, delay=1, theiler=1, steps=9),
    "Dynamics": lambda: cs.fit_dynamics(X),
    "Embedding": lambda: cs.choose_embedding(X),
    "FalseNeighbors": lambda: cs.false_neighbors(X, 4),
    "Forecast": lambda: cs.forecast(X, 10, rng=0),
    "Lyapunov": lambda: cs.lyapunov(X),
    "LyapunovSpectrum": lambda: cs.lyapunov_spectrum(X),
    "MissingPatterns": lambda: cs.missing_patterns(X, 4, rng=0),
    "MultifractalDFA": lambda: cs.multifractal_dfa(X),
    "MultiscaleSampleEntropy": lambda: cs.multiscale_sample_entropy(X, scales=5),
    "OrdinalDistribution": lambda: cs.ordinal_distribution(X),
    "OrdinalInterval": lambda: cs.ordinal_interval(X),
    "OrdinalNetwork": lambda: cs.ordinal_network(X),
    "OrdinalTest": lambda: cs.dependence_test(X, rng=0),
    "Poincare": lambda: cs.poincare(X),
    "Recurrence": lambda: cs.recurrence(X),
    "ReturnMap": lambda: cs.return_map(X),
    "SurrogateTest": lambda: cs.surrogate_test(X, cs.permutation_entropy, 19, rng=0),
}


def axes():
    return Figure().subplots()


@pytest.mark.parametrize("name", RESULTS)
def test_each_result_draws_and_displays(name):
    result, ax = RESULTS[name](), axes()
    assert result.plot(ax) is ax
    assert ax.has_data()
    assert ax.get_xlabel()
    html = result._repr_html_()
    assert "<svg" in html
    assert "<b>" not in html


def test_no_kind_of_result_is_left_out():
    def leaves(kind):
        return set().union(*map(leaves, kind.__subclasses__())) or {kind.__name__}

    for name in cs.__all__:  # Loads the areas that hold results.
        getattr(cs, name)
    assert leaves(Drawable) == set(RESULTS)


def test_the_fitted_line_has_the_slope_of_the_exponent():
    result = cs.lyapunov(X, dt=0.5)
    steps, heights = result.plot(axes()).lines[-1].get_data()
    assert np.polyfit(steps * 0.5, heights, 1)[0] == pytest.approx(result.value)
    assert (steps[0], steps[-1]) == result.fit


@pytest.mark.parametrize("estimate", [cs.lyapunov, cs.correlation_dimension, cs.lyapunov_spectrum])
def test_a_refusal_is_drawn_as_its_reason(estimate):
    result = estimate(NOISE)
    ax = result.plot(axes())
    assert ax.has_data() or ax.texts[0].get_text().split() == result.reason.split()


def test_without_axes_a_new_figure_is_made():
    ax = cs.ordinal_distribution(X).plot()
    assert matplotlib.pyplot.gca() is ax
    matplotlib.pyplot.close(ax.figure)

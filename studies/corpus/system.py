"""A dynamical system with its parameters, and the notation in which families define one."""

from dataclasses import dataclass, field, replace

import numpy as np

from studies.corpus.equations import IDENTITY, TERM_FLOW, TERM_MAP
from studies.corpus.integration import integrate_orbit

VARIABLES = "xyzwuv"
MAX_OBSERVED_COUNT = 6
NO_TERMS = np.zeros((0, 5), np.uint64)


@dataclass(frozen=True)
class System:
    model: int
    parameters: np.ndarray
    terms: np.ndarray
    state: np.ndarray
    step: float
    free_count: int
    """The number of leading parameters that `perturb_parameters` may change."""
    is_positive: bool = False
    """True for populations and concentrations, whose process noise is lognormal."""
    forcing_period: float = 0.0
    screening_stride: int = 3
    """The steps per sample while a flow is screened; slow–fast flows need more."""
    noise: np.ndarray = field(default_factory=lambda: np.zeros(0))
    """The sd of each variable's innovation per step."""
    noise_level: float = 0.0
    """The process noise per cycle, as a fraction of the noise-free sd."""
    scale: np.ndarray | None = None
    """The sd of each observed variable; at a fixed point, that of the neighboring attractor."""
    cycle_time: float = 1.0
    exponent: float = np.nan
    """The largest Lyapunov exponent per unit time."""
    exponent_error: float = np.nan
    regime: str = ""
    period: float = 0.0
    """The period of the noise-free orbit of a map or forced flow; 0 if there is none."""
    kaplan_yorke_dimension: float = np.nan

    @property
    def dimension(self):
        return self.state.size - 2

    @property
    def is_map(self):
        return self.model >= TERM_MAP

    @property
    def is_delay(self):
        return TERM_FLOW < self.model < TERM_MAP

    @property
    def observed_indices(self):
        if self.is_delay:
            return np.array([0, self.dimension // 4, self.dimension // 2])
        return np.arange(min(self.dimension, MAX_OBSERVED_COUNT))

    def simulate(self, rng, sample_count, interval, *, with_growth=False, last_parameters=None):
        """Return samples `interval` apart, cumulative log growth, and the system at its end."""
        observed = self.observed_indices
        last_parameters = self.parameters if last_parameters is None else last_parameters
        samples, growth, state = integrate_orbit(
            self.model, self.parameters, last_parameters, self.terms, self.state, self.step,
            self.is_positive, self.noise, observed, interval / self.step, int(sample_count),
            with_growth, rng,
        )  # fmt: skip
        return samples, growth, replace(self, state=state) if len(samples) else None

    def perturb_parameters(self, rng, size):
        """Multiply one free parameter, or all of them, by lognormal factors of sd about `size`."""
        parameters = self.parameters.copy()
        if rng.random() < 0.6:
            parameters[rng.integers(self.free_count)] *= np.exp(size * rng.normal())
        else:
            parameters[: self.free_count] *= np.exp(size / 2 * rng.normal(size=self.free_count))
        return replace(self, parameters=parameters)


def draw_log_uniform(rng, low, high):
    return low * (high / low) ** rng.random()


def draw_choice(rng, options):
    return options[rng.integers(len(options))]


def build_term_system(equations, start, step=None, **options):
    """Build a flow, or a map if `step` is None, from one {term: coefficient} for each variable.

    A term is a monomial of degree up to 3 ("", "x", "xxy", or a list of indices as `bytes`), or
    (monomial of degree up to 2, function, variable, gain, offset). The variable "t" is time.
    """
    dimension = len(equations)
    indices = {name: index for index, name in enumerate(VARIABLES)} | {"t": dimension}
    rows, values = [], []
    for equation, terms in enumerate(equations):
        for term, coefficient in terms.items():
            is_monomial = not isinstance(term, tuple)
            monomial, function, variable, gain, offset = (
                (term, IDENTITY, None, 1, 0) if is_monomial else term
            )
            factors = [indices.get(name, name) for name in monomial] + [dimension + 1] * 3
            argument = factors[2] if is_monomial else indices.get(variable, variable)
            rows.append((equation, factors[0], factors[1], argument, function))
            values.append((coefficient, gain, offset))
    terms = np.array(rows, np.uint64)
    order = np.argsort(terms[:, 3], kind="stable")
    return System(
        TERM_MAP if step is None else TERM_FLOW,
        np.array(values, float)[order].T.ravel(),
        terms[order],
        np.array([*start, 0.0, 1.0]),
        float(step or 1),
        len(rows),
        **options,
    )


def build_coded_system(model, parameters, start, step=1.0, fixed_count=0, **options):
    """Build a system of `equations.py`, whose last `fixed_count` parameters are never perturbed."""
    parameters, state = np.array(parameters, float), np.array([*start, 0.0, 1.0])
    return System(
        model, parameters, NO_TERMS, state, step, parameters.size - fixed_count, **options
    )

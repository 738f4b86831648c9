"""The distribution of a series' patterns, and what can be read from it."""

import math
from dataclasses import dataclass

import numpy as np

from chaostat._core.arrays import Floats, Ints
from chaostat._core.errors import InputError
from chaostat._core.options import number_between
from chaostat.ordinal.measures import functionals
from chaostat.ordinal.patterns import alphabet
from chaostat.ordinal.patterns.shannon import shannon
from chaostat.ordinal.ties.findings import NO_FINDINGS, TieFindings


@dataclass(frozen=True)
class Contrasts:
    """Bandt's contrasts of the six patterns of dimension 3."""

    balance: float
    """Rising minus falling."""
    persistence: float
    """The share of monotone windows: 1/3 for white noise."""
    rotation: float
    scaling: float


@dataclass(frozen=True, eq=False, repr=False)
class Distribution:
    """How often each ordinal pattern occurs under one tie rule."""

    dim: int
    delay: int | tuple[int, int]
    ties: str
    labels: str
    symbols: Ints
    """An identifier for each pattern that occurs. `observed()` writes them out."""
    weights: Floats
    windows: int
    """Windows counted: all but those that touch a gap or, under "auto", a flat stretch.

    Ready probabilities have 0.
    """
    tied_windows: int
    gap_windows: int = 0
    findings: TieFindings = NO_FINDINGS

    @property
    def alphabet_size(self) -> int:
        return alphabet.alphabet_size(self.dim, self.ties)

    @property
    def missing_patterns(self) -> int:
        return self.alphabet_size - self.symbols.size

    @property
    def tied_share(self) -> float:
        return self.tied_windows / max(self.windows, 1)

    @property
    def disagreement(self) -> float:
        """The range of the normalised entropy over the rules that break ties."""
        entropies = [entropy for _, entropy in self.findings.entropies]
        return max(entropies, default=0.0) - min(entropies, default=0.0)

    @property
    def patterns(self) -> Ints:
        """The whole alphabet, one pattern a row, in lexicographic order."""
        return alphabet.all_patterns(self.dim, self.ties).astype(np.int64)

    @property
    def probabilities(self) -> Floats:
        """The probability of each row of `patterns`, empty bins included."""
        full = np.zeros(alphabet.check_expandable(self.dim, self.ties))
        full[alphabet.positions(self.symbols, self.dim, self.ties, self.labels)] = self._shares()
        return full

    def observed(self) -> tuple[Ints, Floats]:
        """The patterns that occur, in lexicographic order, and their probabilities."""
        rows = alphabet.written(self.symbols, self.dim, self.ties, self.labels)
        order = alphabet.sort_keys(rows).argsort()
        return rows[order].astype(np.int64), self._shares()[order]

    def missing(self) -> Ints:
        """The patterns that do not occur."""
        return self.patterns[self.probabilities == 0]

    def entropy(
        self, *, normalize: bool = True, base: float = math.e, correction: str | None = None
    ) -> float:
        """Shannon entropy. A `correction` reduces the downward bias of a short series.

        It is "miller_madow", "grassberger" or "chao_shen".
        """
        if correction is None:
            nats = shannon(self.weights)
        elif not self.windows:
            raise InputError("A correction needs counts, and this distribution has probabilities.")
        else:
            nats = functionals.corrected_shannon(self.weights, self.alphabet_size, correction)
        return self._scaled(nats, normalize, base)

    def complexity(self) -> float:
        """Statistical complexity: entropy times Jensen–Shannon divergence from uniform."""
        return self.entropy() * functionals.disequilibrium(self._shares(), self.alphabet_size)

    def renyi_entropy(self, alpha: float, *, normalize: bool = True, base: float = math.e) -> float:
        return self._scaled(
            functionals.renyi(self._shares(), _order("alpha", alpha)), normalize, base
        )

    def renyi_complexity(self, alpha: float) -> float:
        entropy, size = self.renyi_entropy(alpha), self.alphabet_size
        return entropy * functionals.disequilibrium(self._shares(), size, "renyi", alpha)

    def tsallis_entropy(self, q: float, *, normalize: bool = True) -> float:
        entropy = functionals.tsallis(self._shares(), _order("q", q))
        return entropy / float(functionals.q_log(self.alphabet_size, q)) if normalize else entropy

    def tsallis_complexity(self, q: float) -> float:
        entropy, size = self.tsallis_entropy(q), self.alphabet_size
        return entropy * functionals.disequilibrium(self._shares(), size, "tsallis", q)

    def fisher(self) -> float:
        """Fisher information, from 0 to 1. It depends on the patterns' order, so on `labels`."""
        places = alphabet.positions(self.symbols, self.dim, self.ties, self.labels)
        order = places.argsort()
        return functionals.fisher(self._shares()[order], places[order], self.alphabet_size)

    def contrasts(self) -> Contrasts:
        if self.dim != 3 or self.alphabet_size != 6:
            raise InputError("Contrasts need dim=3 and a rule that breaks ties.")
        by_rank = np.zeros(6)
        by_rank[alphabet.positions(self.symbols, 3, self.ties, "rank")] = self._shares()
        p123, p132, p213, p231, p312, p321 = by_rank.tolist()
        return Contrasts(
            p123 - p321, p123 + p321, p213 + p231 - p132 - p312, p132 + p213 - p231 - p312
        )

    def __repr__(self) -> str:
        lines = [
            f"Ordinal distribution (dim={self.dim}, delay={self.delay}, ties={self.ties!r})",
            f"  entropy {self.entropy():.4f}, complexity {self.complexity():.4f}",
            f"  {self.windows:,} windows, {self.tied_share:.1%} tied; "
            f"{self.missing_patterns:,} of {self.alphabet_size:,} patterns missing",
        ]
        if self.gap_windows:
            lines.append(f"  {self.gap_windows:,} windows left out at gaps")
        found = self.findings
        if self.tied_windows:
            lines.append(f"  the named rules' entropies differ by {self.disagreement:.4f}")
        if found.flat_runs:
            lines.append(
                f"  {found.flat_samples:,} samples left out in {found.flat_runs:,} flat runs"
            )
        if found.dominant_value is not None:
            lines.append(
                f"  {found.dominant_share:.0%} of the values are {found.dominant_value:g}: "
                "these ties are real, and are kept"
            )
        return "\n".join(lines)

    def _shares(self) -> Floats:
        return self.weights / self.weights.sum()

    def _scaled(self, nats: float, normalize: bool, base: float) -> float:
        entropy = nats / functionals.entropy_unit(self.alphabet_size, normalize, base)
        return min(entropy, 1.0) if normalize else entropy


def _order(name: str, value: float) -> float:
    return 0.0 if value == 0 else number_between(name, value)

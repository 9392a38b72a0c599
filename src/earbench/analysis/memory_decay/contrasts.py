"""The quantities that are tested against zero: differences between conditions, and slopes."""

import math
import sys
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from earbench.inference.density import Array
from earbench.inference.diagnostics import hdi
from earbench.inference.evidence import Estimate, Evidence
from earbench.inference.sampler import Posterior
from earbench.inference.skew_normal import SkewNormal
from earbench.models.memory_effects import Effects

_ALL_PAIRS = 4  # With more conditions than this, each is compared with the first only.
# Jeffreys's grades, as Lee and Wagenmakers (2014) name them.
_GRADES = ((100, "extreme"), (30, "very strong"), (10, "strong"), (3, "moderate"))


@dataclass(frozen=True, eq=False)
class Contrast:
    """One quantity on the latent scale. Its Bayes factors are computed when first asked for."""

    name: str
    parameter: str
    between: tuple[str, str] | None
    """The contrast is the second of these conditions minus the first. None for a slope."""
    covariate: str
    draws: Array
    prior_sd: float
    """The prior is normal, with mean zero."""
    _weights: Array
    _evidence: Evidence

    @property
    def mean(self) -> float:
        return float(self.draws.mean())

    @property
    def sd(self) -> float:
        return float(self.draws.std())

    @cached_property
    def hdi(self) -> tuple[float, float]:
        low, high = hdi(self.draws)
        return float(low), float(high)

    @property
    def log_bayes_factor(self) -> float:
        """The natural log of the evidence for a difference, against none."""
        return self._log_prior_at_zero - self._at_zero.log

    @property
    def bayes_factor(self) -> float:
        return _exp(self.log_bayes_factor)

    @property
    def bayes_factor_error(self) -> float:
        """The Monte Carlo SE of the log Bayes factor: 0.03 is about 3% of the factor."""
        return self._at_zero.error

    @cached_property
    def skew_normal(self) -> SkewNormal:
        return SkewNormal.fit(self.draws)

    @property
    def log_bayes_factor_paper(self) -> float:
        """By the paper's method, which is extrapolation when no draw comes near zero."""
        return self._log_prior_at_zero - float(self.skew_normal.log_density(0.0))

    @property
    def grade(self) -> str:
        size = abs(self.log_bayes_factor)
        return next((word for least, word in _GRADES if size > math.log(least)), "anecdotal")

    @property
    def evidence(self) -> str:
        return f"{self.grade} for {'an' if self.log_bayes_factor > 0 else 'no'} effect"

    def as_json(self) -> dict[str, Any]:
        return {
            "mean": self.mean,
            "sd": self.sd,
            "hdi_low": self.hdi[0],
            "hdi_high": self.hdi[1],
            "bayes_factor": self.bayes_factor,
            "log10_bayes_factor": self.log_bayes_factor / math.log(10),
            "bayes_factor_error": self.bayes_factor_error,
            "bayes_factor_paper": _exp(self.log_bayes_factor_paper),
            "evidence": self.evidence,
            "prior_sd": self.prior_sd,
        }

    @cached_property
    def _at_zero(self) -> Estimate:
        return self._evidence.density_at_zero(self._weights)

    @property
    def _log_prior_at_zero(self) -> float:
        return -math.log(self.prior_sd * math.sqrt(math.tau))


def _exp(log: float) -> float:
    """JSON has no infinity, so a factor beyond 10³⁰⁸ stops there."""
    return math.exp(min(log, math.floor(math.log(sys.float_info.max))))


def written_factor(log: float) -> str:
    """A Bayes factor of any size, from its natural log."""
    exponent = math.floor(log / math.log(10) + 0.0022)  # 9.95 rounds up to the next power.
    if -3 <= exponent < 4:
        return f"{float(f'{math.exp(log):.3g}'):,g}"
    return f"{math.exp(log - exponent * math.log(10)):.1f}e{exponent}"


def build_contrasts(effects: Effects, posterior: Posterior, evidence: Evidence) -> list[Contrast]:
    labels, draws = effects.conditions, posterior.flat
    pairs = list(combinations(range(len(labels)), 2))
    if len(labels) > _ALL_PAIRS:
        pairs = pairs[: len(labels) - 1]
    contrasts = []
    for term in effects.with_role("condition") + effects.with_role("slope"):
        choices: dict[str, tuple[tuple[str, str] | None, dict[int, int]]] = {}
        if term.role == "slope":
            choices[f"{term.parameter}:{term.covariate}"] = None, {0: 1}
        else:
            for base, other in pairs:
                suffix = f":{labels[other]}-{labels[base]}" if len(pairs) > 1 else ""
                choices[term.parameter + suffix] = (
                    (labels[base], labels[other]),
                    {base: -1, other: 1},
                )
        for name, (between, signs) in choices.items():
            weights = np.zeros(draws.shape[1])
            weights[term.indexes[list(signs)]] = list(signs.values())
            prior_sd = term.sd * math.sqrt(len(signs))
            contrasts.append(
                Contrast(
                    name, term.parameter, between, term.covariate,
                    draws @ weights, prior_sd, weights, evidence,
                )
            )  # fmt: skip
    return contrasts

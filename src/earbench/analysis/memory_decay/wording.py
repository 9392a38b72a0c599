"""A fit in plain words, and its tables as they are printed."""

import math
from typing import TYPE_CHECKING

import pandas as pd

from earbench.analysis.memory_decay.contrasts import Contrast, written_factor
from earbench.models.memory_decay import MEANINGS, PARAMETERS

if TYPE_CHECKING:
    from earbench.analysis.memory_decay.result import MemoryFit

_NOTABLE_SHIFT = 1.0
_FEW_TRIALS = 3000  # A seventh of the paper's study. Below it, the priors move most contrasts.


def summary(fit: "MemoryFit") -> list[str]:
    listeners, trials = len(fit.effects.listeners), len(fit.trials.second)
    opening = (
        f"The memory-decay model was fitted to {trials:,} trial{'s' * (trials > 1)} of "
        f"{listeners} listener{'s' * (listeners > 1)}."
    )
    paragraphs = [" ".join([opening, *fit.trials.notes])]
    if not fit.converged:
        return [*paragraphs, "The sampler did not converge, so nothing can be concluded."]
    tested = sorted(fit.hypotheses.values(), key=lambda each: -each.log_bayes_factor)
    paragraphs += [_conclusion(each, fit) for each in tested]
    for each in tested:
        if abs(shift := fit.prior_shifts[each.name]) > _NOTABLE_SHIFT:
            paragraphs.append(
                f"The priors pull on {each.name}: twice their weight would move it "
                f"{'up' if shift > 0 else 'down'} by about {abs(shift):.1f} posterior SDs."
            )
    if tested and trials < _FEW_TRIALS:
        paragraphs.append(
            "With so few trials the priors may decide these results. "
            "The report's section on priors shows how far they do."
        )
    return paragraphs


def _conclusion(contrast: Contrast, fit: "MemoryFit") -> str:
    """One sentence on what a contrast shows, and how strongly."""
    subject = f"{MEANINGS[contrast.parameter]} ({contrast.parameter})"
    factor = f"Bayes factor {written_factor(contrast.log_bayes_factor)}"
    if contrast.between:
        base, other = contrast.between
        question = f"differs between {base} and {other}"
        nothing = f"is the same in {base} and {other}"
        change = f"in {other} than in {base}"
    else:
        question = f"depends on {contrast.covariate}"
        nothing = f"does not depend on {contrast.covariate}"
        change = fit.trials.steps[contrast.parameter, contrast.covariate]
    if contrast.grade == "anecdotal":
        return f"The data leave open whether the {subject} {question} ({factor})."
    evidence = f"{contrast.grade} evidence, {factor}"
    if contrast.log_bayes_factor < 0:
        return f"The {subject} {nothing} ({evidence})."
    size, direction = abs(contrast.mean), "higher" if contrast.mean > 0 else "lower"
    if contrast.parameter == "b":
        amount = f"{size:.2g} {fit.experiment.unit}".strip()
        return f"The {subject} is {amount} {direction} {change} ({evidence})."
    odds = " in its odds" if contrast.parameter in "al" else ""
    amount = f"by a factor of {math.exp(size):.3g}{odds}"
    return f"The {subject} is {direction} {change}, {amount} ({evidence})."


def tables(fit: "MemoryFit") -> dict[str, pd.DataFrame]:
    shown = {"Each listener's parameters": _listeners(fit)}
    tested = fit.hypotheses.values()
    if contrasts := [each for each in tested if each.between]:
        title = "Contrasts on the latent scale"
        if len(fit.effects.conditions) == 2:
            title += ": {1} − {0}".format(*fit.effects.conditions)
        shown[title] = _tested(contrasts)
    if slopes := [each for each in tested if not each.between]:
        shown["Slopes on the latent scale"] = _tested(slopes)
    if len(spreads := fit.spreads):
        kinds = {"listener": "listeners", "interaction": "contrasts between listeners"}
        shown["Learned spreads on the latent scale"] = pd.DataFrame(
            {
                "parameter": spreads.parameter,
                "SD of": spreads.of.map(kinds),
                "mean": spreads["mean"],
                "95% HDI": list(map(_interval, spreads.hdi_low, spreads.hdi_high)),
            }
        )
    worst = fit.diagnostics
    diagnostics = {
        "R-hat": f"{math.floor(worst.rhat * 1e4) / 1e4:.4f}",
        "bulk ESS": f"{worst.ess_bulk:,.0f}",
        "tail ESS": f"{worst.ess_tail:,.0f}",
        "BFMI": f"{worst.bfmi:.2f}",
        "divergences": worst.divergences,
        "draws": worst.draws,
        "modes": worst.modes,
    }
    return shown | {"Diagnostics, worst over all parameters": pd.DataFrame([diagnostics])}


def _listeners(fit: "MemoryFit") -> pd.DataFrame:
    means = fit.group_means.reset_index().assign(listener="Group mean")
    return pd.concat([fit.listeners, means])[["listener", "condition", *PARAMETERS]]


def _tested(contrasts: list[Contrast]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "": each.name,
            "mean": each.mean,
            "95% HDI": _interval(*each.hdi),
            "Bayes factor": f"{written_factor(each.log_bayes_factor)} "
            f"±{max(math.expm1(each.bayes_factor_error), 0.01):.0%}",
            "skew-normal": written_factor(each.log_bayes_factor_paper),
            "evidence": each.evidence,
        }
        for each in contrasts
    )


def _interval(low: float, high: float) -> str:
    return f"{low:.3g} to {high:.3g}"

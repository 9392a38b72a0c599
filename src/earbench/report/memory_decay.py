"""The report's sections for the memory-decay model."""

import math
from collections.abc import Iterator
from dataclasses import asdict

import pandas as pd

from earbench.analysis.memory_decay import MemoryFit
from earbench.analysis.memory_decay.contrasts import Contrast
from earbench.analysis.memory_decay.result import SENSITIVE
from earbench.core.units import counted
from earbench.models.memory_decay import MEANINGS, PARAMETERS
from earbench.report import _memory_figures as figures
from earbench.report import style
from earbench.report.parts import Heading, Listing, Part, Plot
from earbench.report.wording import joined, number, typeset

_ROWS_OF_PANELS = 8
_MOST_ISIS = 16
_POOR_FIT = 0.01  # A predictive p-value.


def contents(fit: MemoryFit) -> Iterator[Part]:
    if fit.checks.p_value < _POOR_FIT:
        yield "The model does not capture everything in these data: see the checks."
    if fit.hypotheses:
        yield _weight_of_priors(fit)
        yield from _contrasts(fit)
    yield Heading("Responses")
    if fit.checks.cells.isi.nunique() > _MOST_ISIS:
        yield f"With over {_MOST_ISIS} ISIs, there are no figures by ISI. Round them to get those."
    else:
        yield from _psychometric(fit)
        yield Heading("Noise")
        yield from _noise(fit)
    yield Heading("Parameters")
    yield from _parameters(fit)
    yield Heading("Checks")
    yield from _sampler(fit)
    yield from _predictive(fit)
    if fit.hypotheses:
        yield Heading("Priors")
        yield from _priors(fit)


def _named(contrast: Contrast) -> str:
    return f"{contrast.parameter} ({figures.compared(contrast)})"


def _at_centre(fit: MemoryFit) -> str:
    return " Each covariate is at its centre." if fit.effects.model.covariates else ""


def _contrasts(fit: MemoryFit) -> Iterator[Part]:
    tested = list(fit.hypotheses.values())
    shown = pd.DataFrame(
        {
            "Parameter": f"{each.parameter}: {MEANINGS[each.parameter]}",
            "Contrast": figures.compared(each),
            "Mean": each.mean,
            "95% HDI": " to ".join(map(number, each.hdi)),
            "Bayes factor": f"{figures.factor(each.log_bayes_factor)} "
            f"± {max(math.expm1(each.bayes_factor_error), 0.01):.0%}",
            "Evidence": each.evidence,
            "Skew-normal": figures.factor(each.log_bayes_factor_paper),
        }
        for each in tested
    )
    caption = (
        " on the latent scale: log odds for a and l, natural logs for d and s. A Bayes factor "
        "above 1 favours an effect; ± is its Monte Carlo error. The last column is the Bayes "
        "factor as Mathias et al. (2020) found it, which fails where zero lies far from the draws."
    )
    if shown.Contrast.nunique() == 1:
        caption = f", {shown.pop('Contrast')[0]},{caption}"
    yield Listing("contrasts", f"Effects{caption}", shown, fit.contrasts.reset_index())
    for some in style.pages(tested, 11):
        caption = "Each effect's posterior, with its 95% highest-density interval and its prior."
        yield Plot("contrasts", caption, figures.posteriors(some, fit.experiment.unit))


def _psychometric(fit: MemoryFit) -> Iterator[Part]:
    cells = fit.checks.cells
    for condition in fit.effects.conditions:
        own = cells[cells.condition == condition]
        caption = (
            f"Responses where {fit.effects.model.by} is {condition}. Dots are observed "
            "proportions, curves are posterior means, and bands hold 95% of the proportions that "
            "the model predicts. Crosses lie outside their band."
        )
        if any(figures.is_pooled(panel) for _, panel in own.groupby(["listener", "isi"])):
            caption += " A panel with many values of Δ pools them, and has no band."
        if fit.effects.model.covariates:
            caption += " For the curves, each covariate is at its centre."
        for isis in style.pages(sorted(own.isi.unique()), _ROWS_OF_PANELS):
            most = figures.ACROSS * min(_ROWS_OF_PANELS // len(isis), 4)
            for listeners in style.pages(list(own.listener.unique()), most):
                figure = figures.psychometric(fit, condition, listeners, isis)
                yield Plot(f"responses {condition}", caption, figure)
    yield Listing("cells", "Observed and predicted proportions, with their bands.", None, cells)


def _noise(fit: MemoryFit) -> Iterator[Part]:
    caption = (
        "Posterior mean variances against ISI, on a logarithmic axis. Thin lines are listeners, "
        f"and thick lines their mean. SOA is the time from onset to onset.{_at_centre(fit)}"
    )
    for conditions in style.pages(fit.effects.conditions, len(style.COLOURS)):
        yield Plot("noise", caption, figures.noise(fit, conditions))
    yield Listing("noise", "Each listener's variances.", None, fit.noise)


def _parameters(fit: MemoryFit) -> Iterator[Part]:
    unit, conditions = fit.experiment.unit or "units", fit.effects.conditions
    units = {"b": f" ({unit})", "d": f" ({unit}²/s)", "s": f" ({unit})"}
    key = "; ".join(f"{name}: {MEANINGS[name]}{units.get(name, '')}" for name in PARAMETERS)
    caption = (
        f"Each listener's parameters, transformed from the posterior mean latents. {key}."
        f"{_at_centre(fit)} The CSV file has their 95% HDIs too."
    )
    means = fit.group_means.reset_index().assign(listener="Group mean")
    rows = pd.concat([fit.listeners, means], ignore_index=True)
    shown = rows[["listener", "condition", *PARAMETERS]]
    if len(conditions) == 2:  # Side by side, as in the paper.
        wide = fit.listeners.pivot(index="listener", columns="condition")
        wide = wide.reindex(list(fit.effects.listeners))
        columns = {
            f"{name} {condition}": [*wide[name, condition], fit.group_means[name][condition]]
            for name in PARAMETERS
            for condition in conditions
        }
        shown = pd.DataFrame({"listener": [*wide.index, "Group mean"], **columns})
    yield Listing("parameters", caption, shown.rename(columns={"listener": "Listener"}), rows)
    if len(spreads := fit.spreads):
        kinds = {"listener": "listeners", "interaction": "listeners' contrasts"}
        titles = ["Parameter", "SD of", "Mean", "95% HDI from", "to"]
        shown = spreads.assign(of=spreads.of.map(kinds)).set_axis(titles, axis="columns")
        yield Listing("spreads", "Learned spreads, on the latent scale.", shown, spreads)


def _sampler(fit: MemoryFit) -> Iterator[Part]:
    title, shown = [*fit.tables().items()][-1]
    caption = (
        f"{title}. The sampler {'converged' if fit.converged else 'did not converge'}. R-hat "
        "should be below 1.01, ESS above 400 and BFMI above 0.3, with no divergences."
    )
    yield Listing("diagnostics", caption, shown, pd.DataFrame([asdict(fit.diagnostics)]))


def _p(value: float) -> str:
    return f"< {_POOR_FIT}" if value < _POOR_FIT else f"{value:.2f}"


def _predictive(fit: MemoryFit) -> Iterator[Part]:
    checks, each = fit.checks, fit.checks.listeners
    verdict = (
        "The data stray further from the model than it predicts, so it misses something"
        if checks.p_value < _POOR_FIT
        else "The data stray no further from the model than it predicts"
    )
    text = (
        f"{verdict} (predictive p for the deviance: {_p(checks.p_value)}). Bayesian R² is "
        f"{checks.r_squared:.3f}, and {checks.coverage:.1%} of the "
        f"{counted(len(checks.cells), 'cell')} lie within their 95% predictive band."
    )
    if poor := list(each.listener[each.p_value < _POOR_FIT]):
        text += (
            f" The fit is poor (p < {_POOR_FIT}) for {joined(poor)}; chance alone does that to "
            f"at most about one listener in {1 / _POOR_FIT:.0f}."
        )
    yield text
    caption = (
        "Left: each cell's observed proportion against the fitted one. Right: their difference in "
        "percentage points, pooled over listeners and ISIs, with 95% binomial intervals."
    )
    yield Plot("predictive checks", caption, figures.predictions(fit))
    shown = pd.DataFrame(
        {
            "Listener": each.listener,
            "Cells": each.cells,
            "Within their band": each.coverage.map("{:.1%}".format),
            "Predictive p": each.p_value.map(_p),
        }
    )
    caption = "Predictive checks for each listener. A p near 0 means a poor fit."
    yield Listing("predictive checks", caption, shown, each)


def _weight_of_priors(fit: MemoryFit) -> str:
    rows, sentences = fit.sensitivity, []
    for diagnosis, sentence in {
        "the data decide": "The priors hardly affect the estimate for {}.",
        "both matter": "Other priors would move the estimate for {}.",
        "the priors decide": "For {}, the data say little, and the priors decide.",
    }.items():
        if found := list(rows.index[rows.diagnosis == diagnosis]):
            names = (n if n in PARAMETERS else _named(fit.hypotheses[n]) for n in found)
            sentences.append(sentence.format(joined(names)))
    return " ".join([*sentences, "Each Bayes factor depends on the width of its effect's prior."])


def _priors(fit: MemoryFit) -> Iterator[Part]:
    rows = fit.sensitivity
    names = pd.Series({name: _named(each) for name, each in fit.hypotheses.items()})
    shown = pd.DataFrame(
        {
            "Effect": names,
            "Prior": rows.prior.map("{:.3f}".format),
            "Likelihood": rows.likelihood.map("{:.3f}".format),
            "Shift of the mean": [typeset(f"{shift:+.2f} SD") for shift in rows["shift"]],
            "Diagnosis": rows.diagnosis,
        }
    )
    caption = (
        "Sensitivity to power-scaling the priors and the likelihood (Kallioinen et al., 2024). "
        f"Values from {SENSITIVE} count as sensitive. The shift is for priors of twice the weight."
    )
    yield Listing("prior sensitivity", caption, shown, rows.reset_index())
    priors = pd.DataFrame(
        {
            "Parameter": term.parameter,
            "Effect": term.covariate or term.role.replace("interaction", "listener by condition"),
            "Mean": float(term.mean),
            "SD": f"learned: half-normal({term.sd:.3g})" if term.learned else number(term.sd),
        }
        for term in fit.effects.terms
    )
    yield Listing("priors", "The normal priors, on the latent scale.", priors)


def methods(fit: MemoryFit) -> list[str]:
    model, worst = fit.effects.model, fit.diagnostics
    sentences = [
        "We fitted the model of Mathias, Varghese, Micheyl and Shinn-Cunningham (2020) to "
        f"{counted(len(fit.trials.second), 'trial')}: p(second) = l·a + (1 − l)·Φ((Δ − b) / "
        "√(2s² + d·SOA)).",
        "Here a is the chance of answering “second” on a lapse, b the bias, d the decay rate, l "
        "the lapse rate, s the sensory noise, and SOA the time from onset to onset.",
        "Each parameter was a function (logistic for a and l, identity for b, exponential for d "
        f"and s) of a latent variable, the sum of an effect of {model.by} and one of the listener.",
    ]
    if interacting := [term.parameter for term in fit.effects.with_role("interaction")]:
        sentences.append(f"For {joined(interacting)}, listener-by-condition effects were added.")
    if slopes := [f"{t.covariate} on {t.parameter}" for t in fit.effects.with_role("slope")]:
        sentences.append(f"There were also slopes of {joined(slopes)}.")
    by_prior: dict[str, list[str]] = {}
    for term in fit.effects.terms:
        sd = (
            f"a learned SD (half-normal, scale {term.sd:.3g})"
            if term.learned
            else f"SD {term.sd:.3g}"
        )
        what = f"the {term.covariate or term.role} effect on {term.parameter}"
        by_prior.setdefault(f"mean {number(term.mean)} and {sd}", []).append(what)
    usual, *others = sorted(by_prior, key=lambda prior: -len(by_prior[prior]))
    exceptions = "; ".join(f"{joined(by_prior[prior], 99)}: {prior}" for prior in others)
    sentences += [
        f"Effects had normal priors with {usual}{f' (except {exceptions})' * bool(others)}.",
        f"We took {worst.draws:,} posterior draws by Hamiltonian Monte Carlo (largest R-hat "
        f"{math.floor(worst.rhat * 1e4) / 1e4:.4f}, "
        f"least ESS {min(worst.ess_bulk, worst.ess_tail):,.0f}, "
        f"{counted(worst.divergences, 'divergence')}).",
    ]
    if fit.hypotheses:
        sentences.append(
            "Bayes factors are Savage–Dickey ratios, or came from bridge sampling where zero lay "
            "far from the draws. They are graded as in Lee and Wagenmakers (2014)."
        )
    return sentences

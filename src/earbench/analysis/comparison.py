"""Comparing models by how well they predict each trial when it is left out (PSIS-LOO)."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from earbench.analysis.memory_decay import MemoryFit
from earbench.analysis.result import Fit
from earbench.core.errors import EarbenchError

_UNRELIABLE_K = 0.7


def compare(fits: Mapping[str, Fit]) -> pd.DataFrame:
    """Rank named fits of the same trials, the best first.

    `elpd` is the expected log predictive density. `difference` is its distance from the best, with
    the standard error `difference_se`. `unreliable` counts trials whose Pareto k exceeds 0.7.

    >>> import earbench
    >>> compare({"paper": earbench.fit("perceptual-anchors", simulated=True)}).elpd
    """
    models = {name: fit for name, fit in fits.items() if isinstance(fit, MemoryFit)}
    if not models or len(models) < len(fits):
        raise EarbenchError("only memory-decay models can be compared", remedy="Name those alone.")
    first, *others = (fit.trials for fit in models.values())
    for other in others:
        ours, theirs = (trials.cells.delta[trials.cell_of] for trials in (first, other))
        if not (np.array_equal(first.second, other.second) and np.array_equal(ours, theirs)):
            raise EarbenchError(
                "the models were fitted to different trials",
                remedy="Fit each to the same table, with its rows in the same order.",
            )
    ranked = sorted(models.items(), key=lambda item: -item[1].loo.elpd.sum())
    best = ranked[0][1].loo.elpd
    rows = [
        {
            "model": name,
            "elpd": fit.loo.elpd.sum(),
            "se": np.sqrt(len(best) * fit.loo.elpd.var()),
            "difference": (fit.loo.elpd - best).sum(),
            "difference_se": np.sqrt(len(best) * (fit.loo.elpd - best).var()),
            "effective_parameters": fit.loo.effective_parameters,
            "unreliable": np.sum(fit.loo.pareto_k > _UNRELIABLE_K),
            "converged": fit.converged,
        }
        for name, fit in ranked
    ]
    return pd.DataFrame(rows).set_index("model")


def verdicts(ranking: pd.DataFrame) -> list[str]:
    """What a table from `compare` means, in sentences."""
    best, sentences = ranking.index[0], []
    for name, row in ranking.iloc[1:].iterrows():
        gap = f"{-row.difference:.1f} ± {row.difference_se:.1f}"
        # Below 4, the standard error itself is unreliable.
        if -row.difference > max(4, 2 * row.difference_se):
            sentences.append(f"{best} predicts better than {name}, by {gap}.")
        else:
            sentences.append(f"The data do not tell {best} and {name} apart ({gap}).")
    for name, count in ranking.unreliable[ranking.unreliable > 0].items():
        sentences.append(f"For {name}, the estimate is unreliable on {count} trial(s).")
    return sentences

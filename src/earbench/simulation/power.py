"""How many listeners a study needs: simulate it many times, and fit each."""

import math
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from earbench.analysis.memory_decay import fit
from earbench.analysis.memory_decay.contrasts import Contrast
from earbench.analysis.trials import trial_table
from earbench.core.errors import EarbenchError
from earbench.design import Experiment, load_experiment
from earbench.design.document import Document
from earbench.design.experiment import build_experiment
from earbench.models.memory_decay import INVERSE_LINKS, MemoryDecay
from earbench.sdt.estimates import proportion
from earbench.simulation.study import make_listener, simulated_logs
from earbench.store.tables import Table

MOST_LISTENERS = 200
MOST_FITS = 20_000
_MOST_WINDOWS_WORKERS = 61


@dataclass(frozen=True)
class Power:
    table: pd.DataFrame
    """A row for each `effect` and number of `listeners`.

    `simulated` is the effect's true size. `for_effect` and `for_none` are the shares of studies
    with a decisive Bayes factor each way; `_low` and `_high` columns hold their 95% intervals.
    Decisive evidence for an effect of the wrong sign counts under `wrong_sign` alone, and a fit
    that has not converged decides nothing. `hdi_width` is the median, between its quartiles.
    """
    studies: pd.DataFrame
    """Each simulated study's estimates."""


def power(
    experiment: Experiment | str | Path,
    listeners: Iterable[int],
    *,
    studies: int = 20,
    decisive: float = 10,
    seed: int = 0,
    executor: Executor | None = None,
    progress: Callable[[], object] | None = None,
) -> Power:
    """Simulate and fit `studies` studies for each number of listeners.

    The result does not depend on the `executor`. Without one, all cores are used, so a script must
    call this under `if __name__ == "__main__":`. `progress` is called after each fit.

    >>> from concurrent.futures import ThreadPoolExecutor
    >>> with ThreadPoolExecutor(1) as one:
    ...     table = power("perceptual-anchors", [2], studies=1, executor=one).table
    >>> list(table.effect)
    ['a', 'b', 'd', 'l', 's']
    """
    if not isinstance(experiment, Experiment):
        experiment = load_experiment(experiment)
    sizes = sorted(
        set(listeners), reverse=True
    )  # The longest fits first, so that none is left over.
    _check(experiment, sizes, studies, decisive)
    rows = []
    with nullcontext(executor) if executor else local_pool() as pool:
        futures = [
            pool.submit(_fit_study, experiment.name, experiment.document, size, study, seed)
            for size in sizes
            for study in range(1, studies + 1)
        ]
        try:
            for future in as_completed(futures):
                rows += future.result()
                if progress:
                    progress()
        finally:
            for future in futures:
                future.cancel()
    each = pd.DataFrame(rows).sort_values(["listeners", "study"], kind="stable", ignore_index=True)
    return Power(
        summarise(each, decisive).assign(origin="simulated"), each.assign(origin="simulated")
    )


def summarise(studies: pd.DataFrame, decisive: float) -> pd.DataFrame:
    evidence = studies.log10_bayes_factor.where(studies.converged) / math.log10(decisive)
    wrong_sign = studies["mean"] * studies.simulated < 0
    groups = studies.assign(
        for_effect=(evidence >= 1) & ~wrong_sign,
        for_none=evidence <= -1,
        wrong_sign=(evidence >= 1) & wrong_sign,
        hdi_width=(studies.hdi_high - studies.hdi_low).where(studies.converged),
    ).groupby(["effect", "listeners"])
    table = groups.agg(
        simulated=("simulated", "first"), studies=("study", "size"), converged=("converged", "sum")
    ).assign(decisive=decisive)
    for name in ("for_effect", "for_none"):
        counts, total = groups[name].sum().to_numpy(float), table.studies.to_numpy(float)
        table[name] = counts / total
        _, table[f"{name}_low"], table[f"{name}_high"] = proportion(counts, total)
    table["wrong_sign"] = groups.wrong_sign.mean()
    for suffix, share in {"": 0.5, "_low": 0.25, "_high": 0.75}.items():
        table[f"hdi_width{suffix}"] = groups.hdi_width.quantile(share)
    return table.reset_index()


@contextmanager
def local_pool(workers: int | None = None) -> Iterator[Executor]:
    """A process for each core. They are spawned on every system, as Windows and macOS must."""
    os.environ.setdefault(
        "OPENBLAS_NUM_THREADS", "1"
    )  # Or each would start a thread on every core.
    if workers and os.name == "nt":
        workers = min(workers, _MOST_WINDOWS_WORKERS)
    try:
        with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _serve) as pool:
            yield pool
    except BrokenProcessPool:
        raise EarbenchError(
            "a worker process was stopped",
            remedy="If memory ran out, use fewer --workers. In a script, call `power` under "
            '`if __name__ == "__main__":`.',
        ) from None


def _serve() -> None:
    """A worker ends quietly on Ctrl+C, and never outlives its parent."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    parent = multiprocessing.parent_process()
    assert parent

    def follow() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=follow, daemon=True).start()


def _check(experiment: Experiment, sizes: list[int], studies: int, decisive: float) -> None:
    model = experiment.model
    if not isinstance(model, MemoryDecay):
        cause = f"power is the chance of a decisive Bayes factor, and {model.kind} gives none."
        remedy = "To see the precision of its estimates, use `simulate` and then `fit --simulated`."
        raise experiment.document.error(("model",), f"{cause} {remedy}")
    if len(experiment.factors[model.by].values) < 2:
        cause = f"{model.by} has one level, so there is no contrast to test. Add another."
        raise experiment.document.error(("factors", model.by), cause)
    if not sizes or not 1 <= sizes[-1] <= sizes[0] <= MOST_LISTENERS:
        cause = f"a study here has 1 to {MOST_LISTENERS} listeners"
        raise EarbenchError(cause, remedy="Ask for numbers in that range.")
    if not 1 <= studies * len(sizes) <= MOST_FITS:
        cause = f"studies times sizes must be from 1 to {MOST_FITS:,}"
        raise EarbenchError(cause, remedy="Change the number of studies.")
    if not 1 < decisive < math.inf:
        raise EarbenchError("a decisive Bayes factor is above 1", remedy="Give one such as 10.")
    simulated_logs(experiment, sizes[0], 0)  # Refuses bad settings before any worker starts.


def _fit_study(
    name: str, document: Document, listeners: int, study: int, seed: int
) -> list[dict[str, Any]]:
    """A larger study starts with the same listeners as a smaller, which steadies the comparison."""
    experiment = build_experiment(name, document)
    own_seed = int(np.random.SeedSequence([seed, study]).generate_state(1)[0])
    trials = trial_table([experiment], simulated_logs(experiment, listeners, own_seed))
    result = fit(Table.from_frame(trials), experiment, seed=own_seed)
    return [
        {
            "listeners": listeners,
            "study": study,
            "effect": effect,
            "simulated": _true_size(experiment, contrast),
            "mean": contrast.mean,
            "hdi_low": contrast.hdi[0],
            "hdi_high": contrast.hdi[1],
            "log10_bayes_factor": contrast.log_bayes_factor / math.log(10),
            "converged": result.converged,
        }
        for effect, contrast in result.hypotheses.items()
    ]


def _true_size(experiment: Experiment, contrast: Contrast) -> float:
    """Simulated listeners all share each contrast, and have no slopes."""
    if contrast.between is None:
        return 0.0
    assert isinstance(experiment.model, MemoryDecay)
    factor, truth = experiment.factors[experiment.model.by], make_listener(experiment, 0, 1).truth
    levels = (str(factor.values[factor.labels.index(label)]) for label in contrast.between)
    name = contrast.parameter
    base, other = (float(INVERSE_LINKS[name](truth[level][name])) for level in levels)
    return other - base

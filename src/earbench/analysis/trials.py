"""The trial table, which derives from the logs."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from earbench.core.errors import EarbenchError
from earbench.design import Experiment, load_experiment
from earbench.design.frozen import find_study, frozen_versions, with_model_of
from earbench.store.columns import COLUMNS
from earbench.store.events import Answered
from earbench.store.log import Log
from earbench.store.study import Study

_WHOLE_NUMBERS = {"answer": "Int64", "correct": "Int64", "track": "Int64"}


@dataclass(frozen=True)
class StudyTrials:
    study: Study
    experiment: Experiment
    """The frozen protocol, with the model that the experiment file names now."""
    table: pd.DataFrame


def load_trials(
    experiment: Experiment | str | Path, *, simulated: bool = False, withdrawn: bool = False
) -> StudyTrials:
    """A study's trials for analysis. A study without any is refused."""
    if not isinstance(experiment, Experiment):
        experiment = load_experiment(experiment)
    study = Study(experiment.name, "simulated" if simulated else "real")
    versions = frozen_versions(study)
    table = trial_table(versions, kept_logs(study, withdrawn=withdrawn))
    if table.empty:
        raise EarbenchError(
            "the study has no answered trials",
            file=study.folder,
            remedy="Run a session first. Withdrawn listeners count with --include-withdrawn.",
        )
    latest = with_model_of(versions[-1], experiment)
    return StudyTrials(study, replace(latest, earlier=tuple(versions[:-1])), table)


def trials(
    experiment: Experiment | str | Path,
    *,
    simulated: bool = False,
    withdrawn: bool = False,
    practice: bool = False,
) -> pd.DataFrame:
    """One row per answered trial: the table that `earbench export` writes.

    >>> trials("perceptual-anchors", simulated=True).condition.unique().tolist()
    ['fixed', 'roved']
    """
    if isinstance(experiment, Experiment):
        study = Study(experiment.name, "simulated" if simulated else "real")
    else:
        study = find_study(experiment, simulated=simulated)
    logs = kept_logs(study, withdrawn=withdrawn)
    return trial_table(frozen_versions(study), logs, practice=practice)


def kept_logs(study: Study, *, withdrawn: bool) -> Iterable[Log]:
    return (log for log in study.logs() if withdrawn or not log.withdrawn)


def drawn_columns(versions: Sequence[Experiment]) -> dict[str, tuple[str, int]]:
    """Columns such as `frequency_2`, each with its varied or roved parameter and its interval."""
    columns = {
        f"{parameter}_{interval + 1}": (parameter, interval)
        for version in versions
        for condition in version.conditions
        for parameter in (condition.vary.parameter, *condition.roves)
        for interval in range(condition.paradigm.interval_count)
    }
    return {name: column for name, column in columns.items() if name not in versions[-1].factors}


def trial_table(
    versions: Sequence[Experiment], logs: Iterable[Log], *, practice: bool = False
) -> pd.DataFrame:
    """`versions` are the protocol's, oldest first. `practice` gives the practice trials instead."""
    own = list(COLUMNS)
    names = [*own[:3], *versions[-1].factors, *own[3:], *drawn_columns(versions)]
    frames = [
        frame[names]
        for log in logs
        if (frame := _listener_table(versions, log, practice)) is not None
    ]
    table = pd.concat(frames, ignore_index=True) if frames else pd.DataFrame(columns=names)
    return table.astype(_WHOLE_NUMBERS)


def _listener_table(
    versions: Sequence[Experiment], log: Log, practice: bool
) -> pd.DataFrame | None:
    answered = [event for event in log.all(Answered) if (event.event == "practice") == practice]
    if not answered:
        return None
    rows = list(map(vars, answered))
    logged = COLUMNS.keys() & Answered.model_fields.keys()
    columns = {name: [row[name] for row in rows] for name in logged}
    columns["time"] = [time.isoformat(timespec="milliseconds") for time in columns["time"]]
    columns["correct"] = [None if c is None else int(c) for c in columns["correct"]]
    try:
        columns["soa"] = [_soa(versions, event) for event in answered]
    except LookupError:
        raise EarbenchError(
            f"the log of {log.listener} has a condition that the frozen protocol lacks",
            remedy="Check that it belongs to this study, or restore it from a backup.",
        ) from None
    for factor in versions[-1].factors:
        columns[factor] = [event.levels[factor] for event in answered]
    for name, (parameter, index) in drawn_columns(versions).items():
        columns[name] = [
            event.intervals[index].get(parameter, math.nan)
            if index < len(event.intervals)
            else math.nan
            for event in answered
        ]
    return pd.DataFrame({"listener": log.listener, "origin": log.header.origin, **columns})


def _soa(versions: Sequence[Experiment], event: Answered) -> float:
    condition = versions[event.protocol - 1].condition(event.levels)
    if len(event.intervals) < 2:
        return math.nan
    if condition.timing_is_fixed:
        return condition.soa
    return condition.stimulus.with_values(event.intervals[0]).total_duration + condition.timing.isi

"""A study as a behavioural data set in the Brain Imaging Data Structure."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from earbench.analysis.dictionary import Entry, entries
from earbench.core.errors import EarbenchError
from earbench.core.version import __version__
from earbench.design import Experiment
from earbench.store.study import FrozenProtocol, Study
from earbench.store.tables import escape, write_csv

BIDS_VERSION = "1.10.0"

_LABEL = re.compile("[A-Za-z0-9]+")
# Names that mean something else in BIDS, or in these files. A factor of that name gets a prefix.
_RESERVED = ("onset", "duration", "trial_type", "response_time", "stim_file", "HED", "elapsed")
_ELAPSED = Entry("Time since the session's first response.", "s")
_README = """{title}

These behavioural data were written by earbench {version}.{mark}

Each listener has a folder, with one table for each session and one row for each answered trial.
task-{task}_beh.json explains the columns. code/protocol.json is the experiment file as it was
frozen when the study began, with any amendments. Voided trials and all dates are left out.
"""


def bids_files(
    study: Study, versions: Sequence[Experiment], trials: pd.DataFrame, *, practice: bool = False
) -> dict[str, bytes]:
    """Each file of the data set, by its path."""
    if trials.empty:
        cause = "there are no trials, and a BIDS data set cannot be empty"
        raise EarbenchError(cause, file=study.folder, remedy="Run a session first.")
    experiment, real = versions[-1], study.origin == "real"
    title = experiment.title if real else f"{study.origin.upper()}: {experiment.title}"
    task = (_letters(experiment.name) or "task") + "practice" * practice
    labels = subject_labels(trials.listener.unique())
    names = {name: f"factor_{name}" for name in _RESERVED if name in trials}
    names |= {"rt": "response_time", "time": "elapsed"}
    meanings = entries(versions) | {"time": _ELAPSED}
    columns = trials.columns.drop("listener")
    questions = dict.fromkeys(condition.paradigm.question for condition in experiment.conditions)
    mark = "" if real else f" They are {study.origin.upper()}, and not those of a real study."
    frozen = FrozenProtocol.load(study.protocol_path).versions
    files = {
        "README": _README.format(title=title, version=__version__, mark=mark, task=task).encode(),
        "dataset_description.json": _json(
            Name=title,
            BIDSVersion=BIDS_VERSION,
            DatasetType="raw",
            GeneratedBy=[{"Name": "earbench", "Version": __version__}],
        ),
        "participants.tsv": _tsv(
            pd.DataFrame(
                {"participant_id": f"sub-{label}", "listener": listener, "origin": study.origin}
                for listener, label in labels.items()
            )
        ),
        "participants.json": _json(**{n: _described(meanings[n]) for n in ("listener", "origin")}),
        f"task-{task}_beh.json": _json(
            **{str(escape(names.get(name, name))): _described(meanings[name]) for name in columns}
            | {"TaskName": task, "TaskDescription": title, "Instructions": " / ".join(questions)}
        ),
        "code/protocol.json": _json(
            versions=[each.model_dump(exclude={"time"}) for each in frozen]
        ),
    }
    for (listener, visit), rows in trials.groupby(["listener", "visit"], sort=False):
        # A data set is for sharing, and the date of a visit can tell who a listener is.
        times = pd.to_datetime(rows["time"], utc=True, format="ISO8601")
        table = rows[columns].assign(time=(times - times.iloc[0]).dt.total_seconds())
        subject, session = f"sub-{labels[str(listener)]}", f"ses-{visit:02d}"
        path = f"{subject}/{session}/beh/{subject}_{session}_task-{task}_beh.tsv"
        files[path] = _tsv(table.rename(columns=names))
    return files


def subject_labels(listeners: Iterable[str]) -> dict[str, str]:
    """An ID of letters and digits is its own label. Any other gets a mark that only it has."""
    labels = dict.fromkeys(listeners, "")
    taken = set()
    for listener in sorted(labels, key=lambda name: (not _LABEL.fullmatch(name), name)):
        label = listener.removeprefix("sub-")
        mark = f"x{hashlib.sha256(listener.encode()).hexdigest()[:6]}"
        if not _LABEL.fullmatch(label):
            label = _letters(listener)[:24] + mark
        while label.casefold() in taken:  # Windows and macOS ignore letter case in a folder's name.
            label += mark
        taken.add(label.casefold())
        labels[listener] = label
    return labels


def _letters(text: str) -> str:
    return "".join(_LABEL.findall(unicodedata.normalize("NFKD", text)))


def _described(entry: Entry) -> dict[str, Any]:
    description = entry.description.replace("Empty", "n/a")
    levels = {escape(level): meaning for level, meaning in entry.levels.items()}
    fields = {"Description": description, "Units": entry.unit, "Levels": levels}
    return {name: value for name, value in fields.items() if value}


def _json(**fields: Any) -> bytes:
    return (json.dumps(fields, indent=2, ensure_ascii=False) + "\n").encode()


def _tsv(table: pd.DataFrame) -> bytes:
    return write_csv(table, separator="\t", missing="n/a").encode()

"""A study's protocol as it was frozen, and how an experiment file differs from it."""

from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from earbench.core.errors import EarbenchError, printable
from earbench.core.files import write_whole
from earbench.core.settings import plain_key
from earbench.core.units import parse_number, parse_quantity
from earbench.design.document import Document
from earbench.design.experiment import Experiment, build_experiment
from earbench.design.folders import find_file
from earbench.store.study import FrozenProtocol, ProtocolVersion, Study

_FREE_SECTIONS = ("title", "model", "simulate")  # They change nothing that a listener meets.


def find_study(name: str | Path, *, simulated: bool = False) -> Study:
    """The study of an experiment. It opens even if the experiment's file has gone."""
    study = Study(str(name), "simulated" if simulated else "real")
    try:
        return replace(study, name=find_file(name, "experiments").stem)
    except EarbenchError:
        if study.protocol_path.exists():
            return study
        raise


def frozen_versions(study: Study) -> list[Experiment]:
    """The protocol as first frozen, and after each amendment."""
    frozen = study.protocol()
    if frozen is None or not frozen.versions:
        if study.origin == "simulated":
            remedy = f"Make one with `earbench simulate {study.name} --listeners 10`."
        elif replace(study, origin="simulated").protocol_path.exists():
            remedy = "Add --simulated to read the simulated one."
        else:
            remedy = "Check the current folder, or start one with `earbench run`."
        raise EarbenchError(f"there is no {study.origin} study", file=study.folder, remedy=remedy)
    return [
        build_experiment(
            study.name, Document(study.protocol_path, version.source), study.stimuli(number)
        )
        for number, version in enumerate(frozen.versions, 1)
    ]


def with_model_of(frozen: Experiment, current: Experiment) -> Experiment:
    """The frozen protocol, analysed as the experiment file now says."""
    tree = {k: v for k, v in frozen.document.tree.items() if plain_key(k) not in _FREE_SECTIONS}
    tree |= {k: v for k, v in current.document.tree.items() if plain_key(k) in _FREE_SECTIONS}
    return build_experiment(frozen.name, replace(current.document, tree=tree), frozen.stimuli)


def check_unchanged(study: Study, experiment: Experiment) -> list[Experiment]:
    """The protocol's versions, ending in `experiment`, which must be the one that is frozen."""
    if (frozen := study.protocol()) is None:
        return [experiment]
    versions = frozen_versions(study)
    if changes := _changes(frozen.versions[-1], versions[-1], experiment):
        raise EarbenchError(
            f"the protocol differs from the one frozen in {study.folder}:\n"
            + "".join(f"  {change}\n" for change in changes),
            file=experiment.document.file,
            remedy="Undo the change, or give the file a new name to start a new study, or record "
            f'it with `earbench amend {study.name} --reason "..."`.',
        )
    return [*versions[:-1], experiment]


def freeze(study: Study, experiment: Experiment) -> list[Experiment]:
    """Freeze the protocol unless that has been done, and return its versions."""
    with study.lock:
        if study.protocol() is None:
            first = _keep(study, experiment, 1, "")
            FrozenProtocol(origin=study.origin, versions=[first]).save(study.protocol_path)
        return check_unchanged(study, experiment)


def amend(study: Study, experiment: Experiment, reason: str) -> tuple[int, list[str]]:
    """Record a deliberate change. Returns the new version's number, and what changed."""
    file = experiment.document.file
    if not (reason := printable(reason.strip())):
        raise EarbenchError("an amendment needs a reason", remedy="Give one with --reason.")
    frozen_versions(study)  # Refuses a study that has not begun, before the lock makes its folder.
    with study.lock:
        before, frozen = frozen_versions(study)[-1], FrozenProtocol.load(study.protocol_path)
        if not (changes := _changes(frozen.versions[-1], before, experiment)):
            raise EarbenchError("the protocol has not changed", file=file, remedy="Edit it first.")
        if _structure(before) != _structure(experiment):
            raise EarbenchError(
                "an amendment cannot change the seed, the factors' levels, the number of blocks, "
                "the kind of task or what Δ means, since earlier trials would no longer fit",
                file=file,
                remedy="Give the file a new name to start a new study.",
            )
        versions = [*frozen.versions, _keep(study, experiment, len(frozen.versions) + 1, reason)]
        frozen.model_copy(update={"versions": versions}).save(study.protocol_path)
    return len(versions), changes


def amendments(study: Study) -> list[tuple[ProtocolVersion, list[str]]]:
    """Each version after the first, with what it changed."""
    versions, stored = frozen_versions(study), FrozenProtocol.load(study.protocol_path).versions
    return [
        (new, _changes(old, before, after, new.files))
        for (old, new), (before, after) in zip(pairwise(stored), pairwise(versions), strict=True)
    ]


def _keep(study: Study, experiment: Experiment, number: int, reason: str) -> ProtocolVersion:
    """A version of the protocol. Its files are copied, so that the study opens on its own."""
    for path in experiment.files.values():
        if experiment.stimuli in path.parents and ".." not in path.parts:
            copy = study.stimuli(number) / path.relative_to(experiment.stimuli)
            write_whole(copy, path.read_bytes())
    source = experiment.document.tree
    return ProtocolVersion(source=source, files=experiment.file_hashes, reason=reason)


def _structure(experiment: Experiment) -> object:
    tasks = [
        (c.levels, c.paradigm.patterns(), c.vary.parameter, c.vary.scale, c.vary.sets)
        for c in experiment.conditions
    ]
    return experiment.seed, experiment.blocks_per_cell, tasks


def _meaning(experiment: Experiment) -> object:
    orders = [(name, factor.order) for name, factor in experiment.factors.items()]
    # As text, because a study's copy of a lab's own kind is another class than the original.
    conditions = [repr({**vars(replace(c)), "vary": None}) for c in experiment.conditions]
    return _structure(experiment), orders, conditions, experiment.sample_rate, experiment.hearing


def _changes(
    stored: ProtocolVersion,
    before: Experiment,
    after: Experiment,
    files: dict[str, str] | None = None,
) -> list[str]:
    """In the file's own words. Another spelling of the same value is no change."""
    changes = [
        f"{name}: its contents have changed"
        for name, digest in (files or after.file_hashes).items()
        if stored.files.get(name, digest) != digest
    ]
    if _meaning(before) == _meaning(after):
        return changes
    old, new = _flatten(before.document.tree, ""), _flatten(after.document.tree, "")
    changes += [
        f"{key}: {_shown(old.get(key))} → {_shown(new.get(key))}"
        for key in old | new
        if _value(old.get(key)) != _value(new.get(key)) and key.split(".")[0] not in _FREE_SECTIONS
    ]
    return changes or ["factors: the order of the factors or of their levels has changed"]


def _flatten(tree: Any, path: str) -> dict[str, Any]:
    if isinstance(tree, dict) and tree:
        branches = (_flatten(value, f"{path}.{plain_key(key)}") for key, value in tree.items())
        return {key: leaf for branch in branches for key, leaf in branch.items()}
    return {path.lstrip("."): tree}


def _shown(leaf: Any) -> str:
    if isinstance(leaf, list):
        return f"[{', '.join(map(_shown, leaf))}]"
    return "not set" if leaf is None else str(leaf)


def _value(leaf: Any) -> object:
    if isinstance(leaf, list):
        return list(map(_value, leaf))
    for parse in (parse_quantity, parse_number):
        with suppress(ValueError):
            return parse(str(leaf))
    return leaf

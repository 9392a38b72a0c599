"""An experiment file, validated and expanded into its conditions."""

import hashlib
import math
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from earbench.core.draws import Draws
from earbench.core.settings import SettingError, Settings
from earbench.core.trial import Levels
from earbench.design.condition import Condition
from earbench.design.document import Document, Section, Tree, read_document, value_at
from earbench.design.factors import Factor, block_order
from earbench.design.folders import find_file
from earbench.design.rig import SampleRate
from earbench.design.rove import read_stimulus
from earbench.design.sections import Feedback, Hearing, Practice, Timing
from earbench.design.text import Text
from earbench.design.vary import Vary
from earbench.models.base import Model
from earbench.models.psychometric import Psychometric
from earbench.paradigms.base import Paradigm
from earbench.procedures.base import Procedure
from earbench.stimuli._folder import LAB_FOLDER, reading_from
from earbench.store.columns import COLUMNS

MOST_CONDITIONS = 500
MOST_BLOCKS = 5_000  # per listener
MOST_TRIALS = 100_000  # per listener
TYPICAL_RESPONSE_TIME = 0.7  # s
TYPICAL_BREAK = 30.0  # s


class _Study(Settings):
    """The file's top level. A factor may fill in the sections of `_Cell`, so they come later."""

    title: str = ""
    seed: Annotated[int, Field(ge=0)] = 0
    sample_rate: SampleRate | None = None
    factors: dict[str, Factor] = Field(default_factory=dict)
    blocks_per_cell: Annotated[int, Field(ge=1)] = 1
    hearing: Hearing | None = None
    model: Model = Field(default_factory=Psychometric)
    simulate: Tree = Field(default_factory=dict)
    stimulus: Any = None
    vary: Any = None
    paradigm: Any = None
    procedure: Any = None
    timing: Any = None
    feedback: Any = None
    text: Any = None
    practice: Any = None


class _Cell(_Study):
    factors: Any = None
    model: Any = None
    stimulus: Tree
    vary: Vary
    paradigm: Paradigm
    procedure: Procedure
    timing: Timing = Field(default_factory=Timing)
    feedback: Feedback = Field(default_factory=Feedback)
    text: Text = Field(default_factory=Text)
    practice: Practice | None = None


@dataclass(frozen=True)
class Experiment:
    name: str
    """The file's stem, which names the study's folder."""
    document: Document
    title: str
    seed: int
    sample_rate: int | None
    """The rate that a rig must have, if the protocol states one."""
    factors: dict[str, Factor]
    blocks_per_cell: int
    hearing: Hearing | None
    model: Model
    conditions: list[Condition]
    stimuli: Path
    """The folder that its sound files were read from."""
    earlier: tuple["Experiment", ...] = ()
    """When a study's logs are analysed, the protocol before each amendment, oldest first."""

    @property
    def unit(self) -> str:
        """The unit of Δ, which is empty for a plain number."""
        return self.conditions[0].vary.unit

    @property
    def block_count(self) -> int:
        return len(self.conditions) * self.blocks_per_cell

    @property
    def expected_trials(self) -> int:
        return self.blocks_per_cell * sum(c.procedure.expected_trials for c in self.conditions)

    @cached_property
    def _by_levels(self) -> dict[frozenset[tuple[str, str | float]], Condition]:
        return {frozenset(condition.levels.items()): condition for condition in self.conditions}

    def condition(self, levels: Levels) -> Condition:
        return self._by_levels[frozenset(levels.items())]

    def labels(self, levels: Levels) -> dict[str, str]:
        """The levels as the file writes them, such as {"isi": "2 s"}."""
        return {
            name: factor.labels[factor.values.index(levels[name])]
            for name, factor in self.factors.items()
        }

    def describe(self, levels: Levels) -> str:
        return ", ".join(f"{name}: {label}" for name, label in self.labels(levels).items())

    def draws(self, listener: str) -> Draws:
        return Draws(self.seed, listener)

    def block_order(self, listener: str, slot: int) -> list[Levels]:
        return block_order(self.factors, self.blocks_per_cell, slot, self.draws(listener))

    def expected_seconds(self, levels: Levels, trials: int | None = None) -> float:
        """How long a block takes with its break, or else so many of its trials."""
        condition = self.condition(levels)
        each = condition.trial_duration + TYPICAL_RESPONSE_TIME + condition.timing.after_response
        if trials is None:
            return each * condition.procedure.expected_trials + TYPICAL_BREAK
        return each * trials

    def simulation_settings(self, section: type[Section]) -> Section:
        """The `simulate` section, whose keys depend on the model's kind."""
        at = ("simulate",)
        return self.document.validate(section, value_at(self.document.tree, at) or {}, at)

    @cached_property
    def files(self) -> dict[str, Path]:
        """The files that the sounds depend on, by their names in the lab's folder."""
        paths = {file for condition in self.conditions for file in condition.stimulus.files()}
        return {
            (
                LAB_FOLDER / path.relative_to(self.stimuli)
                if self.stimuli in path.parents
                else path
            ).as_posix(): path
            for path in sorted(paths)
        }

    @cached_property
    def file_hashes(self) -> dict[str, str]:
        return {
            name: hashlib.sha256(path.read_bytes()).hexdigest() for name, path in self.files.items()
        }


def load_experiment(name: str | Path) -> Experiment:
    """Read an experiment, given as a path, a name in `experiments/`, or a bundled name.

    >>> load_experiment("perceptual-anchors").expected_trials
    2160
    """
    file = find_file(name, "experiments")
    return build_experiment(file.stem, read_document(file))


def build_experiment(name: str, document: Document, stimuli: Path = LAB_FOLDER) -> Experiment:
    study = document.validate(_Study, document.tree)
    _check_factors(study, document)
    choices = product(*(range(len(factor.values)) for factor in study.factors.values()))
    with reading_from(stimuli):
        conditions = [_condition(study.factors, choice, document) for choice in choices]
    experiment = Experiment(
        name=name,
        document=document,
        title=study.title or name,
        seed=study.seed,
        sample_rate=study.sample_rate,
        factors=study.factors,
        blocks_per_cell=study.blocks_per_cell,
        hearing=study.hearing,
        model=study.model,
        conditions=conditions,
        stimuli=stimuli,
    )
    if experiment.expected_trials > MOST_TRIALS:
        cause = f"a listener would get over {MOST_TRIALS:,} trials. Ask for fewer."
        raise document.error(("procedure",), cause)
    if len({condition.vary.scale for condition in conditions}) > 1:
        raise document.error(("vary",), "Δ has different units in different conditions. Use one.")
    try:
        values = {name: factor.values for name, factor in study.factors.items()}
        study.model.check(values, experiment.unit, {c.paradigm.kind for c in conditions})
    except SettingError as error:
        raise document.error(("model", *error.keys), str(error)) from None
    return experiment


def _check_factors(study: _Study, document: Document) -> None:
    for name in study.factors:
        if name.casefold() in COLUMNS:
            cause = "the trial table has a column of this name already. Rename the factor."
            raise document.error(("factors", name), cause)
    cells = math.prod(len(factor.values) for factor in study.factors.values())
    if cells > MOST_CONDITIONS or cells * study.blocks_per_cell > MOST_BLOCKS:
        cause = f"the limits are {MOST_CONDITIONS} conditions and {MOST_BLOCKS:,} blocks."
        raise document.error(("factors",), f"{cause} Ask for fewer.")


def _condition(
    factors: dict[str, Factor], choice: tuple[int, ...], document: Document
) -> Condition:
    chosen = list(zip(factors.items(), choice, strict=True))
    changes = [
        (target, ("factors", name, *source))
        for (name, factor), index in chosen
        for target, source in factor.changes(index)
    ]
    # Whole sections first, so that one factor cannot undo a key that another has set.
    changes.sort(key=lambda change: len(change[0]))
    seen = set()
    for target, source in changes:
        if (key := ".".join(map(str, target)).casefold()) in seen:
            raise document.error(source, f"two factors set {key}. Let one of them do it.")
        seen.add(key)
    document = document.overridden(changes)
    cell = document.validate(_Cell, document.tree)
    stimulus, roves = read_stimulus(document)
    condition = Condition(
        levels={name: factor.values[index] for (name, factor), index in chosen},
        stimulus=stimulus,
        roves=roves,
        vary=cell.vary,
        paradigm=cell.paradigm,
        procedure=cell.procedure,
        timing=cell.timing,
        feedback=cell.feedback,
        text=cell.text,
        practice=cell.practice,
    )
    try:
        condition.check()
    except SettingError as error:
        raise document.error(error.keys, str(error)) from None
    return condition

"""A listener whose memory of the first sound grows noisier with time."""

import math
from typing import Annotated

import numpy as np
from pydantic import Field, RootModel

from earbench.core.errors import suggest
from earbench.core.settings import Settings
from earbench.core.trial import Trial
from earbench.core.units import Number
from earbench.design import Experiment
from earbench.design.condition import Condition
from earbench.models.memory_decay import INVERSE_LINKS, LINKS, PARAMETERS, MemoryDecay
from earbench.simulation.base import SimulatedListener

# SD of the listeners' latent parameters, about as in the authors' ten listeners.
_SPREAD = {"a": 0.5, "b": 0.02, "d": 0.5, "l": 0.6, "s": 0.4}


class _Typical(Settings):
    """The parameters of the median listener in one condition."""

    a: Annotated[Number, Field(gt=0, lt=1)] = 0.5
    b: Number = 0.0
    d: Annotated[Number, Field(gt=0)] = 0.01
    l: Annotated[Number, Field(gt=0, lt=1)] = 0.05  # noqa: E741
    s: Annotated[Number, Field(gt=0)] = 0.1


_ByLevel = RootModel[dict[str, _Typical]]


class _Listener(SimulatedListener):
    def __init__(
        self, truth: dict[str, dict[str, float]], by: str, rng: np.random.Generator
    ) -> None:
        super().__init__(truth, rng)
        self._by = by

    def choose(self, trial: Trial, condition: Condition) -> int:
        own = self.truth[str(trial.levels[self._by])]
        if self.rng.random() < own["l"]:
            return 2 if self.rng.random() < own["a"] else 1
        noise = math.sqrt(2 * own["s"] ** 2 + own["d"] * condition.soa)
        return 2 if self.rng.normal(trial.delta, noise) > own["b"] else 1


def make_listener(experiment: Experiment, rng: np.random.Generator) -> SimulatedListener:
    assert isinstance(experiment.model, MemoryDecay)
    factor = experiment.factors[experiment.model.by]
    stated = experiment.simulation_settings(_ByLevel).root
    for label in stated.keys() - set(factor.labels):
        cause = f"{experiment.model.by} has no such level. {suggest(label, factor.labels)}"
        raise experiment.document.error(("simulate", label), cause)
    offsets = {name: rng.normal(0, _SPREAD[name]) for name in PARAMETERS}
    truth = {
        str(value): {
            name: float(LINKS[name](INVERSE_LINKS[name](typical) + offsets[name]))
            for name, typical in stated.get(label, _Typical())
        }
        for label, value in zip(factor.labels, factor.values, strict=True)
    }
    return _Listener(truth, experiment.model.by, rng)

"""What a simulated listener is to the trial loop."""

from typing import Any

import numpy as np

from earbench.core.trial import Response, Trial
from earbench.design.condition import Condition
from earbench.session.loop import Listener


class SimulatedListener(Listener):
    """Each model kind's module here has `make_listener(experiment, rng)`, which returns one."""

    practises = False

    def __init__(self, truth: dict[str, Any], rng: np.random.Generator) -> None:
        self.truth = truth
        """The parameters behind the answers. The log keeps them."""
        self.rng = rng

    def choose(self, trial: Trial, condition: Condition) -> int:
        """The key to press, from 1."""
        raise NotImplementedError

    def respond(self, trial: Trial, condition: Condition) -> Response:
        return Response(self.choose(trial, condition), rt=0.25 + self.rng.lognormal(-0.9, 0.4))

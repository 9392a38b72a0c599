"""d′ for each listener, condition and Δ, with no assumption about how it grows with Δ."""

from collections.abc import Mapping, Sequence, Set
from typing import Literal

from earbench.core.errors import suggest
from earbench.core.settings import SettingError
from earbench.models.base import Model
from earbench.sdt.observers import NEEDS_STRATEGY, STRATEGIES

Strategy = Literal["independent", "differencing", "product", "optimal"]


class DPrime(Model):
    kind = "d-prime"

    strategy: Strategy | None = None

    def check(
        self, factors: Mapping[str, Sequence[str | float]], unit: str, paradigm_kinds: Set[str]
    ) -> None:
        for paradigm in sorted(paradigm_kinds):
            if paradigm not in STRATEGIES:
                raise SettingError(f"d′ is not defined for {paradigm}. Use another model.", "kind")
            try:
                strategy_in(paradigm, self.strategy)
            except ValueError as error:
                raise SettingError(str(error), "strategy") from None


def strategy_in(paradigm: str, named: str | None) -> str:
    """The strategy that applies: a task with one best rule needs none, and may share a study."""
    known = STRATEGIES[paradigm]
    if named is not None and named in known:
        return named
    if paradigm in NEEDS_STRATEGY:
        cause = f"has no {named} strategy" if named else "needs a strategy, since d′ depends on it"
        raise ValueError(f"{paradigm} {cause}. {suggest('', known)}")
    return known[0]

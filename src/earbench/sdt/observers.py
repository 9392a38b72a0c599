"""Which strategies each task has, and the checks on a choice of task and strategy."""

from dataclasses import dataclass
from typing import Self

from earbench.core.errors import EarbenchError, suggest

_BOTH = ("independent", "differencing")
STRATEGIES = {
    "yes-no": ("independent",),
    "two-interval": ("differencing", "independent"),
    "m-afc": ("differencing", "independent"),
    "same-different": _BOTH,
    "abx": _BOTH,
    "oddity": _BOTH,
    "4iax": (*_BOTH, "product", "optimal"),
    "4iax-modified": ("differencing", "independent", "product", "optimal"),
}
# The other tasks have one best rule whatever the rove, and it is the first that they list.
NEEDS_STRATEGY = frozenset({"same-different", "abx", "oddity", "4iax"})
# Tasks in which the listener knows the direction of the change, so that d′ has a sign.
SIGNED = frozenset({"yes-no", "two-interval", "m-afc"})
MAX_ALTERNATIVES = 1000


@dataclass(frozen=True)
class Observer:
    paradigm: str
    strategy: str
    alternatives: int

    @classmethod
    def named(
        cls,
        paradigm: str,
        strategy: str | None = None,
        m: int | None = None,
        *,
        intervals: int | None = None,
    ) -> Self:
        """A caller who knows the number of `intervals` need not work out `m` from it."""
        paradigm = _spelled(paradigm, tuple(STRATEGIES), "there is no paradigm")
        known = STRATEGIES[paradigm]
        if strategy is None and paradigm in NEEDS_STRATEGY:
            cause = f"in {paradigm}, the answer depends on the listener's strategy"
            raise EarbenchError(
                cause, remedy=f"Give --strategy (`strategy=` in Python): {', '.join(known)}."
            )
        strategy = _spelled(strategy or known[0], known, f"{paradigm} has no strategy")
        if paradigm == "m-afc" and m is None:
            m = intervals
        return cls(paradigm, strategy, _alternatives(paradigm, m))

    @property
    def chance(self) -> float:
        return 1 / self.alternatives

    @property
    def signed(self) -> bool:
        return self.paradigm in SIGNED

    @property
    def ignores_rove(self) -> bool:
        """Whether the rule gives the same answer when all the observations shift together."""
        if self.paradigm in ("two-interval", "m-afc", "4iax-modified"):
            return self.strategy != "product"
        return self.strategy == "differencing"


def _spelled(name: str, known: tuple[str, ...], cause: str) -> str:
    for word in known:
        if word.replace("-", "") == "".join(filter(str.isalnum, str(name).casefold())):
            return word
    raise EarbenchError(f"{cause} '{name}'", remedy=suggest(str(name), known))


def _alternatives(paradigm: str, m: int | None) -> int:
    if paradigm == "m-afc":
        if m is None or m not in range(2, MAX_ALTERNATIVES + 1):
            remedy = f"Give --m (`m=` in Python), a whole number from 2 to {MAX_ALTERNATIVES}."
            raise EarbenchError("m-afc needs its number of alternatives", remedy=remedy)
        return int(m)
    own = 3 if paradigm == "oddity" else 2
    if m not in (None, own):
        raise EarbenchError(f"{paradigm} has {own} alternatives, not {m}", remedy="Leave out `m`.")
    return own

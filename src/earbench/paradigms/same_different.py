"""Two sounds, each at the reference or Δ from it: did they differ?"""

from collections.abc import Sequence

from earbench.paradigms._spelling import FROM_REFERENCE, spelled
from earbench.paradigms.base import Paradigm, Pattern

_PATTERNS = spelled(FROM_REFERENCE, "AA BB", "AB BA")


class SameDifferent(Paradigm):
    kind = "same-different"

    question: str = "Were the two sounds the same?"
    answers: tuple[str, ...] = ("Same", "Different")

    def patterns(self) -> Sequence[Pattern]:
        return _PATTERNS

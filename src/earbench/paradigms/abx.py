"""Two sounds that lie Δ apart, and then one of them again: which?"""

from collections.abc import Sequence

from earbench.paradigms._spelling import FROM_REFERENCE, spelled
from earbench.paradigms.base import Paradigm, Pattern

_PATTERNS = spelled(FROM_REFERENCE, "ABA BAB", "ABB BAA")


class Abx(Paradigm):
    kind = "abx"

    question: str = "Which sound did the third one repeat?"
    answers: tuple[str, ...] = ("First", "Second")

    def patterns(self) -> Sequence[Pattern]:
        return _PATTERNS

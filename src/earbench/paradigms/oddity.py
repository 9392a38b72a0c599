"""Three sounds, of which one lies Δ above or below the other two: which?"""

from collections.abc import Sequence

from earbench.paradigms._spelling import FROM_REFERENCE, spelled
from earbench.paradigms.base import Paradigm, Pattern

_PATTERNS = spelled(FROM_REFERENCE, "BAA ABB", "ABA BAB", "AAB BBA")


class Oddity(Paradigm):
    kind = "oddity"

    question: str = "Which sound was the odd one out?"
    answers: tuple[str, ...] = ("First", "Second", "Third")

    def patterns(self) -> Sequence[Pattern]:
        return _PATTERNS

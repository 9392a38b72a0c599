"""One sound, at the reference or Δ from it: was it the target?"""

from collections.abc import Sequence

from earbench.paradigms._spelling import FROM_REFERENCE, spelled
from earbench.paradigms.base import Paradigm, Pattern

_PATTERNS = spelled(FROM_REFERENCE, "B", "A")


class YesNo(Paradigm):
    kind = "yes-no"

    question: str = "Did you hear the target?"
    answers: tuple[str, ...] = ("Yes", "No")

    def patterns(self) -> Sequence[Pattern]:
        return _PATTERNS

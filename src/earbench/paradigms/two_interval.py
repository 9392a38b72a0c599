"""The second sound lies a signed Δ from the first: which was higher?"""

from collections.abc import Sequence

from earbench.paradigms.base import Paradigm, Pattern

_PATTERNS = (Pattern("up", (0, 1), answer=2), Pattern("down", (0, -1), answer=1))


class TwoInterval(Paradigm):
    kind = "two-interval"
    signed = True

    question: str = "Which sound was higher?"
    answers: tuple[str, ...] = ("First", "Second")

    def patterns(self) -> Sequence[Pattern]:
        return _PATTERNS

"""4IAX: two pairs of sounds, of which one pair lies Δ apart (Micheyl and Messing, 2006)."""

from collections.abc import Sequence

from earbench.paradigms._spelling import AROUND_REFERENCE, spelled
from earbench.paradigms.base import Paradigm, Pattern

_STANDARD = spelled(AROUND_REFERENCE, "ABAA BAAA ABBB BABB", "AAAB AABA BBAB BBBA")
_MODIFIED = spelled(AROUND_REFERENCE, "ABCC BACC", "CCAB CCBA")


class DualPair(Paradigm):
    kind = "4iax"
    paired = True

    question: str = "In which pair did the two sounds differ?"
    answers: tuple[str, ...] = ("First pair", "Second pair")

    def patterns(self) -> Sequence[Pattern]:
        return _STANDARD


class ModifiedDualPair(DualPair):
    """The matching pair lies midway between the other two sounds, so only differences help."""

    kind = "4iax-modified"

    def patterns(self) -> Sequence[Pattern]:
        return _MODIFIED

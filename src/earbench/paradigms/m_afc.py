"""m sounds, of which one lies Δ from the reference: which?"""

from collections.abc import Sequence
from functools import cache
from typing import Annotated

from pydantic import Field

from earbench.paradigms._spelling import FROM_REFERENCE, spelled
from earbench.paradigms.base import Paradigm, Pattern


class ForcedChoice(Paradigm):
    kind = "m-afc"

    m: Annotated[int, Field(ge=2, le=9)]
    """The number of intervals. Each needs a digit key."""
    question: str = "Which interval held the target?"

    def patterns(self) -> Sequence[Pattern]:
        return _patterns(self.m)


@cache
def _patterns(m: int) -> Sequence[Pattern]:
    return spelled(
        FROM_REFERENCE, *("A" * place + "B" + "A" * (m - 1 - place) for place in range(m))
    )

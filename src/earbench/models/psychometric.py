"""A psychometric function for each listener and condition, and the threshold that it gives."""

from typing import Annotated

from pydantic import Field

from earbench.core.sigmoid import Curve, Scale
from earbench.core.units import Number
from earbench.models.base import Model


class Psychometric(Model):
    kind = "psychometric"

    curve: Curve = "normal"
    scale: Scale | None = None
    """The axis of the curve. Without it, the procedure's."""
    at: Annotated[Number, Field(gt=0, lt=1)] | None = None
    """The proportion correct at threshold. Without it, the one that the procedure aims at."""
    lapse: Annotated[Number, Field(ge=0, le=0.2)] | None = None
    """The error rate at the easiest Δ. Without it, the rate is estimated."""
    pool: bool = False
    """Whether the listeners of a condition come from one population."""

"""Signal detection theory for forced-choice tasks, with equal-variance Gaussian observations.

d′ is always the distance between the two sounds in units of the internal noise, before roving.
"""

from earbench.sdt.conversions import dprime, proportion_correct
from earbench.sdt.dual_pair import log_likelihood_ratio
from earbench.sdt.estimates import Detection, Estimate, from_correct, from_hits
from earbench.sdt.rules import decide

__all__ = [
    "Detection",
    "Estimate",
    "decide",
    "dprime",
    "from_correct",
    "from_hits",
    "log_likelihood_ratio",
    "proportion_correct",
]

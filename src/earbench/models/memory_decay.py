"""The model of Mathias, Varghese, Micheyl and Shinn-Cunningham (2020)."""

from earbench.models.base import Model


class MemoryDecay(Model):
    kind = "memory-decay"

    by: str

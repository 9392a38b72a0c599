"""The sounds that an experiment file can name, and what a lab needs to add its own."""

from earbench.core.units import Decibels, Degrees, Hertz, Number, Percent, Seconds
from earbench.stimuli.base import Stimulus

__all__ = ["Decibels", "Degrees", "Hertz", "Number", "Percent", "Seconds", "Stimulus"]

"""From an experiment file to a validated Experiment and its blocks."""

from earbench.design.experiment import Experiment, load_experiment

__all__ = ["Experiment", "load_experiment"]

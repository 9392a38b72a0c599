"""Psychoacoustic experiments, from the calibrated sample to the posterior."""

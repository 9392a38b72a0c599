"""Listeners with known parameters, run through the real trial loop."""

"""Trials in, results out."""

"""Bayesian computation for any smooth density. Nothing here knows about hearing."""

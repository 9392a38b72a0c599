"""Simulation-based calibration: in studies drawn from the priors, true values rank uniformly.

fit_calibration.py [LISTENERS]    # 3 by default, each with the protocol's 2,160 trials
"""

import sys

import numpy as np
from _fitting import figure
from memory_studies import calibration_ranks
from scipy.stats import kstest

import earbench

STUDIES = 200

listeners = int(sys.argv[1]) if len(sys.argv) > 1 else 3
results = [calibration_ranks(earbench.fit, listeners, 40, seed) for seed in range(STUDIES)]
ranks, converged = map(np.array, zip(*results, strict=True))
figure("Studies that converge (all are ranked)", converged.sum(), STUDIES, converged.all())

p_values = kstest(ranks, "uniform").pvalue
least = 0.05 / len(p_values)
named = {f"contrast {name}": p for name, p in zip("abdls", p_values, strict=False)}
named |= {"log likelihood": p_values[-1], f"worst of all {len(p_values)}": p_values.min()}
for name, p in named.items():
    figure(f"Kolmogorov-Smirnov p, {name}", f"{p:.3f}", f"over {least:.4f}", p > least)
covered = np.mean(np.abs(ranks - 0.5) < 0.475)
figure(
    "True values inside the central 95%", f"{covered:.1%}", "95 ± 1.5%", abs(covered - 0.95) < 0.015
)

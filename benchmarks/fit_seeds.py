"""The authors' data with 100 seeds: Table III each time. Then the harder set without Δ = 0."""

import numpy as np
import pandas as pd
from _fitting import authors_trials, figure
from memory_studies import TABLE_III

import earbench

SEEDS = 100

trials = pd.read_csv(authors_trials())
published = np.array(list(TABLE_III.values()))
fits = (earbench.fit("perceptual-anchors", trials, seed=seed) for seed in range(SEEDS))
converged, tables = zip(*((fit.converged, fit.contrasts) for fit in fits), strict=True)
found = np.array([table[["mean", "hdi_low", "hdi_high"]] for table in tables])
misses = np.abs(found - published[:, :3]) / published[:, 3:4]

main = np.sum((misses[..., 0].max(axis=1) < 1) & converged)
figure("Seeds that converge in the main mode", main, SEEDS, main == SEEDS)
worst = misses[..., 0].max()
figure("Worst mean, from Table III", f"{worst:.3f} SD", "0.1 SD", worst < 0.1)
worst = misses[..., 1:].max()
figure("Worst HDI end, from Table III", f"{worst:.3f} SD", "0.25 SD", worst < 0.25)
logs = np.log([table.bayes_factor for table in tables]) - np.log(published[:, 4])
errors = np.mean([table.bayes_factor_error for table in tables], axis=0)
for name, own, error in zip(TABLE_III, logs.T, errors, strict=True):
    worst, limit = np.abs(np.expm1(own)).max(), 1 if name == "d" else 0.15
    title = f"Worst Bayes factor of {name} (SD {own.std():.1%}, stated error {error:.1%})"
    figure(title, f"{worst:.1%} off", f"{limit:.0%}", worst < limit)

shares, converged = [], 0
for seed in range(SEEDS):
    fit = earbench.fit("perceptual-anchors", trials[trials.delta != 0], seed=seed)
    converged += fit.converged
    # In the second mode, listener L8 has almost no sensory noise and lapses more.
    shares.append(np.mean(fit.draws["s_condition[fixed]"] + fit.draws["s_listener[L8]"] < -3))
figure("Without Δ = 0: seeds that converge", converged, SEEDS, converged == SEEDS)
mass, target = np.mean(shares), "0.054 ± 0.008, from 300,000 draws of nutpie"
figure("Without Δ = 0: mass of the second mode", f"{mass:.3f}", target, abs(mass - 0.054) < 0.008)
figure("Without Δ = 0: its least and most", f"{min(shares):.3f}, {max(shares):.3f}")

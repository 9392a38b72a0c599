"""Posterior means on ten subsets of the authors' data, against converged runs of nutpie."""

import numpy as np
import pandas as pd
from _fitting import authors_trials, converged_peer_fit, figure, saved

import earbench

real = pd.read_csv(authors_trials())
SUBSETS = {
    "Listener L0": real[real.listener == "L0"],
    "Listener L9": real[real.listener == "L9"],
    "Listeners L0 to L2": real[real.listener < "L3"],
    "Listeners L5 to L9": real[real.listener >= "L5"],
    "A random tenth": real.sample(frac=0.1, random_state=0),
    "A random half": real.sample(frac=0.5, random_state=1),
    "Unfinished: from 100 to 1,900 trials a listener": pd.concat(
        own[: 100 + 200 * place] for place, (_, own) in enumerate(real.groupby("listener"))
    ),
    "Each listener in one condition": real[(real.listener < "L5") == (real.condition == "fixed")],
    "Without the ISI of 5 s": real[real.isi != 5],
    "Δ up to half a semitone": real[real.delta.abs() <= 0.5],
}

for name, trials in SUBSETS.items():
    with saved(trials) as file:
        peer = converged_peer_fit(file.name, "--draws", 6000)
    if peer is None:
        figure(name, "no reference", "nutpie converges", False)
        continue
    fit = earbench.fit("perceptual-anchors", trials)
    contrasts = pd.DataFrame(peer["contrasts"])
    ours = [*fit.posterior.flat.mean(axis=0), *(fit.hypotheses[each].mean for each in contrasts)]
    mean, sd = ([*peer["effects"][key], *contrasts.loc[key]] for key in ("mean", "sd"))
    worst = np.max(np.abs(np.subtract(ours, mean)) / sd)
    title = f"{name}, worst of {len(ours)}"
    figure(title, f"{worst:.3f} SD", "0.1 SD", fit.converged and worst < 0.1)

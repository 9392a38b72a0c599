"""How the whole `earbench fit` process grows with the study, and with the larger models."""

import tempfile
from statistics import median

import pandas as pd
from _fitting import authors_trials, earbench_fit, figure, saved
from memory_studies import typical_study, with_model

MODELS = {
    "Frequency and its square on b, d and s": (
        "covariates: [{column: f, centre: 1800, scale: 1200, degree: 2, affects: [b, d, s]}]"
    ),
    "Listener-by-condition effects on all five": "listener_by_condition: all",
    "The same, and learned listener SDs": (
        "listener_by_condition: all, priors: {a: {listener_sd: learned}, "
        "b: {listener_sd: learned}, d: {mean: -5, condition_sd: 2, listener_sd: learned}, "
        "l: {mean: -3, listener_sd: learned}, s: {mean: -2, listener_sd: learned}}"
    ),
}


def cost(name, trials, runs=3):
    with saved(trials) as file:
        fits = [earbench_fit(file.name, seed) for seed in range(runs)]
    seconds = median(fit["seconds"] for fit in fits)
    name += f" (of which sampling {median(fit['sampling_seconds'] for fit in fits):.2f} s)"
    figure(name, f"{seconds:.2f} s", "converged", all(fit["converged"] for fit in fits))
    return seconds


real = pd.read_csv(authors_trials())
cost("One real listener", real[real.listener == "L0"])
cost("A tenth of the real trials", real.sample(frac=0.1, random_state=0))
copies = pd.concat(real.assign(listener=real.listener + f"-{copy}") for copy in range(10))
for kind, (ten, hundred) in {
    "real": (real, copies),
    "simulated": [typical_study(count, 40, 0).iloc[:, 2:] for count in (10, 100)],
}.items():
    base = cost(f"10 {kind} listeners", ten)
    ratio = cost(f"100 {kind} listeners", hundred, runs=1) / base
    figure(f"100 {kind} listeners against 10", f"{ratio:.1f} times", "at most 15", ratio <= 15)

with tempfile.TemporaryDirectory() as folder:
    for name, settings in MODELS.items():
        fit = earbench_fit(authors_trials(), experiment=with_model(folder, settings))
        met = fit["converged"] and fit["seconds"] < 60 and bool(fit["slopes"] or fit["spreads"])
        figure(name, f"{fit['seconds']:.1f} s", "converged in 60 s", met)

"""Memory-decay studies with known parameters, from code that shares nothing with the fitter."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr

DELTAS = np.arange(-4, 5) / 4
# Latents of a, b, d, l and s in the fixed and the roved condition, and their SDs between listeners,
# about as in the study of Mathias et al. (2020).
TYPICAL = np.array([[0.7, 0.26], [0.0, 0.0], [-7.0, -4.0], [-3.1, -2.6], [-2.3, -2.95]])
SPREAD = np.array([0.7, 0.06, 0.8, 0.9, 0.35])
TABLE_III = {  # Mean, HDI and posterior SD of each contrast; its Bayes factor by bridge sampling.
    "a": (-0.451, -0.947, 0.0504, 0.255, 1.21),
    "b": (-0.00594, -0.0236, 0.0122, 0.0092, 0.0112),
    "d": (3.013, 2.53, 3.513, 0.257, 2.7e16),
    "l": (0.493, 0.196, 0.781, 0.150, 41),
    "s": (-0.662, -1.15, -0.209, 0.242, 285),
}


def design(listeners, repeats, conditions=("fixed", "roved")):
    """One row per trial. `who` and `which` number its listener and its condition."""
    levels = [range(listeners), range(len(conditions)), [2.0, 5.0, 10.0], DELTAS, range(repeats)]
    names = ["who", "which", "isi", "delta", "repeat"]
    trials = pd.MultiIndex.from_product(levels, names=names).to_frame(index=False)
    return trials.assign(
        listener="L" + trials.who.astype(str), condition=np.array(conditions)[trials.which]
    )


def answered(trials, latents, rng):
    """Act out each trial, for latents shaped (5, trials): a lapse, or else two noisy sounds."""
    a, b, d, lapse, s = latents
    first = rng.normal(0, np.exp(s)) + rng.normal(0, np.sqrt(np.exp(d) * (trials.isi + 0.1)))
    heard = rng.normal(trials.delta, np.exp(s)) - first > b
    guess = rng.random(len(trials)) < expit(a)
    second = np.where(rng.random(len(trials)) < expit(lapse), guess, heard)
    return trials.assign(response=np.where(second, "second", "first"))


def typical_latents(trials, rng, conditions=TYPICAL):
    listeners = rng.normal(size=(5, trials.who.max() + 1)) * SPREAD[:, None]
    return conditions[:, trials.which] + listeners[:, trials.who]


def typical_study(listeners, repeats, seed):
    trials, rng = design(listeners, repeats), np.random.default_rng(seed)
    return answered(trials, typical_latents(trials, rng), rng)


def calibration_ranks(fit, listeners, repeats, seed):
    """Draw a study from the paper's priors, fit it, and find each true value's posterior quantile.

    Returns those of the contrasts, the effects and the log likelihood, and whether it converged.
    """
    trials, rng = design(listeners, repeats), np.random.default_rng([seed, 1])
    truth = rng.normal(0, 0.5**0.5, (5, 2 + listeners))
    trials = answered(trials, truth[:, trials.which] + truth[:, 2 + trials.who], rng)
    result = fit("perceptual-anchors", trials, seed=seed)
    draws = result.posterior.flat[:: len(result.posterior.flat) // 999].reshape(-1, *truth.shape)
    both = np.concatenate([truth[None], draws])
    contrasts = both[..., 1] - both[..., 0]
    values = np.column_stack([contrasts, both.reshape(len(both), -1), log_likelihood(trials, both)])
    return (values[1:] < values[0]).mean(axis=0), result.converged


def log_likelihood(trials, effects):
    """Of the paper's model, for effects shaped (draws, 5, two conditions and then listeners)."""
    cells = (
        trials.groupby(["who", "which", "isi", "delta", "response"]).size().reset_index(name="n")
    )
    a, b, d, lapse, s = (effects[..., cells.which] + effects[..., 2 + cells.who]).swapaxes(0, 1)
    noise = np.sqrt(2 * np.exp(2 * s) + np.exp(d) * (cells.isi.to_numpy() + 0.1))
    p = expit(lapse) * expit(a) + expit(-lapse) * ndtr((cells.delta.to_numpy() - b) / noise)
    return np.log(np.where(cells.response == "second", p, 1 - p)) @ cells.n.to_numpy()


def with_model(folder, settings, name="changed", wide=False):
    """The paper's experiment with more `model` settings, and perhaps a third condition."""
    original = Path(__file__).parents[1] / "experiments" / "perceptual-anchors.yaml"
    text = original.read_text("utf-8").replace("by: condition}", f"by: condition, {settings}}}")
    if wide:
        text = text.replace("  isi:\n", "      wide:\n  isi:\n")
    path = Path(folder, f"{name}.yaml")
    path.write_text(text, "utf-8")
    return path

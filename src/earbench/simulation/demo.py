"""The demo's simulated parts: a listener in your place, and a study whose truth is known."""

from pathlib import Path

import numpy as np
import pandas as pd

from earbench.analysis.fitting import fit
from earbench.analysis.memory_decay import MemoryFit
from earbench.analysis.trials import trial_table
from earbench.core.sound import Sound
from earbench.core.units import to_samples
from earbench.design import Experiment
from earbench.design.rig import USUAL_RATE
from earbench.models.memory_decay import INVERSE_LINKS, PARAMETERS
from earbench.session.demo import fresh_study, full_protocol, quiet_output
from earbench.session.replay import Waveform
from earbench.simulation.study import simulated_logs

LISTENERS = 10

_MEANINGS = {
    "a": "lapse key",
    "b": "bias",
    "d": "decay",
    "l": "lapses",
    "s": "noise",
}


def listen_in_simulation(experiment: Experiment) -> Path:
    """Log a simulated listener's trials, and return the WAV file that holds them in turn."""
    study = fresh_study(experiment)
    (log,) = simulated_logs(experiment, 1, seed=0, origin="demo")
    study.save(log)
    output, pieces = quiet_output(experiment, USUAL_RATE), []
    for trial in log.trials:
        condition = experiment.condition(trial.levels)
        wait = Sound(
            output.rate, to_samples(trial.rt + condition.timing.after_response, output.rate)
        )
        pieces += [output.codes(condition.render(trial, output.rate).sound), output.codes(wait)]
    path = study.folder / "trials.wav"
    Waveform(np.concatenate(pieces), output.rate, "demo").save(path)
    return path


def recover_study(seed: int) -> tuple[MemoryFit, pd.DataFrame]:
    """Simulate and fit the paper's study. The table has true and recovered values side by side."""
    experiment = full_protocol()
    logs = list(simulated_logs(experiment, LISTENERS, seed, origin="demo"))
    result = fit(experiment, trial_table([experiment], logs), seed=seed)
    assert isinstance(result, MemoryFit)
    truths = [log.enrolment.truth for log in logs if log.enrolment and log.enrolment.truth]
    rows = []
    for name in PARAMETERS:
        row = {"": f"{name} {_MEANINGS[name]}"}
        true = {level: [truth[level][name] for truth in truths] for level in ("fixed", "roved")}
        for level, values in true.items():
            row[level] = f"{np.mean(values):.3f} → {result.group_means[name][level]:.3f}"
        link, found = INVERSE_LINKS[name], result.contrasts.loc[name]
        contrast = np.mean(link(true["roved"]) - link(true["fixed"]))
        row["contrast (95% HDI)"] = (
            f"{contrast:.2f} → {found['mean']:.2f} ({found.hdi_low:.2f}, {found.hdi_high:.2f})"
        )
        rows.append(row)
    return result, pd.DataFrame(rows)

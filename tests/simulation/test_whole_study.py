"""The paper's whole study, simulated, through the log, `export` and `fit`."""

import json

import numpy as np
import pandas as pd
from booth import logged
from scipy.special import logit
from support import ROOT, earbench

LATENT = {"a": logit, "b": np.positive, "d": np.log, "l": logit, "s": np.log}
# The paper's priors centre d and s on 1, and so pull on them. These leave it to the data.
WIDE = "priors: {d: {mean: -5, condition_sd: 3}, s: {mean: -2, condition_sd: 3}}"


def test_21600_trials_give_back_their_parameters(tmp_path):
    paper = (ROOT / "experiments" / "perceptual-anchors.yaml").read_text("utf-8")
    wide = paper.replace("by: condition}", f"by: condition, {WIDE}}}")
    (tmp_path / "wide.yaml").write_text(wide, "utf-8")
    earbench("simulate", "perceptual-anchors", "--listeners", 10, "--seed", 7, cwd=tmp_path)
    earbench("export", "perceptual-anchors", "--simulated", "-o", "trials.csv", cwd=tmp_path)
    assert len(pd.read_csv(tmp_path / "trials.csv")) == 21_600
    logs = sorted(tmp_path.glob("results/*/*.jsonl"))
    truth = {log.stem: logged(log, "enrolled")[0]["truth"] for log in logs}

    def fit(*arguments):
        return json.loads(earbench("fit", *arguments, "--json", cwd=tmp_path).stdout)

    from_logs = fit("perceptual-anchors", "--simulated")
    assert fit("perceptual-anchors", "--data", "trials.csv")["contrasts"] == from_logs["contrasts"]
    assert from_logs["origin"] == "simulated" and from_logs["contrasts"]["d"]["bayes_factor"] > 100

    result = fit("wide", "--data", "trials.csv")
    for name, latent in LATENT.items():
        true = latent(truth["S01"]["roved"][name]) - latent(truth["S01"]["fixed"][name])
        found = result["contrasts"][name]
        assert abs(found["mean"] - true) < 3 * found["sd"], name
    covered = [
        row[f"{name}_low"] < truth[row["listener"]][row["condition"]][name] < row[f"{name}_high"]
        for row in result["listeners"]
        for name in LATENT
    ]
    assert len(covered) == 100 and np.mean(covered) >= 0.85

"""A threshold fit beside psignifit's, 20 groups through the command, and the intervals' coverage.

psignifit runs in an environment of its own, which uv makes. Coverage takes about three minutes.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
import pandas as pd
from scipy.stats import norm

import earbench

COLUMNS = {"level": "level", "correct": "right", "total": "trials"}
LEVELS = np.linspace(0, 20, 9)
REPEATS = 5
DATA_SETS = 1000
PEER = f"""
import json, statistics, sys, time
import numpy, psignifit
data, seconds = numpy.array(json.load(sys.stdin)), []
for _ in range({REPEATS}):
    start = time.process_time()
    result = psignifit.psignifit(data, experiment_type="2AFC")
    seconds.append(time.process_time() - start)
print(statistics.median(seconds), float(result.threshold(0.75, return_ci=False)))
"""


def verdict(met):
    return "ok" if met else "MISSED"


def listeners(count, rng):
    """Two-alternative counts, and each true 75% point. No parameter is drawn from our priors."""
    tables, truths = [], []
    for listener in range(count):
        mean, sd, lapse = rng.uniform(7, 13), rng.uniform(1.5, 4), rng.uniform(0, 0.04)
        trials = rng.choice([20, 40, 80])
        right = rng.binomial(trials, 0.5 + (0.5 - lapse) * norm.cdf(LEVELS, mean, sd))
        tables.append(
            pd.DataFrame({"level": LEVELS, "right": right, "trials": trials, "listener": listener})
        )
        truths.append(norm.ppf(0.25 / (0.5 - lapse), mean, sd))
    return pd.concat(tables), np.array(truths)


def beside_psignifit(rng):
    table, seconds = listeners(1, rng)[0], []
    for _ in range(REPEATS):
        start = time.process_time()
        result = earbench.threshold(table, **COLUMNS, guess=0.5)
        seconds.append(time.process_time() - start)
    uv = [sys.executable, "-m", "uv", "run", "--quiet", "--isolated", "--no-project"]
    peer = subprocess.run(
        [*uv, "--python", sys.executable, "--with", "psignifit", "python", "-c", PEER],
        input=json.dumps(table[list(COLUMNS.values())].to_numpy().tolist()),
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    ours, (theirs, their_threshold) = statistics.median(seconds), map(float, peer.stdout.split())
    print(f"One fit: earbench {ours:.3f} s, threshold {result.groups[0].threshold.median:.2f}")
    print(f"         psignifit {theirs:.3f} s, threshold {their_threshold:.2f}")
    print(f"         {theirs / ours:.1f} times faster (target 3) {verdict(theirs >= 3 * ours)}")


def twenty_groups(rng):
    options = [word for name, column in COLUMNS.items() for word in (f"--{name}", column)]
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "counts.csv")
        listeners(20, rng)[0].to_csv(file, index=False)
        command = [sys.executable, "-m", "earbench", "threshold", file, *options, "--guess", "0.5"]
        for option in ("--by", "--pool"):
            start = time.perf_counter()
            subprocess.run([*command, option, "listener"], check=True, capture_output=True)
            seconds = time.perf_counter() - start
            print(
                f"20 groups, {option}: {seconds:.2f} s in all (target 5 s) {verdict(seconds < 5)}"
            )


def coverage(rng):
    table, truths = listeners(DATA_SETS, rng)
    fitted = earbench.threshold(table, **COLUMNS, guess=0.5, by="listener").thresholds
    share = np.mean((fitted.threshold_low < truths) & (truths < fitted.threshold_high))
    print(
        f"Coverage over {DATA_SETS:,} data sets: {share:.1%} (target 93 to 97%) "
        f"{verdict(0.93 <= share <= 0.97)}; {fitted.threshold.isna().sum()} unbounded, as misses"
    )


if __name__ == "__main__":
    for part in (beside_psignifit, twenty_groups, coverage):
        part(np.random.default_rng(0))

"""`earbench fit` beside PyMC with nutpie, on the authors' data. Medians of five runs, in turn.

The first run installs the peer with uv, in the folder that EARBENCH_PEER names or in ~/.cache.
"""

import sys
from statistics import median

from _fitting import authors_trials, converged_peer_fit, earbench_fit, figure

RUNS = 5

trials = authors_trials()
runs = {"earbench": [], "nutpie": []}
for seed in range(RUNS + 1):
    ours, theirs = earbench_fit(trials, seed), converged_peer_fit(trials)
    if not (ours["converged"] and theirs):
        sys.exit("A fit did not converge.")
    if seed:  # The first pair fills the caches, the peer's compiled model among them.
        runs["earbench"].append(ours)
        runs["nutpie"].append(theirs)

rate, seconds, ess = {}, {}, {}
for name, own in runs.items():
    rate[name] = median(run["ess"] / run["sampling_seconds"] for run in own)
    seconds[name] = median(run["seconds"] for run in own)
    ess[name] = median(run["ess"] for run in own)
    figure(f"{name}: effective draws a second, worst parameter", f"{rate[name]:,.0f}")
    figure(f"{name}: whole process", f"{seconds[name]:.2f} s")

ratio = rate["earbench"] / rate["nutpie"]
figure("Effective draws a second, against nutpie", f"{ratio:.1f} times", "4, goal 10", ratio >= 4)
ratio = seconds["nutpie"] / seconds["earbench"]
figure(
    "Speed of the whole process, against the peer", f"{ratio:.1f} times", "3, goal 5", ratio >= 3
)
enough = ess["earbench"] >= ess["nutpie"]
figure("Least ESS", f"{ess['earbench']:,.0f}", f"nutpie's {ess['nutpie']:,.0f}", enough)
memory = max(run["megabytes"] for run in runs["earbench"])
figure("Peak memory", f"{memory:.0f} MB", "under 400 MB", memory < 400)

"""Each command that needs no booth, and its Python counterpart, at two sizes.

The usual size is the paper's study: 10 listeners and 21,600 trials. Each time is the best of three,
or of one at the large size. A Python time is that of the call and the imports that it sets off.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from _fitting import HERE

STUDY = "perceptual-anchors"
EXAMPLES = HERE.parent / "tests" / "examples"
SIMULATED = "--simulated"
WIDER_PRIOR = "by: condition, priors: {l: {condition_sd: 2}}"
LISTENER = f"{STUDY} P01"

# Name, command line, Python, target in seconds at the usual size. {n} is the number of listeners.
GROWING = [
    ("simulate", f"simulate {STUDY} --listeners {{n}}", "simulate(STUDY, {n})", 5),
    ("status", f"status {STUDY} {SIMULATED}", "status(STUDY, simulated=True)", 1.5),
    ("export", f"export {STUDY} {SIMULATED} -o trials.csv", "trials(STUDY, simulated=True)", 1.5),
    ("export --format bids", f"export {STUDY} {SIMULATED} --format bids", None, None),
    (
        "render",
        f"render {STUDY} S01 {SIMULATED}",
        "render(STUDY, 'S01', block=1, trial=1, simulated=True)",
        None,
    ),
    ("fit", f"fit {STUDY} {SIMULATED}", "fit(STUDY, simulated=True).contrasts", None),
    ("fit --data", f"fit {STUDY} --data trials.csv", "fit(STUDY, 'trials.csv').contrasts", None),
    (
        "compare",
        f"compare {STUDY} other {SIMULATED}",
        "compare({{m: earbench.fit(m, 'trials.csv') for m in (STUDY, 'other')}})",
        None,
    ),
    ("report", f"report {STUDY} {SIMULATED}", "write_report(STUDY, simulated=True)", 15),
    (
        "threshold",
        "threshold trials.csv --level delta --correct correct --guess 0.5 --unsigned "
        "--by listener --by condition",
        "threshold('trials.csv', level='delta', correct='correct', guess=0.5, unsigned=True, "
        "by=['listener', 'condition'])",
        5,
    ),
    (
        "power",
        f"power {STUDY} --listeners {{n}} --studies 2",
        "power(STUDY, [{n}], studies=2)",
        None,
    ),
]
FIXED = [
    ("--help", "--help", None, 0.3),
    ("init", "init", None, None),
    ("plan", f"plan {STUDY}", "load_experiment(STUDY)", 1.5),
    (
        "sdt",
        "sdt dprime 4iax --strategy optimal --rove 1 --pc 0.8",
        "sdt.dprime('4iax', 0.8, strategy='optimal', rove=1)",
        1,
    ),
    ("calibrate --readings", "calibrate virtual-rig --readings readings.csv", None, None),
    ("screen, entered", f"screen {LISTENER} --left 0,0,0,0,0,0 --right 0,0,0,0,0,0", None, None),
    ("note", f"note {LISTENER} Fine", None, None),
    ("demo, no hardware", "demo", None, 30),
]


def measure(command, repeats):
    """Seconds, and the largest process's peak megabytes."""
    runs = []
    for _ in range(repeats):
        began = time.perf_counter()
        with subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        ) as process:
            errors = process.stderr.read()
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{command} failed:\n{errors.decode()}")
        megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
        runs.append((time.perf_counter() - began, megabytes))
    return min(runs)


def both_ways(line, call, listeners, repeats):
    command = measure(
        [sys.executable, "-m", "earbench", *line.format(n=listeners).split()], repeats
    )
    if not call:
        return command, None
    own = "import earbench.sdt; " * call.startswith("sdt")
    script = f"import earbench; {own}STUDY = '{STUDY}'; earbench.{call.format(n=listeners)}"
    return command, measure([sys.executable, "-c", script], repeats)


def cell(figures):
    return f"{figures[0]:.2f} s, {figures[1]:.0f} MB" if figures else ""


def main():
    Path("readings.csv").write_bytes((EXAMPLES / "readings.csv").read_bytes())
    paper = (HERE.parent / "experiments" / f"{STUDY}.yaml").read_text("utf-8")
    Path("other.yaml").write_text(paper.replace("by: condition", WIDER_PRIOR), "utf-8")
    os.environ.pop("DISPLAY", None)
    chosen = [
        row
        for row in FIXED + GROWING
        if len(sys.argv) < 2 or row[0] in sys.argv or row[0] in ("simulate", "export")
    ]
    usual = {row[0]: both_ways(*row[1:3], 10, 3) for row in chosen}
    large = {row[0]: both_ways(*row[1:3], 100, 1) for row in chosen if row in GROWING}
    print("| Command | Target | Usual | Python | Ten times | Python |\n|---|---|---|---|---|---|")
    for name, _, _, target in chosen:
        small, big = usual[name], large.get(name, (None, None))
        missed = target and small[0][0] >= target
        for before, after in zip(small, big, strict=True):
            missed = missed or (after and (after[0] > 12 * before[0] or after[1] >= 1000))
        cells = [f"`{name}`", f"{target} s" if target else "", *map(cell, (*small, *big))]
        print(f"| {' | '.join(cells)} |{' MISSED' if missed else ''}")


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    main()

"""Times 10,000 conversions each way for every observer, and the `earbench sdt` command."""

import subprocess
import sys
import time

import numpy as np

from earbench import sdt
from earbench.sdt.curves import curve
from earbench.sdt.observers import STRATEGIES

TARGET = 1.0  # s
COMMANDS = [
    "pc yes-no --dprime 1",
    "dprime m-afc --m 8 --pc 0.8",
    "dprime 4iax --strategy optimal --rove 1 --pc 0.8",
    "counts oddity --strategy independent --correct 40 --total 60",
]


def report(name, function, *arguments, **options):
    curve.cache_clear()  # Each call pays for its own integration.
    start = time.perf_counter()
    function(*arguments, **options)
    seconds = time.perf_counter() - start
    verdict = "ok" if seconds < TARGET else "MISSED"
    print(f"{name:76} {seconds:6.3f} s  (target {TARGET:g} s) {verdict}")


def main():
    sdt.proportion_correct("yes-no", 1)  # The commands below count the imports.
    inputs = {
        sdt.proportion_correct: np.linspace(0, 6, 10_000),
        sdt.dprime: np.linspace(0.5, 0.999, 10_000),
    }
    for paradigm, strategies in STRATEGIES.items():
        for strategy in strategies:
            options = {"m": {"m-afc": 8}.get(paradigm), "rove": float(strategy == "optimal")}
            for convert, values in inputs.items():
                name = f"10,000 x {convert.__name__}: {paradigm}, {strategy}"
                report(name, convert, paradigm, values, strategy=strategy, **options)
    for command in COMMANDS:
        words = [sys.executable, "-m", "earbench", "sdt", *command.split()]
        report(f"earbench sdt {command}", subprocess.run, words, check=True, capture_output=True)


if __name__ == "__main__":
    main()

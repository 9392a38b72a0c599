"""The whole `earbench report` command, on the logs of 10 and of 100 simulated listeners."""

import os
import subprocess
import sys
import tempfile
import time

from _fitting import figure

EARBENCH = [sys.executable, "-m", "earbench"]


def measure(listeners):
    """Seconds and peak megabytes."""
    with tempfile.TemporaryDirectory() as folder:
        quiet = {"cwd": folder, "stdout": subprocess.DEVNULL}
        simulate = ["simulate", "perceptual-anchors", "--listeners", str(listeners)]
        subprocess.run([*EARBENCH, *simulate], check=True, **quiet)
        began = time.perf_counter()
        report = ["report", "perceptual-anchors", "--simulated"]
        with subprocess.Popen([*EARBENCH, *report], **quiet) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit("The report failed.")
        seconds = time.perf_counter() - began
    figure(
        f"Report of {listeners} listeners, CPU seconds", f"{usage.ru_utime + usage.ru_stime:.1f}"
    )
    return seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


usual, _ = measure(10)
figure("Report of 10 listeners, seconds", f"{usual:.1f}", "< 15", usual < 15)
large, megabytes = measure(100)
figure("100 listeners against 10, time", f"{large / usual:.1f}", "≤ 12", large <= 12 * usual)
figure("100 listeners, megabytes", f"{megabytes:.0f}", "< 1000", megabytes < 1000)

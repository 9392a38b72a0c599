"""A long session beside a busy core: memory, and dropouts that the log does not know of.

The argument is its length in minutes, 30 by default.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
import soundfile
from _booth import tap
from _fitting import figure
from booth import VirtualBooth, logged, make_lab
from labs import RIG, variant

import earbench

MINUTES = float(sys.argv[1]) if len(sys.argv) > 1 else 30


def sit(booth):
    """Answer until the time is up. Returns both processes' megabytes, every few seconds."""
    run, display, memory = booth.start("run", "study", "P01", *RIG, "--new"), booth.display, []
    booth.wait_for("message")
    processes = [parent := psutil.Process(run.pid), *parent.children()]
    end = time.monotonic() + 60 * MINUTES
    while time.monotonic() < end:
        for key in ("space", "1", "2") * 4:
            time.sleep(0.15)
            tap(display, key)
        memory.append(sum(process.memory_info().rss for process in processes) / 1e6)
    tap(display, "Escape")
    run.finish()
    return memory


def missing_from(recording, trials):
    """How many answered trials are not in the recording, in order and bit for bit."""
    heard, place, missing = (
        (soundfile.read(recording, dtype="float32")[0] * 2**23).astype("<i4").tobytes(),
        0,
        0,
    )
    for trial in trials:
        codes = earbench.render("study", "P01", block=trial["block"], trial=trial["trial"]).codes
        found = heard.find(codes.astype("<i4").tobytes(), place, place + 8 * 44100 * 30)
        missing += found < 0
        place = max(place, found + codes.nbytes * (found >= 0))
    return missing


with tempfile.TemporaryDirectory() as folder:
    os.chdir(lab := make_lab(Path(folder)))
    variant(lab, {"repeats: 1": "repeats: 30", "blocks_per_cell: 1": "blocks_per_cell: 20"})
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as busy:
        try:
            with VirtualBooth(lab, record=lab / "booth.wav", patient=False) as booth:
                memory = sit(booth)
        finally:
            busy.kill()
    trials, voids = (logged("results/study/P01.jsonl", event) for event in ("trial", "void"))
    fifths = [np.median(part) for part in np.array_split(memory, 5)]
    missing = missing_from(lab / "booth.wav", trials)
    latest = max(event["playback"]["late"] for event in trials + voids) * 1000
    figure(f"Trials answered in {MINUTES:g} minutes", len(trials))
    figure("Dropouts that were logged and repeated", len(voids))
    figure("Answered trials that the recording lacks", missing, "0", not missing)
    figure(
        "Megabytes in each fifth",
        " ".join(f"{size:.0f}" for size in fifths),
        "flat",
        fifths[-1] < 1.03 * fifths[1],
    )
    figure("Latest start of a trial, ms", f"{latest:.1f}", "< 30", latest < 30)

"""A QUEST+ step beside the questplus package's, and choosing and resuming on the largest grid."""

import os
import statistics
import tempfile
import time
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
import questplus

import earbench
from earbench.procedures.quest_plus import QuestPlus
from earbench.session.progress import Progress
from earbench.simulation.study import simulated_logs
from earbench.store.log import Log

SLOPES, LAPSES = np.linspace(1, 8, 10), [0, 0.01, 0.02, 0.03, 0.04]
DECIBELS_PER_SLOPE = 20 * np.log10(np.log(0.05) / np.log(0.95))  # A width, at a slope of 1.
TASK = """
stimulus: {kind: tone, frequency: 1 kHz, duration: 200 ms, ramp: 20 ms, level: off}
vary: {parameter: level, unit: dB SPL}
paradigm: {kind: m-afc, m: 3}
"""
LARGEST = {
    "staircase": "kind: staircase, start: 60, steps: 2, trials: 500, tracks: 10",
    "QUEST+": "kind: quest-plus, min: 0, max: 100, levels: 201, trials: 500, tracks: 10, "
    "lapses: [0, 0.01, 0.02, 0.03, 0.04, 0.05, 0.06]",
}


def verdict(met):
    return "ok" if met else "MISSED"


def beside_questplus():
    levels, rng = np.arange(-40.0, 1), np.random.default_rng(0)
    ours = QuestPlus(
        min=-40, max=0, trials=100, widths=list(DECIBELS_PER_SLOPE / SLOPES), lapses=LAPSES
    )
    track, limits = ours.track(0, 0.5), ours.reach()
    peer = questplus.QuestPlusWeibull(
        intensities=levels,
        thresholds=levels,
        slopes=SLOPES,
        lower_asymptotes=[0.5],
        lapse_rates=LAPSES,
        stim_scale="dB",
    )
    our_times, their_times, same = [], [], 0
    while track.remaining:
        start = time.perf_counter()
        level = track.propose(limits)
        correct = rng.random() < 0.98 - 0.48 * np.exp(-(10 ** (3.5 * (level + 20) / 20)))
        track.record(level, correct, limits)
        middle = time.perf_counter()
        same += peer.next_intensity == level
        peer.update(intensity=level, response="Yes" if correct else "No")
        our_times.append(middle - start)
        their_times.append(time.perf_counter() - middle)
    step, theirs = statistics.median(our_times), statistics.median(their_times)
    print(f"A step: earbench {1e3 * step:.2f} ms, questplus {1e3 * theirs:.2f} ms")
    print(f"        {theirs / step:.0f} times faster (target 2) {verdict(theirs >= 2 * step)}")
    print(f"        the same level on {same} of {ours.trials} trials")


def late_in_the_largest_block(name, procedure):
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "largest.yaml")
        file.write_text(f"{TASK}procedure: {{{procedure}}}", encoding="utf-8")
        (log,) = simulated_logs(earbench.load_experiment(file), 1, seed=0)
        experiment, log = earbench.load_experiment(file), Log(log.events[:-20])
    start = time.perf_counter()
    block = Progress([experiment], log).block
    resumed, slowest = time.perf_counter() - start, 0
    for _ in range(10):
        start = time.perf_counter()
        block.run.record(True)
        block.next_trial()
        slowest = max(slowest, time.perf_counter() - start)
    print(f"{name}, after {len(log.trials):,} trials of a block:")
    print(f"        resuming {resumed:.3f} s (target 0.5 s) {verdict(resumed < 0.5)}")
    print(f"        the next trial {1e3 * slowest:.2f} ms (target 50 ms) {verdict(slowest < 0.05)}")


if __name__ == "__main__":
    beside_questplus()
    for largest in LARGEST.items():
        late_in_the_largest_block(*largest)

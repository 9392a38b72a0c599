import numpy as np
import pytest
import questplus

from earbench.procedures.base import Procedure

RISE = np.log(np.log(0.05) / np.log(0.95))  # A Weibull's 5% to 95%, times its slope.
SLOPES, LAPSES = np.array([1.5, 2.5, 3.5, 5]), [0, 0.02, 0.04]


@pytest.mark.parametrize(
    ("ours", "levels", "theirs", "truth"),
    [
        (
            {"min": -40, "max": 0, "widths": list(20 * RISE / np.log(10) / SLOPES)},
            np.arange(-40.0, 1),
            "dB",
            -17,
        ),
        (
            {"min": 0.1, "max": 20, "scale": "log", "widths": list(np.exp(RISE / SLOPES))},
            np.geomspace(0.1, 20, 41),
            "linear",
            0.9,
        ),
    ],
)
@pytest.mark.parametrize("chance", [1 / 2, 1 / 3])
def test_levels_are_those_of_the_questplus_package(ours, levels, theirs, truth, chance):
    procedure = Procedure.model_validate(
        {"kind": "quest-plus", "trials": 50, "lapses": LAPSES, **ours}
    )
    track, rng = procedure.track(0, chance), np.random.default_rng(3)
    peer = questplus.QuestPlusWeibull(
        intensities=levels,
        thresholds=levels,
        slopes=SLOPES,
        lower_asymptotes=[chance],
        lapse_rates=LAPSES,
        stim_scale=theirs,
    )
    while track.remaining:
        level, wanted = track.propose(procedure.reach()), peer.next_intensity
        assert level == pytest.approx(wanted, rel=1e-8)
        correct = rng.random() < (0.95 if level > truth else chance)
        track.record(level, correct, procedure.reach())
        peer.update(intensity=wanted, response="Yes" if correct else "No")
    assert track.outcome().threshold == pytest.approx(truth, rel=0.2)


@pytest.mark.parametrize(("chance_right", "limit"), [(1 / 3, "upper"), (1, "lower")])
def test_a_listener_beyond_the_playable_levels_gets_no_threshold(chance_right, limit):
    procedure = Procedure.model_validate(
        {"kind": "quest-plus", "min": 20, "max": 100, "trials": 50}
    )
    for seed in range(10):
        track, rng = procedure.track(0, 1 / 3), np.random.default_rng(seed)
        limits = track.narrowed((20, 85))
        while track.remaining:
            level = track.propose(limits)
            assert level <= 84
            track.record(level, rng.random() < chance_right, limits)
        assert (track.outcome().limit, track.outcome().threshold) == (limit, None)

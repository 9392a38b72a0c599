"""How long a trial of each bundled experiment takes, from its values to the card's codes."""

import statistics
import time
from pathlib import Path

from earbench import load_experiment
from earbench.core.draws import Draws
from earbench.design.folders import BUNDLED
from earbench.procedures.base import Step
from earbench.session.output import Output, checksum
from earbench.session.preflight import check_playable, track_limits
from earbench.store.calibration import Calibration
from earbench.store.readings import read_readings

RATE = 44100
READINGS = Path(__file__).parent.parent / "tests" / "examples" / "readings.csv"


def main() -> None:
    readings = read_readings(READINGS, RATE)
    output = Output(Calibration(hardware={}, sample_rate=RATE, readings=readings), 85)
    print(f"{'Experiment':26}{'Trial, CPU ms (target 100)':>28}{'Checks at the start, ms':>26}")
    for file in sorted((BUNDLED / "experiments").glob("*.yaml")):
        experiment = load_experiment(file)
        started = time.process_time()
        check_playable(experiment, output)
        track_limits(experiment.conditions[0], output)
        checks = time.process_time() - started
        condition, seconds = experiment.conditions[-1], []
        for number in range(9):
            step = Step(number, condition.span[1], condition.paradigm.patterns()[0])
            started = time.process_time()
            sound = condition.render(condition.trial(1, step, Draws(0)), RATE).sound
            checksum(output.codes(sound))
            sound.exposure()
            seconds.append(time.process_time() - started)
        print(f"{experiment.name:26}{statistics.median(seconds) * 1e3:28.0f}{checks * 1e3:26.0f}")


if __name__ == "__main__":
    main()

"""Sound dose, as a share of NIOSH's daily limit: the energy of 85 dBA for 8 hours."""

from datetime import date
from statistics import fmean

from earbench.core.errors import EarbenchError
from earbench.core.trial import Span
from earbench.core.units import to_pascals
from earbench.design.condition import Condition
from earbench.design.experiment import Experiment
from earbench.procedures.constant import Constant
from earbench.session.preflight import extreme_sounds
from earbench.store.events import Event, Presented
from earbench.store.hearing import Screened
from earbench.store.log import Log
from earbench.store.records import now

DAILY_LIMIT = to_pascals(85) ** 2 * 8 * 3600  # Pa²·s
DOSE_USED_UP = "the day's sound dose has reached the NIOSH limit"

_MOST_WEIGHTED = 2500.0  # Hz, where A-weighting peaks


def dose_of(event: Event) -> float:
    if isinstance(event, Presented) and event.playback:
        return event.playback.exposure / DAILY_LIMIT
    return event.exposure / DAILY_LIMIT if isinstance(event, Screened) else 0.0


def doses_by_day(log: Log) -> dict[date, float]:
    """Practice, voided presentations and hearing screens count. The day is the booth's own."""
    doses: dict[date, float] = {}
    for event in log.events:
        if dose := dose_of(event):
            doses[event.time.date()] = doses.get(event.time.date(), 0.0) + dose
    return doses


class DoseMeter:
    """Today's dose during a session. A track, or a second visit, can bring more than planned."""

    def __init__(self, log: Log) -> None:
        today = now().date()
        doses = [dose_of(event) for event in log.events if event.time.date() == today]
        self._total, self._largest = sum(doses), max(doses, default=0.0)

    def add(self, event: Event) -> None:
        self._total += dose_of(event)
        self._largest = max(self._largest, dose_of(event))

    @property
    def used_up(self) -> bool:
        """Whether another trial like today's loudest would pass the limit."""
        return self._total + self._largest > 1


def visit_dose(experiment: Experiment, rate: int) -> float:
    """An estimate for the loudest visit, which errs upwards. Tracks count where they start."""
    rough = _loudest_visit(experiment, rate, each_delta=False)
    return rough if rough <= 1 else _loudest_visit(experiment, rate, each_delta=True)


def check_dose(experiment: Experiment, rate: int) -> None:
    if (dose := visit_dose(experiment, rate)) > 1:
        raise EarbenchError(
            f"one visit would bring {dose:.0%} of the daily sound dose that NIOSH allows "
            "(85 dBA for 8 h)",
            file=experiment.document.file,
            remedy="Lower the level, or spread the blocks over days with timing.visit_length.",
        )


def spoken_dose(dose: float) -> str:
    return "<0.1%" if 0 < dose < 0.001 else f"{dose:.1%}"


def _loudest_visit(experiment: Experiment, rate: int, *, each_delta: bool) -> float:
    blocks, practice = [], 0.0
    for condition in experiment.conditions:
        procedure = condition.procedure
        spans = [procedure.span()]
        if each_delta and isinstance(procedure, Constant):
            spans = [(delta, delta) for delta in procedure.deltas]
        trial = fmean(_trial_dose(condition, rate, span) for span in spans)
        block = trial * procedure.expected_trials, experiment.expected_seconds(condition.levels)
        blocks += [block] * experiment.blocks_per_cell
        if easy := condition.practice:
            trial = _trial_dose(condition, rate, (min(easy.deltas), max(easy.deltas)))
            practice = max(practice, trial * easy.max_trials)
    lengths = [each.timing.visit_length or float("inf") for each in experiment.conditions]
    total, elapsed = practice, 0.0
    for dose, seconds in sorted(blocks, key=lambda block: -block[0] / block[1]):
        if elapsed >= max(lengths):
            break
        total, elapsed = total + dose, elapsed + seconds
    return total


def _trial_dose(condition: Condition, rate: int, span: Span) -> float:
    sounds = extreme_sounds(condition, rate, span, [_MOST_WEIGHTED])
    loudest = max(sound.exposure() for sound in sounds)
    return loudest * condition.paradigm.interval_count / DAILY_LIMIT

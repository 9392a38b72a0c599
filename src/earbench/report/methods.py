"""The Methods paragraph, from the frozen protocol and the logs."""

from collections import Counter
from collections.abc import Iterator

from earbench.core.units import counted
from earbench.core.version import __version__
from earbench.design import Experiment
from earbench.design.sections import Hearing
from earbench.report.logbook import Logbook
from earbench.report.protocol import protocol_sentences
from earbench.report.wording import joined, quantity, spanned
from earbench.session.hearing import judge
from earbench.store.events import Visit

_SCREENS = {
    "screen": "by a pass-or-fail screen",
    "audiogram": "by an automatic audiogram",
    "audiometer": "with a clinical audiometer",
}


def methods_paragraph(
    experiment: Experiment, book: Logbook | None, origin: str, listeners: int, analysis: list[str]
) -> str:
    sentences = [
        *_listeners(experiment, book, origin, listeners),
        *protocol_sentences(experiment),
        *(_apparatus(book) if book else ()),
        *(_conduct(book) if book else ()),
        f"Data were analysed with earbench {__version__}.",
        *analysis,
    ]
    return " ".join(sentences)


def _listeners(
    experiment: Experiment, book: Logbook | None, origin: str, count: int
) -> Iterator[str]:
    who = counted(count, "listener" if origin == "real" else f"{origin} listener")
    if book is None or origin != "real":
        yield f"The data come from {who}."
    else:
        visits = [attendance.visits for attendance in book.listeners.values()]
        days = spanned(visit.time.date() for own in visits for visit in own)
        sessions = spanned(map(len, visits))
        yield (
            f"The data come from {who} ({sessions} session{'s' * (sessions != '1')}"
            f"{' each' * (count > 1)}; {days})."
        )
    if experiment.hearing and origin == "real":
        yield from _hearing(experiment.hearing, book)
    if book is None:
        return
    if book.unfinished:
        yield f"Of these, {len(book.unfinished)} had not finished, and their trials so far count."
    if left_out := book.withdrawn.keys() - book.listeners.keys():
        yield f"The analysis leaves out {counted(len(left_out), 'more listener')} who withdrew."
    if kept := book.withdrawn.keys() & book.listeners.keys():
        yield f"The analysis includes {counted(len(kept), 'listener')} who withdrew."


def _hearing(criterion: Hearing, book: Logbook | None) -> Iterator[str]:
    """An amendment can set a criterion that earlier listeners were never screened for."""
    frequencies = joined(map(quantity, criterion.frequencies))
    limit = quantity(criterion.max_level, "dB HL")
    yield f"The protocol required hearing levels of at most {limit} at {frequencies} Hz."
    if book is None:
        return
    outcomes = [(own.screen, judge(own.screen, criterion)[0]) for own in book.listeners.values()]
    passed = Counter(
        screen.method for screen, outcome in outcomes if screen and outcome == "passed"
    )
    if passed:
        ways = (f"{counted(n, 'listener')} {_SCREENS[method]}" for method, n in passed.items())
        yield f"This was confirmed for {joined(ways)}."
    if failed := sum(outcome == "failed" for _, outcome in outcomes):
        yield f"The latest screen of {counted(failed, 'listener')} did not meet it."
    if unknown := len(outcomes) - passed.total() - failed:
        yield f"For {counted(unknown, 'listener')}, the logs do not show whether it was met."


def _apparatus(book: Logbook) -> Iterator[str]:
    by_rig: dict[str, list[Visit]] = {}
    for visit in (visit for attendance in book.listeners.values() for visit in attendance.visits):
        if rig := visit.rig:
            chain = (
                f"{rig['device']['name']} ({rig['device']['host_api']}) at {rig['sample_rate']} Hz "
                f"and 24 bits, over {rig['headphones']['model']} headphones"
            )
            by_rig.setdefault(chain, []).append(visit)
    for chain, visits in by_rig.items():
        opening = f"In {counted(len(visits), 'session')}, sounds" if len(by_rig) > 1 else "Sounds"
        versions = joined(sorted({visit.software["earbench"] for visit in visits}))
        yield f"{opening} were played by earbench {versions} through {chain}."
        yield from _calibrations(visits)


def _calibrations(visits: list[Visit]) -> Iterator[str]:
    days: dict[str, set[str]] = {}
    for calibration in (visit.calibration for visit in visits):
        if calibration is None or not calibration.hardware:
            days.setdefault("", set())
            continue
        frequencies = sorted({reading.frequency_hz for reading in calibration.readings})
        how = f"at {len(frequencies)} frequencies from {frequencies[0]:g} to {frequencies[-1]:g} Hz"
        tools = {"meter": calibration.meter, "coupler": calibration.coupler}
        if named := "; ".join(f"{tool}: {name}" for tool, name in tools.items() if name):
            how += f" ({named})"
        days.setdefault(how, set()).add(f"{calibration.time:%Y-%m-%d}")
    for how, dates in days.items():
        yield (
            f"Each ear was calibrated on {joined(sorted(dates))}, {how}."
            if how
            else "Levels were not calibrated."
        )


def _conduct(book: Logbook) -> Iterator[str]:
    if voided := book.voided:
        causes = "; ".join(f"{cause.rstrip('.')}: {n}" for cause, n in voided.most_common(5))
        yield f"Voided presentations, {voided.total():,} in all, were repeated ({causes})."
    for number, (version, changes) in enumerate(book.amendments, 2):
        earlier = sum(book.trials_by_version[before] for before in range(1, number))
        yield (
            f"The protocol was amended on {version.time:%Y-%m-%d} (“{version.reason}”; "
            f"{'; '.join(changes)}); {counted(earlier, 'trial')} ran without this "
            "amendment."
        )
    if book.amendments:
        yield "The description above is of the last version."

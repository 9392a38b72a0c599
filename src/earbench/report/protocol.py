"""A protocol in prose, for any stimulus, task and procedure."""

from collections.abc import Iterator
from typing import Any

from earbench.core.settings import Settings
from earbench.design import Experiment
from earbench.design.condition import Condition
from earbench.report.wording import counted, joined, quantity

Facts = dict[tuple[str, str], str]
"""Phrases, by section and key."""

_WORDS = {
    ("stimulus", "duration"): "duration {} including the ramps",
    ("stimulus", "ramp"): "raised-cosine ramps of {}",
    ("procedure", "deltas"): "Δ of {}",
    ("procedure", "repeats"): "{} trials at each Δ in a block, in random order",
}
_KINDS = {
    "constant": "the method of constant stimuli",
    "m-afc": "forced-choice",
    "4iax": "dual-pair (4IAX)",
    "4iax-modified": "modified dual-pair (4IAX)",
    "abx": "ABX",
    "quest-plus": "QUEST+",
    "staircase": "an up-down staircase",
}
_OPENINGS = {
    "stimulus": "Each sound was {}",
    "paradigm": "Listeners did {}",
    "procedure": "Δ was chosen by {}",
}
_WITHOUT_ANSWER = {"random": "was random", "wrong": "was negative", "right": "was positive"}
_ORDERS = {
    "counterbalanced": "counterbalanced across listeners",
    "shuffled": "shuffled",
    "listed": "in this order",
}


def protocol_sentences(experiment: Experiment) -> Iterator[str]:
    """First what all conditions share, then what each factor changes."""
    facts = [_facts(condition) for condition in experiment.conditions]
    shared = {
        key: phrase
        for key, phrase in facts[0].items()
        if all(other.get(key) == phrase for other in facts)
    }
    for section, opening in _OPENINGS.items():
        details = [p for (s, key), p in shared.items() if s == section and key != "kind"]
        if kind := shared.get((section, "kind")):
            yield f"{opening.format(kind)}{' with ' * bool(details)}{joined(details, 99)}."
        elif details:
            yield f"In all conditions, the {section} had {joined(details, 99)}."
    yield from (f"{p[0].upper()}{p[1:]}." for (s, _), p in shared.items() if s == "sentence")
    for name, factor in experiment.factors.items():
        yield (
            f"The factor “{name}” ({_ORDERS[factor.order]}) had "
            f"{counted(len(factor.values), 'level')}: {_levels(experiment, name, facts)}."
        )
    yield (
        f"A listener was to do {counted(experiment.block_count, 'block')}"
        + (f", {experiment.blocks_per_cell} in each condition." if experiment.factors else ".")
    )


def _levels(experiment: Experiment, name: str, facts: list[Facts]) -> str:
    factor, first = experiment.factors[name], experiment.conditions[0].levels
    if factor.sets:
        what = f"{joined(factor.labels)} of {factor.sets.replace('.', ' ').replace('_', ' ')}"
        return what.replace("timing isi", "silence between the sounds")
    levels = [condition.levels for condition in experiment.conditions]
    each = [facts[levels.index(first | {name: value})] for value in factor.values]
    described = []
    for label, own in zip(factor.labels, each, strict=True):
        differing = [p for key, p in own.items() if any(other.get(key) != p for other in each)]
        described.append(f"{label} ({'; '.join(differing)})" if differing else label)
    return joined(described)


def _facts(condition: Condition) -> Facts:
    stimulus, paradigm, timing = condition.stimulus, condition.paradigm, condition.timing
    vary, unit = condition.vary, "" if condition.vary.unit == "none" else condition.vary.unit
    facts = {("stimulus", "kind"): _article(_kind(stimulus)), **_settings("stimulus", stimulus)}
    for name, rove in condition.roves.items():
        ends = (quantity(end, stimulus.parameters()[name][1]) for end in (rove.low, rove.high))
        facts["stimulus", name] = (
            f"{_spoken(name)} drawn {'log-' * rove.logarithmic}uniformly from {' to '.join(ends)} "
            f"for each {'interval' if rove.per_interval else 'trial'}"
        )
    ear = facts.pop(("stimulus", "ear"), "") and stimulus.ear
    facts["sentence", "ear"] = (
        f"sounds went to {'both ears' if ear == 'both' else f'the {ear} ear'}"
    )
    facts["paradigm", "kind"] = f"{_article(_kind(paradigm))} task"
    facts["paradigm", "intervals"] = f"{counted(paradigm.interval_count, 'sound')} on each trial"
    facts["paradigm", "question"] = f"the question “{paradigm.question}”"
    facts["procedure", "kind"] = _kind(condition.procedure)
    facts |= _settings("procedure", condition.procedure)
    change = "of the target was set to" if vary.sets else "differed from the reference by"
    within = f", in {unit}" if unit else ""
    facts["sentence", "vary"] = f"the {_spoken(vary.parameter)} {change} Δ{within}"
    if paradigm.interval_count > 1:
        facts["sentence", "isi"] = (
            f"sounds were separated by {quantity(timing.isi, 's')} of silence"
        )
    if paradigm.paired and timing.between_pairs is not None:
        facts["sentence", "pairs"] = f"pairs were {quantity(timing.between_pairs, 's')} apart"
    pause = quantity(timing.after_response, "s")
    facts["sentence", "pause"] = f"the next trial began {pause} after the response"
    facts["sentence", "feedback"] = _feedback(condition)
    if practice := condition.practice:
        facts["sentence", "practice"] = (
            f"listeners first practised at Δ = {joined(map(quantity, practice.deltas))} until "
            f"{practice.correct} of the last {practice.out_of} answers were right"
        )
    return facts


def _feedback(condition: Condition) -> str:
    if not condition.feedback.show:
        return "no feedback was given"
    if condition.paradigm.signed and 0 in getattr(condition.procedure, "deltas", ()):
        at_zero = _WITHOUT_ANSWER.get(condition.feedback.no_difference, "was withheld")
        return f"feedback followed each response, and {at_zero} at Δ = 0"
    return "feedback followed each response"


def _settings(section: str, settings: Settings, within: str = "") -> Facts:
    """Every setting by its own name, so that a lab's own kind is described too."""
    facts: Facts = {}
    for name, field in type(settings).model_fields.items():
        value, key = getattr(settings, name), within + name
        if value is None or (not value and value == field.default):
            continue
        if isinstance(value, Settings):
            if kind := _kind(value):
                facts[section, key] = f"{_article(kind)} as {_spoken(key)}"
            facts |= _settings(section, value, f"{key}.")
        else:
            text = _value(value, settings.unit_of(name))
            facts[section, key] = _WORDS.get((section, key), f"{_spoken(key)} {{}}").format(text)
    return facts


def _value(value: Any, unit: str) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, int | float):
        return quantity(value, unit)
    if isinstance(value, Settings):
        return f"({', '.join(_settings('', value).values())})"
    if isinstance(value, tuple | list):
        return joined(_value(each, unit) for each in value)
    return str(value)


def _kind(settings: Settings) -> str:
    kind: str = getattr(settings, "kind", "")
    return _KINDS.get(kind, kind)


def _spoken(key: str) -> str:
    words = key.replace(".", " ").replace("_", " ").split()
    return " ".join(word.upper() if word in ("itd", "ild", "am", "fm") else word for word in words)


def _article(noun: str) -> str:
    return f"{'an' if noun[0].casefold() in 'aeiou' else 'a'} {noun}"

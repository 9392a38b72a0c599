"""A protocol in prose, for any stimulus, task and procedure."""

from collections.abc import Iterator, Mapping
from typing import Any

from earbench.core.settings import Settings, plain_key
from earbench.core.units import counted
from earbench.design import Experiment
from earbench.design.condition import Condition
from earbench.design.factors import Factor
from earbench.procedures.adaptive import Adaptive
from earbench.procedures.base import Procedure
from earbench.procedures.staircase import Staircase
from earbench.report.wording import joined, quantity

Facts = dict[tuple[str, str], str]
"""Phrases, by section and key."""

_WORDS = {
    ("stimulus", "duration"): "duration {} (any ramps included)",
    ("stimulus", "ramp"): "raised-cosine ramps of {}",
    ("stimulus", "ear"): "presentation to the {} ear",
    ("stimulus", "filter_after_am"): "filtering after the modulation",
    ("stimulus", "low"): "a lower edge of {}",
    ("stimulus", "high"): "an upper edge of {}",
    ("stimulus", "lowest"): "lowest harmonic {}",
    ("stimulus", "highest"): "highest harmonic {}",
    ("stimulus", "spectrum"): "a {} spectrum",
    ("stimulus", "phases"): "{} phases",
    ("stimulus", "frozen"): "the same sample of noise each time",
    ("stimulus", "after_masker"): "an onset {} after the masker's end",
    ("procedure", "deltas"): "the values {}, in random order",
    ("procedure", "repeats"): "{} trials of each value in a block",
    ("procedure", "min"): "Δ no lower than {}",
    ("procedure", "max"): "Δ no higher than {}",
    ("procedure", "scale"): "a {} scale",
    ("procedure", "levels"): "{} possible values",
    ("procedure", "trials"): "{} trials in a track",
    ("procedure", "curve"): "the curve “{}”",
    ("procedure", "lapses"): "lapse rates of {}",
}
_KINDS = {
    "constant": "the method of constant stimuli",
    "m-afc": "forced-choice",
    "4iax": "dual-pair (4IAX)",
    "4iax-modified": "modified dual-pair (4IAX)",
    "abx": "ABX",
    "quest-plus": "QUEST+",
    "clicks": "click stimulus",
    "file": "recording",
    "harmonics": "harmonic complex",
}
_QUIET = ("ear", "itd_type")  # Their defaults go without saying.
_MODULATIONS = {"am": "amplitude modulation", "fm": "frequency modulation"}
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
    facts = [_facts(condition, _set_by_factors(experiment)) for condition in experiment.conditions]
    shared = {
        key: phrase
        for key, phrase in facts[0].items()
        if all(other.get(key) == phrase for other in facts)
    }
    for section, opening in _OPENINGS.items():
        details = [p for (s, key), p in shared.items() if s == section and key != "kind"]
        if kind := shared.get((section, "kind")):
            yield f"{opening.format(kind)}{' with ' * bool(details)}{_series(details)}."
        elif details:
            name = section.replace("paradigm", "task")
            yield f"In all conditions, the {name} had {_series(details)}."
    yield from (f"{p[0].upper()}{p[1:]}." for (s, _), p in shared.items() if s == "sentence")
    for name, factor in experiment.factors.items():
        yield (
            f"The factor “{name}” ({_ORDERS[factor.order]}) had "
            f"{counted(len(factor.values), 'level')}: {_levels(experiment, name, facts)}."
        )
    yield (
        f"A listener was to do {counted(experiment.block_count, 'block')}"
        + (
            f", {experiment.blocks_per_cell} for each combination of levels."
            if experiment.factors
            else "."
        )
    )


def _levels(experiment: Experiment, name: str, facts: list[Facts]) -> str:
    factor, first = experiment.factors[name], experiment.conditions[0].levels
    if _path(factor) == ["timing", "isi"]:
        return f"{joined(factor.labels)} of silence between the sounds"
    levels = [condition.levels for condition in experiment.conditions]
    each = [facts[levels.index(first | {name: value})] for value in factor.values]
    described = []
    for label, own in zip(factor.labels, each, strict=True):
        differing = [p for key, p in own.items() if any(other.get(key) != p for other in each)]
        described.append(f"{label} ({'; '.join(differing)})" if differing else label)
    return joined(described)


def _path(factor: Factor) -> list[str]:
    return [plain_key(key) for key in (factor.sets or "").split(".")]


def _set_by_factors(experiment: Experiment) -> dict[str, str]:
    """Words in place of these values, so that all else about a masker, say, is told once."""
    return {
        ".".join(path[1:]): f"set by the factor “{name}”"
        for name, factor in experiment.factors.items()
        if (path := _path(factor))[0] == "stimulus" and path[1:] != ["kind"]
    }


def _facts(condition: Condition, set_by_factors: dict[str, str]) -> Facts:
    stimulus, paradigm, timing = condition.stimulus, condition.paradigm, condition.timing
    vary = condition.vary
    changing = dict(set_by_factors)
    for name, rove in condition.roves.items():
        ends = (quantity(end, stimulus.parameters()[name][1]) for end in (rove.low, rove.high))
        changing[name] = (
            f"drawn {'log-' * rove.logarithmic}uniformly from {' to '.join(ends)} "
            f"for each {'interval' if rove.per_interval else 'trial'}"
        )
    facts = {("stimulus", "kind"): _article(_kind(stimulus))}
    facts |= {("stimulus", name): p for name, p in _phrases("stimulus", stimulus, changing).items()}
    if stimulus.ear == "both" and "ear" not in changing:
        facts["stimulus", "ear"] = "presentation to both ears"
    facts["paradigm", "kind"] = f"{_article(_kind(paradigm))} task"
    facts["paradigm", "intervals"] = f"{counted(paradigm.interval_count, 'sound')} on each trial"
    facts["paradigm", "question"] = f"the question “{paradigm.question}”"
    facts |= _procedure(condition.procedure, paradigm.chance)
    change = "of the target was set to" if vary.sets else "differed from the reference by"
    within = f", in {'µs' if vary.unit == 'us' else vary.unit}" if vary.unit else ""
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


def _procedure(procedure: Procedure, chance: float) -> Facts:
    if isinstance(procedure, Staircase):
        facts = _staircase(procedure, chance)
    else:
        facts = {("procedure", "kind"): _kind(procedure), **_settings("procedure", procedure)}
    facts.pop(("procedure", "tracks"), None)
    if isinstance(procedure, Adaptive) and procedure.track_count > 1:
        facts["procedure", "tracks"] = f"{procedure.track_count} interleaved tracks in a block"
    return facts


def _staircase(rule: Staircase, chance: float) -> Facts:
    first, *later = map(quantity, rule.sizes)
    steps = f"steps {'by a factor ' * bool(rule.factors)}of {first}"
    for size, reversal in zip(later, rule.change_at, strict=True):
        when = "from" if rule.reversal_step == "new" else "after"
        steps += f", then {size} {when} reversal {reversal}"
    ends = {"reversal": rule.stop_reversals, "trial": rule.trials}
    phrases = {
        "kind": f"a {rule.down}-down {rule.up}-up staircase",
        "target": f"a target of {rule.target(chance):.1%} correct",
        "start": f"a start at {joined(map(quantity, rule.start))}",
        "steps": steps,
        "weight": f"moves up {rule.up_weight:g} times those down" * (rule.up_weight != 1),
        "end": f"an end after {' or '.join(counted(n, what) for what, n in ends.items() if n)}",
    }
    general = _settings("procedure", rule)
    limits = {key: general[key] for key in general if key[1] in ("min", "max")}
    return {("procedure", key): phrase for key, phrase in phrases.items() if phrase} | limits


def _feedback(condition: Condition) -> str:
    if not condition.feedback.show:
        return "no feedback was given"
    if condition.paradigm.signed and 0 in getattr(condition.procedure, "deltas", ()):
        at_zero = _WITHOUT_ANSWER.get(condition.feedback.no_difference, "was withheld")
        return f"feedback followed each response, and {at_zero} at Δ = 0"
    return "feedback followed each response"


def _settings(section: str, settings: Settings) -> Facts:
    """Every setting by its own name, so that a lab's own kind is described too."""
    return {(section, name): phrase for name, phrase in _phrases(section, settings, {}).items()}


def _phrases(section: str, settings: Settings, changing: Mapping[str, str]) -> dict[str, str]:
    """`changing` has words that stand for the values of roved parameters and of factors."""
    phrases = {}
    for name, field in type(settings).model_fields.items():
        value = getattr(settings, name)
        unused = value is None or (value == field.default and (not value or name in _QUIET))
        if name in changing:
            phrases[name] = f"{_spoken(name)} {changing[name]}"
        elif isinstance(value, Settings):
            prefix = f"{name}."
            inner = {k.removeprefix(prefix): v for k, v in changing.items() if k.startswith(prefix)}
            details = ", ".join(_phrases(section, value, inner).values())
            what = f"{_kind(value)} {_spoken(name)}".strip()
            phrases[name] = f"{what if name in _MODULATIONS else _article(what)} ({details})"
        elif not unused:
            text = _value(value, settings.unit_of(name))
            phrases[name] = _WORDS.get((section, name), f"{_spoken(name)} {{}}").format(text)
    return phrases


def _value(value: Any, unit: str) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, int | float):
        return quantity(value, unit)
    if isinstance(value, Settings):
        return f"({', '.join(_phrases('', value, {}).values())})"
    if isinstance(value, tuple | list):
        return joined(_value(each, unit) for each in value)
    return str(value)


def _series(phrases: list[str]) -> str:
    """Semicolons part phrases that hold lists of their own."""
    if len(phrases) > 1 and any(", " in phrase or " and " in phrase for phrase in phrases):
        return f"{'; '.join(phrases[:-1])}; and {phrases[-1]}"
    return joined(phrases, 99)


def _kind(settings: Settings) -> str:
    kind: str = getattr(settings, "kind", "")
    return _KINDS.get(kind, kind)


def _spoken(key: str) -> str:
    words = key.replace(".", " ").replace("_", " ").split()
    names = _MODULATIONS | {"at": "position", "itd": "ITD", "ild": "ILD"}
    return " ".join(names.get(word, word) for word in words)


def _article(noun: str) -> str:
    return f"{'an' if noun[0].casefold() in 'aeiou' else 'a'} {noun}"

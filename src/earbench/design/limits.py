"""Finding how far a track can go before its sounds stop being valid or playable."""

from collections.abc import Callable

from earbench.core.trial import Span

_MOST_PROBES = 20


def widest(start: Span, reach: Span, fits: Callable[[float], bool]) -> Span:
    """Widen `start` towards `reach` as far as Δ fits. A limit that is found has three digits."""
    return _furthest(start[0], reach[0], fits), _furthest(start[1], reach[1], fits)


def _furthest(good: float, bad: float, fits: Callable[[float], bool]) -> float:
    if bad == good or fits(bad):
        return bad
    for _ in range(_MOST_PROBES):
        # Zero is a common bound, and halving would never land on it.
        middle = 0.0 if good * bad < 0 else float(f"{(good + bad) / 2:.3g}")
        if not min(good, bad) < middle < max(good, bad):
            break
        good, bad = (middle, bad) if fits(middle) else (good, middle)
    return good

"""What each of the participant's screens looks like."""

from earbench.design.condition import Condition
from earbench.design.text import Text, fill
from earbench.lab.window import BACKGROUND, Label, Point, Scene, Shape
from earbench.store.events import Verdict

_WHITE, _GREY, _DIM, _BLUE = "#f2f2f2", "#aab2ba", "#3a4148", "#6cb6ff"
_GREEN, _RED = "#3ddc84", "#ff5c4d"
_TICK = ((-6, 0.5), (-4.2, 2.3), (-1.8, -0.1), (4.2, 5.9), (6, 4.1), (-1.8, -3.7))
_CROSS = (
    (0, 1.8), (3.2, 5), (5, 3.2), (1.8, 0), (5, -3.2), (3.2, -5),
    (0, -1.8), (-3.2, -5), (-5, -3.2), (-1.8, 0), (-5, 3.2), (-3.2, 5),
)  # fmt: skip


def message(title: str, body: str, footer: str = "") -> Scene:
    labels = [
        Label(title, (0, 0.33), 0.06, (1.3, 0.16), _WHITE),
        Label(body, (0, -0.02), 0.04, (1.2, 0.52), _WHITE),
        Label(footer, (0, -0.36), 0.035, (1.3, 0.1), _BLUE),
    ]
    return [label for label in labels if label.text.strip()]


def progress_bar(caption: str, fraction: float) -> Scene:
    # In steps, so that a long session draws from a bounded set of shapes.
    done = round(fraction * 40) / 40 * 0.8
    scene: Scene = [
        _box((0, -0.45), (0.8, 0.01), _DIM),
        Label(caption, (0, -0.41), 0.025, (1.2, 0.05), _GREY),
    ]
    return [*scene, _box((done / 2 - 0.4, -0.45), (done, 0.01), _GREY)] if done else scene


def listening(condition: Condition, sounding: int | None = None) -> Scene:
    """`sounding` is the index of the interval to mark."""
    paradigm = condition.paradigm
    scene: list[Label | Shape] = [Label(condition.text.listen, (0, 0.2), 0.06, (1.3, 0.2), _GREY)]
    if not paradigm.mark_intervals:
        return [*scene, _box((0, 0), (0.06, 0.006), _GREY), _box((0, 0), (0.006, 0.06), _GREY)]
    count = paradigm.interval_count
    places = [index + (index // 2 * 0.6 if paradigm.paired else 0) for index in range(count)]
    pitch = min(0.18, 1.2 / (places[-1] + 1))
    for index, place in enumerate(places):
        centre = ((place - places[-1] / 2) * pitch, 0)
        scene.append(
            _box(centre, (0.75 * pitch, 0.75 * pitch), _WHITE if index == sounding else _DIM)
        )
    return scene


def answering(condition: Condition) -> Scene:
    paradigm = condition.paradigm
    count = paradigm.answer_count
    scene: list[Label | Shape] = [Label(paradigm.question, (0, 0.2), 0.06, (1.3, 0.24), _WHITE)]
    pitch = min(0.4, 1.25 / count)
    for index in range(count):
        across = (index - (count - 1) / 2) * pitch
        scene.append(_box((across, -0.04), (0.11, 0.11), _BLUE))
        scene.append(Label(str(index + 1), (across, -0.04), 0.06, (0.11, 0.11), BACKGROUND))
        if paradigm.answers:
            word = paradigm.answers[index]
            scene.append(Label(word, (across, -0.17), 0.04, (0.92 * pitch, 0.12), _WHITE))
    return scene


def feedback(text: Text, verdict: Verdict | None) -> Scene:
    """A word and a symbol as well as a colour, for colour-blind listeners."""
    if verdict is None:
        return []
    outline, word, colour = (
        (_TICK, text.right, _GREEN) if verdict == "right" else (_CROSS, text.wrong, _RED)
    )
    symbol = Shape(tuple((x * 0.016, y * 0.016 + 0.08) for x, y in outline), colour)
    return [symbol, Label(word, (0, -0.1), 0.08, (1.3, 0.18), colour)]


def instructions(title: str, condition: Condition, *, returning: bool) -> Scene:
    text = condition.text
    body = fill(text.instructions, question=condition.paradigm.question)
    return message(text.welcome_back if returning else title, body, text.press_space)


def _box(centre: Point, size: Point, colour: str) -> Shape:
    signs = ((-1, -1), (1, -1), (1, 1), (-1, 1))
    corners = tuple((centre[0] + x * size[0] / 2, centre[1] + y * size[1] / 2) for x, y in signs)
    return Shape(corners, colour)

"""The participant's full-screen PsychoPy window, which draws a scene when it changes."""

import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

from earbench.core.errors import EarbenchError
from earbench.lab.keyboard import Keyboard

BACKGROUND = "#1f2327"
Point = tuple[float, float]
"""In screen heights from the centre."""

_SCRIPTS = {"left-to-right": "LTR", "right-to-left": "RTL", "arabic": "Arabic"}


@dataclass(frozen=True)
class Label:
    text: str
    centre: Point
    size: float
    """The letters' height. They shrink until the text fits in `box`."""
    box: Point
    colour: str


@dataclass(frozen=True)
class Shape:
    corners: tuple[Point, ...]
    colour: str


Scene = Sequence[Label | Shape]


class Window:
    def __init__(self, screen: int = 1, font: str = "", script: str = "left-to-right") -> None:
        os.environ["PSYCHOPYNOPACKAGES"] = "1"  # Or its import rewrites sys.path and PATH.
        try:
            import pyglet
            from psychopy import logging, visual

            logging.console.setLevel(logging.CRITICAL)  # Its warnings go to standard output.
            self._window = visual.Window(
                fullscr=True,
                screen=screen - 1,
                units="height",
                color=BACKGROUND,
                allowGUI=False,
                waitBlanking=False,
                checkTiming=False,
                gammaErrorPolicy="ignore",
                autoLog=False,
            )
        except Exception as error:  # pyglet has no common class for these.
            raise EarbenchError(
                f"no window could be opened ({error})",
                remedy="Run this on the booth's own desktop, with a display and OpenGL.",
            ) from None
        # PsychoPy takes the first screen if the one asked for is absent.
        screens = len(pyglet.canvas.get_display().get_screens())
        own_x_screen = sys.platform == "linux" and self._window.backend.screenID == screen - 1
        if screen > screens and not own_x_screen:
            self._window.close()
            cause = f"the rig asks for screen {screen}, and there are {screens}"
            raise EarbenchError(cause, remedy="Plug it in, or change `screen` in the rig file.")
        # A flip that waits for the display would delay the keys. On macOS, PsychoPy would also
        # wait for a signal that never comes before macOS 14, whose API it needs.
        self._window.winHandle.set_vsync(False)
        vars(self._window.backend).pop("refreshEventHandlerMacOS", None)
        self._window.mouseVisible = False
        self._window.winHandle.set_caption("earbench")
        self._window.winHandle.push_handlers(on_expose=self._forget_scene)
        self._visual, self._font, self._script = visual, font, _SCRIPTS[script]
        self._shown: Scene | None = None
        self._stimulus = lru_cache(maxsize=128)(self._make_stimulus)
        self.keyboard = Keyboard(self._window.winHandle)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stimulus.cache_clear()
        self._window.close()

    def prepare(self, scene: Scene) -> None:
        """Lay out a scene ahead of time, so that showing it is quick."""
        for item in scene:
            self._stimulus(item)

    def show(self, scene: Scene) -> None:
        if scene != self._shown:
            self._shown = scene
            for item in scene:
                self._stimulus(item).draw()
            self._window.flip()

    def _forget_scene(self) -> None:
        self._shown = None

    def _make_stimulus(self, item: Label | Shape) -> Any:
        if isinstance(item, Shape):
            return self._visual.ShapeStim(
                self._window,
                vertices=item.corners,
                fillColor=item.colour,
                lineColor=None,
                autoLog=False,
            )
        # On a Retina display, text is measured in points, and `size` in pixels.
        width, height = self._window.size / (2 if self._window.useRetina else 1)
        size, widest = item.size, min(item.box[0], 0.95 * width / height)
        while True:
            text = self._visual.TextStim(
                self._window,
                text=item.text,
                font=self._font or "Arial",
                pos=item.centre,
                height=size,
                wrapWidth=widest,
                color=item.colour,
                languageStyle=self._script,
                autoLog=False,
            )
            across, down = (pixels / height for pixels in text.boundingBox)
            if (across <= 1.05 * widest and down <= item.box[1]) or size < 0.012:
                return text
            size *= 0.85

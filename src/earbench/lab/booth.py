"""The window and the sound card, watched together."""

import time
from contextlib import suppress

from earbench.lab import keyboard
from earbench.lab.keyboard import Press
from earbench.lab.player import AudioFailure, Player
from earbench.lab.window import Scene, Window
from earbench.session.loop import Stopped

_POLL = 0.001  # s
_STOPS = {keyboard.ESCAPE: "stopped with Escape", keyboard.CLOSED: "the window was closed"}
_PAUSES = {keyboard.PAUSE: "paused", keyboard.UNFOCUSED: "the window lost focus"}


class Booth:
    def __init__(self, window: Window, player: Player) -> None:
        self.window = window
        self.player = player
        self.stop: str | None = None
        """Why the session has to end."""
        self.pause: str | None = None
        """Why it has to pause."""

    def look(self) -> list[Press]:
        """Wait a moment, and return new presses. A stop or a pause silences the card at once."""
        time.sleep(_POLL)
        presses = self.window.keyboard.poll()
        for press in presses:
            if press.key in _STOPS | _PAUSES:
                self.player.hush()
                self.stop = self.stop or _STOPS.get(press.key)
                self.pause = self.pause or _PAUSES.get(press.key)
        self.player.poll()
        return presses

    def raise_if_stopped(self) -> None:
        if self.stop:
            raise Stopped(self.stop)

    def take_leave(self, scene: Scene, not_before: float = 0.0) -> None:
        """The last screen. All is saved and nothing more will play, so any end will do."""
        with suppress(Stopped, AudioFailure, KeyboardInterrupt):
            self.wait_for_space(scene, not_before)

    def wait_for_space(self, scene: Scene, not_before: float = 0.0) -> None:
        """Show a screen until space is pressed on it. That also ends a pause."""
        while time.perf_counter() < not_before and not self.stop:
            self.look()
        self.raise_if_stopped()
        self.window.prepare(scene)
        self.look()  # Earlier presses do not count.
        while True:
            self.window.show(scene)
            pressed = any(press.key == keyboard.SPACE for press in self.look())
            self.raise_if_stopped()
            if pressed:
                self.pause = None
                return

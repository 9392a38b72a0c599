"""Fresh key presses in one pyglet window.

PsychoPy's own keyboards miss quick taps, or catch typing in other windows.
"""

import sys
import time
from dataclasses import dataclass
from typing import Any

SPACE, ESCAPE, PAUSE = "space", "escape", "pause"
UNFOCUSED, CLOSED = "unfocused", "closed"

# Keys 1 to 9 of the numpad with NumLock off.
_NUMPAD = ("END", "DOWN", "PAGE_DOWN", "LEFT", "BEGIN", "RIGHT", "HOME", "UP", "PAGE_UP")
_VK_CLEAR = 0x0C  # Numpad 5 on Windows, for which pyglet has no name.
_REPEAT_GAP = 0.01  # s. X11 repeats a held key as a release and a press at once.


@dataclass(frozen=True)
class Press:
    key: str
    """A digit, or one of this module's names."""
    time: float
    """When it was noticed, on `time.perf_counter`."""
    not_before: float
    """The look before that, which did not find it yet."""


class Keyboard:
    def __init__(self, handle: Any) -> None:
        from pyglet.window import key

        self._handle = handle
        self._symbols = key
        self._names = _key_names(key)
        self._released: dict[int, float] = {}
        self._presses: list[Press] = []
        self._last_look = time.perf_counter()
        handle.push_handlers(
            on_key_press=self._on_press,
            on_key_release=self._on_release,
            on_deactivate=lambda: self._add(UNFOCUSED),
            on_close=lambda: self._add(CLOSED),
        )

    def poll(self) -> list[Press]:
        """What has been pressed since the last call."""
        look = time.perf_counter()
        self._handle.dispatch_events()
        presses, self._presses, self._last_look = self._presses, [], look
        return presses

    def _on_press(self, symbol: int, modifiers: int) -> bool:
        repeated = time.perf_counter() - self._released.get(symbol, 0.0) < _REPEAT_GAP
        # Unshifted, the first key of a French number row is &.
        french = symbol == self._symbols.AMPERSAND and not modifiers & self._symbols.MOD_SHIFT
        if (name := "1" if french else self._names.get(symbol)) and not repeated:
            self._add(name)
        return True

    def _on_release(self, symbol: int, modifiers: int) -> None:
        self._released[symbol] = time.perf_counter()
        # On X11 pyglet mutes a symbol until its release. If Shift or NumLock changed meanwhile,
        # the release has another symbol, and the key would stay dead.
        getattr(self._handle, "pressed_keys", set()).clear()

    def _add(self, key: str) -> bool:
        self._presses.append(Press(key, time.perf_counter(), self._last_look))
        return True  # Tells pyglet that it is handled.


def _key_names(key: Any) -> dict[int, str]:
    names = {key.SPACE: SPACE, key.ESCAPE: ESCAPE, key.P: PAUSE, key.PAUSE: PAUSE}
    for digit, unlocked in enumerate(_NUMPAD, 1):
        symbols = [getattr(key, name) for name in (f"_{digit}", f"NUM_{digit}", f"NUM_{unlocked}")]
        if sys.platform == "win32":  # There, these are the same as the cursor keys.
            cursor = getattr(key, unlocked.replace("_", ""))
            symbols.append(key.user_key(_VK_CLEAR) if unlocked == "BEGIN" else cursor)
        elif sys.platform == "linux":  # A number row with letters such as é comes by position.
            symbols.append(key.user_key(9 + digit))
        names |= dict.fromkeys(symbols, str(digit))
    if sys.platform == "linux":  # So does P on a Cyrillic or Greek keyboard.
        names[key.user_key(33)] = PAUSE
    return names

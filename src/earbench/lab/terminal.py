"""The technician's terminal, with the rig's sound card behind it."""

import os
import sys

from earbench.core.errors import EarbenchError, printable
from earbench.lab.player import Player
from earbench.session.output import Codes


def tell(news: str, end: str = "\n") -> None:
    """The work in the booth goes on, even if the pipe or terminal that takes this has closed."""
    try:
        print(printable(news), end=end, flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


class Terminal:
    def __init__(self, player: Player) -> None:
        self._player = player

    def say(self, text: str) -> None:
        tell(text)

    def ask(self, question: str, playing: Codes | None = None) -> str:
        if playing is not None:
            self._player.play(playing)
        try:
            typed = printable(input(f"{printable(question)}: ").strip())
        except (EOFError, KeyboardInterrupt):
            tell("")
            raise EarbenchError("stopped before the end, without a result") from None
        self._player.hush()
        self._player.wait()
        self._player.poll()  # A reading does not count if the card has gone meanwhile.
        return typed

"""The technician's terminal, with the rig's sound card behind it."""

from earbench.core.errors import EarbenchError
from earbench.lab.player import Player
from earbench.session.output import Codes


class Terminal:
    def __init__(self, player: Player) -> None:
        self._player = player

    def say(self, text: str) -> None:
        print(text, flush=True)

    def ask(self, question: str, playing: Codes | None = None) -> str:
        if playing is not None:
            self._player.play(playing)
        try:
            typed = input(f"{question}: ").strip()
        except (EOFError, KeyboardInterrupt):
            print()
            raise EarbenchError("stopped before the end, without a result") from None
        self._player.hush()
        self._player.wait()
        self._player.poll()  # A reading does not count if the card has gone meanwhile.
        return typed

"""The session's side of the audio process."""

import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Self

from earbench.core.errors import EarbenchError
from earbench.design.rig import RigFile
from earbench.lab.messages import Failed, Finished, Hush, Open, Play, Ready, Report, Started
from earbench.session.output import Codes

_START_WITHIN = 30.0  # s
_HUNG_AFTER = 1.5  # s without a word; the process speaks ten times a second.
_MOST_DROPOUTS = 10
_RESTART = "Check the sound card, then run the same command again."


class AudioFailure(EarbenchError):
    """The card could not be opened, or has stopped."""


def check_dropouts(in_a_row: int) -> None:
    if in_a_row >= _MOST_DROPOUTS:
        raise AudioFailure(
            f"{in_a_row} sounds in a row had a dropout",
            remedy="Close other programs and run `earbench check`, then run this again.",
        )


@dataclass
class Cue:
    """One buffer's fate, which `Player.poll` keeps up to date."""

    onset: float | None = None
    finished: Finished | None = None


class Player:
    """One stream, open until the end of the `with` block. It never moves to another output."""

    def __init__(self, wanted: Open, rig_file: Path | None = None) -> None:
        self.rate = 0
        self._rig_file = rig_file
        self._cue = Cue(finished=Finished(dropout=False))
        self._reports: SimpleQueue[Report] = SimpleQueue()
        self._last_report = time.perf_counter()
        self._failure: Failed | None = None
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "earbench.lab.audio_process"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            # Ctrl+C and the closing of the terminal must not reach it: it has to fade out first.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        # Both directions have a thread, so that a hung driver cannot hang the session.
        self._sender = ThreadPoolExecutor(1)
        threading.Thread(target=self._receive, daemon=True).start()
        self._send(wanted)

    @classmethod
    @contextmanager
    def for_rig(cls, rig: RigFile, inputs: tuple[int, int] | None = None) -> Iterator[Self]:
        device = rig.rig.device
        outputs = device.outputs.left, device.outputs.right
        wanted = Open(device.name, device.host_api, rig.rig.sample_rate, outputs, inputs)
        with rig.reserved(), cls(wanted, rig.path) as player:
            yield player

    def __enter__(self) -> Self:
        try:
            while not self.rate:
                self.poll(wait=0.05)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        assert self._process.stdin
        self._sender.submit(self._process.stdin.close)
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(timeout=0 if self._failure else 1.0)
        self._process.kill()
        self._process.wait()
        self._sender.shutdown()

    def play(self, codes: Codes, at: float = 0.0) -> Cue:
        """Start a buffer at a time of `time.perf_counter`, or as soon as possible after it."""
        self.wait()
        self._cue = Cue()
        self._send(Play(codes, at))
        return self._cue

    def hush(self) -> None:
        self._send(Hush())

    def wait(self) -> Finished:
        """Return when the last buffer has left the card."""
        while not self._cue.finished:
            self.poll(wait=0.05)
        return self._cue.finished

    def poll(self, wait: float = 0.0) -> None:
        """Take in the audio process's news, and raise AudioFailure if the card is gone."""
        with suppress(Empty):
            while not self._failure:
                match self._reports.get(timeout=wait):
                    case Ready(rate):
                        self.rate = rate
                    case Started(onset):
                        self._cue.onset = onset
                    case Finished() as finished:
                        self._cue.finished = finished
                    case Failed() as failure:
                        self._failure = failure
                wait = 0.0
        if time.perf_counter() - self._last_report > (_HUNG_AFTER if self.rate else _START_WITHIN):
            self._failure = self._failure or Failed("the sound driver does not respond", _RESTART)
        if failed := self._failure:
            raise AudioFailure(failed.cause, remedy=failed.remedy, file=self._rig_file)

    def _send(self, message: Open | Play | Hush) -> None:
        def write() -> None:  # If the process has ended, `_receive` reports it.
            assert self._process.stdin
            pickle.dump(message, self._process.stdin, pickle.HIGHEST_PROTOCOL)
            self._process.stdin.flush()

        self._sender.submit(write)

    def _receive(self) -> None:
        assert self._process.stdout
        with self._process.stdout as pipe, suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                report = pickle.load(pipe)
                self._last_report = time.perf_counter()
                self._reports.put(report)
        self._reports.put(Failed("the sound card's process has ended", _RESTART))

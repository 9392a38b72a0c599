"""The child process that holds the stream, where drawing and garbage collection cannot starve it.

Pickled messages come on standard input and go to standard output. When the input ends, because the
session has finished or died, the sound fades and this process exits.
"""

import gc
import os
import pickle
import sys
import threading
import time
from contextlib import suppress
from dataclasses import replace
from queue import Empty, SimpleQueue
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from earbench.core.errors import EarbenchError
from earbench.lab.deck import Deck, LatenessDetector
from earbench.lab.devices import (
    WASAPI,
    OutputDevice,
    choose_output,
    exact_settings,
    list_outputs,
    load_sounddevice,
)
from earbench.lab.messages import Alive, Failed, Finished, Open, Play, Ready, Report

_LATENCY = 0.04  # s. As long as it can be, if Escape is to silence the card within 100 ms.
_LOST_AFTER = 1.0  # s without a callback
_RECONNECT = "Check its cable and power, then run the same command again."


class _Card:
    def __init__(self, wanted: Open, reports: SimpleQueue[Report]) -> None:
        self._reports = reports
        self._inputs = wanted.inputs
        self._recorded: list[NDArray[np.float32]] = []
        self._channels = max(wanted.outputs)
        sounddevice = load_sounddevice(asio=wanted.host_api == "ASIO")
        device = _find(sounddevice, wanted)
        self.rate = wanted.rate or device.default_rate
        self._stream = self._open(sounddevice, device, exact=wanted.name is not None)
        # For a JACK port that states no latency, PortAudio's unsigned sum comes to 27 hours.
        stated = np.atleast_1d(self._stream.latency)
        latencies = np.where(stated < 2.0, stated, _LATENCY)
        self._latency = float(latencies[-1])
        tail = float(latencies.sum()) + (0.2 if wanted.inputs else 0.0)
        self.deck = Deck(self.rate, wanted.outputs, tail, self._report)
        self._lateness = LatenessDetector(self.rate) if device.host_api == WASAPI else None
        self._stream.start()
        self.last_callback = time.perf_counter()

    def _open(self, sounddevice: Any, device: OutputDevice, *, exact: bool) -> Any:
        if self._channels > device.channels:
            cause = f"{device} has {device.channels} outputs, not {self._channels}"
            raise EarbenchError(cause, remedy="Correct device.outputs.")
        options = {
            "device": device.index,
            "samplerate": self.rate,
            "latency": _LATENCY,
            "dither_off": True,
            "extra_settings": exact_settings(sounddevice, device.host_api) if exact else None,
        }
        try:
            if self._inputs:
                options["device"] = (_input_index(sounddevice, device), device.index)
                # Cards seldom record floats themselves, so the input may be converted.
                recording = exact_settings(sounddevice, device.host_api, any_format=True)
                options["extra_settings"] = (recording, options["extra_settings"])
                stream = sounddevice.RawStream(
                    channels=(max(self._inputs), self._channels),
                    dtype=("float32", "int24"),
                    callback=self._record_and_play,
                    **options,
                )
            else:
                stream = sounddevice.RawOutputStream(
                    channels=self._channels, dtype="int24", callback=self._play, **options
                )
        except sounddevice.PortAudioError as error:
            raise EarbenchError(
                f"{device} does not open at {self.rate} Hz and 24 bits ({error.args[0]}); "
                f"its own sample rate is {device.default_rate} Hz",
                remedy="Set the card to the rig's sample_rate, check the channel numbers, and "
                "close other programs that use it.",
            ) from None
        if round(stream.samplerate) != self.rate:  # ALSA takes any rate within 1%.
            cause = f"{device} runs at a sample rate of {stream.samplerate:g} Hz, not {self.rate}"
            raise EarbenchError(cause, remedy="Give the rig a sample_rate that the card has.")
        return stream

    def _play(self, buffer: Any, frames: int, times: Any, status: Any) -> None:
        out = np.frombuffer(buffer, np.uint8).reshape(frames, self._channels, 3)
        out[:] = 0
        try:
            now = self.last_callback = time.perf_counter()
            delay = times.outputBufferDacTime - times.currentTime
            late = self._lateness is not None and self._lateness.is_late(now, frames)
            # Several host APIs give times that are zero or unrelated.
            heard_at = now + (delay if 0 < delay < 0.5 else self._latency)
            self.deck.fill(out, heard_at, status.output_underflow or status.input_overflow or late)
        except Exception as error:  # PortAudio would stop the stream and tell nobody.
            out[:] = 0
            self._reports.put(Failed(f"the audio callback failed ({error!r})", _RECONNECT))

    def _record_and_play(self, recorded: Any, buffer: Any, frames: int, *rest: Any) -> None:
        if self.deck.busy and self._inputs:
            samples = np.frombuffer(recorded, np.float32).reshape(frames, -1)
            self._recorded.append(samples[:, [channel - 1 for channel in self._inputs]])
        self._play(buffer, frames, *rest)

    def _report(self, report: Report) -> None:
        if isinstance(report, Finished) and self._recorded:
            report = replace(report, recording=np.concatenate(self._recorded))
            self._recorded = []
        self._reports.put(report)

    def close(self) -> None:
        self.deck.hush()
        while self.deck.busy:  # Stopping discards what is queued, which would click.
            time.sleep(0.005)
        self._stream.close()


def _find(sounddevice: Any, wanted: Open) -> OutputDevice:
    outputs = list_outputs(sounddevice)
    if wanted.name is not None:
        return choose_output(outputs, wanted.name, wanted.host_api)
    if not outputs:
        raise EarbenchError("there is no sound output")
    return next(
        (each for each in outputs if each.index == sounddevice.default.device[1]), outputs[0]
    )


def _input_index(sounddevice: Any, output: OutputDevice) -> int:
    """The card's own inputs. WASAPI lists them apart, with the card's name in brackets."""
    own = sounddevice.query_devices(output.index)
    card = own["name"][max(0, own["name"].find("(")) :]
    for device in (own, *sounddevice.query_devices()):
        same_card = device["hostapi"] == own["hostapi"] and card in device["name"]
        if same_card and device["max_input_channels"]:
            return int(device["index"])
    raise EarbenchError(f"{output} has no inputs", remedy="Remove the loopback from the rig file.")


def _send(report: Report, pipe: BinaryIO) -> None:
    with suppress(OSError):  # The session has died, and the end of our input will say so.
        pickle.dump(report, pipe)
        pipe.flush()


def _report_forever(card: _Card, reports: SimpleQueue[Report], pipe: BinaryIO) -> None:
    while True:
        try:
            _send(reports.get(timeout=0.1), pipe)
        except Empty:
            # PortAudio has no word for a lost device. Its callbacks just stop.
            lost = time.perf_counter() - card.last_callback > _LOST_AFTER
            _send(Failed("the sound card has stopped", _RECONNECT) if lost else Alive(), pipe)


def main() -> None:
    pipe = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Drivers print.
    reports: SimpleQueue[Report] = SimpleQueue()
    try:
        card = _Card(pickle.load(sys.stdin.buffer), reports)
    except Exception as error:
        known = error if isinstance(error, EarbenchError) else None
        cause = known.cause if known else f"the sound card does not start ({error})"
        _send(Failed(cause, known.remedy if known else _RECONNECT), pipe)
        os._exit(1)
    gc.freeze()
    sys.setswitchinterval(0.001)
    reports.put(Ready(card.rate))
    threading.Thread(target=_report_forever, args=(card, reports, pipe), daemon=True).start()
    try:
        while True:
            command = pickle.load(sys.stdin.buffer)
            if isinstance(command, Play):
                card.deck.load(command)
            else:
                card.deck.hush()
    finally:
        threading.Timer(0.5, os._exit, [0]).start()  # Closing hangs if the device has gone.
        card.close()  # ASIO and WASAPI drivers belong to the thread that opened them.
        os._exit(0)


if __name__ == "__main__":
    main()

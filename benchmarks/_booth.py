"""What the benchmarks in the virtual booth share. They need Linux."""

import os
import time
from collections import deque
from contextlib import contextmanager

import _fitting  # noqa: F401  It puts the tests' helpers on the path.
import numpy as np
from Xlib import XK, X
from Xlib.ext import xtest


def tap(display, key):
    """Press a key without starting a process, and return when."""
    code = display.keysym_to_keycode(XK.string_to_keysym(key))
    moment = time.perf_counter()
    for event in (X.KeyPress, X.KeyRelease):
        xtest.fake_input(display, event, code)
    display.sync()
    return moment


class Ear:
    """When sounds start and stop on the card's loopback, by this process's own clock."""

    def __init__(self):
        self.onsets = deque()
        self.last_sound = 0.0

    def hear(self, samples, frames, *_):
        # The period that has just come in is the one that the converter now starts to play.
        now, sounding = time.perf_counter(), np.flatnonzero(samples[:, 2])
        if len(sounding):
            first, last = now + sounding[[0, -1]] / 44100
            if first - self.last_sound > 0.03:
                self.onsets.append(first)
            self.last_sound = last


@contextmanager
def listening(booth):
    os.environ.update(booth.env)
    import sounddevice  # It looks for the card as it is imported.

    ear = Ear()
    with sounddevice.InputStream(device="system", channels=4, callback=ear.hear):
        yield ear

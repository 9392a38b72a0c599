"""A second sound card for the virtual booth, whose outputs come back on its inputs.

It can be given faults, and it tells the level of what it gets, so it is a meter and ears too.
It runs as a JACK client in a process of its own, and shares no code with earbench.
"""

import ctypes
import json
import subprocess
import sys
import threading
from collections import deque

import numpy as np


class Cable:
    def __init__(self, booth):
        self._env = booth.env
        self._process = subprocess.Popen(
            [sys.executable, __file__],
            env=booth.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self._recent = deque([json.loads(self._process.stdout.readline())], maxlen=4)
        threading.Thread(target=self._listen, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.stdin.close()
        self._process.wait(10)

    def _listen(self):
        for line in self._process.stdout:
            self._recent.append(json.loads(line))

    def set(self, **faults):
        print(json.dumps(faults), file=self._process.stdin, flush=True)

    def tap_the_booths_card(self):
        for side in (1, 2):
            ports = [f"system:monitor_{side}", f"cable:in_{side}"]
            subprocess.run(["jack_connect", *ports], env=self._env, check=True)

    def steady_tone(self):
        """The ear and the level in dBFS of a steady tone in exactly one ear, or None."""
        levels = np.array(list(self._recent))
        side = levels[-1].argmax()
        if (
            levels[:, side].min() > -200 > levels[:, 1 - side].max()
            and np.ptp(levels[:, side]) < 0.02
        ):
            return ("left", "right")[side], levels[-1, side]
        return None

    def silent(self):
        return max(self._recent[-1]) < -200


def _serve():
    jack, pointer = ctypes.CDLL("libjack.so.0"), ctypes.c_void_p
    jack.jack_client_open.restype = jack.jack_port_register.restype = pointer
    jack.jack_port_get_buffer.restype = ctypes.POINTER(ctypes.c_float)
    client = pointer(jack.jack_client_open(b"cable", 1, None))
    ports = [
        pointer(
            jack.jack_port_register(
                client, name, b"32 bit float mono audio", ctypes.c_ulong(flag), ctypes.c_ulong(0)
            )
        )
        for name, flag in ((b"in_1", 1), (b"in_2", 1), (b"out_1", 2), (b"out_2", 2))
    ]
    faults, sounding = {}, 0

    @ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_uint32, pointer)
    def process(frames, _):
        nonlocal sounding
        buffers = [
            np.ctypeslib.as_array(jack.jack_port_get_buffer(port, frames), (frames,))
            for port in ports
        ]
        heard = np.array(buffers[:2], float)
        sounding = sounding + 1 if heard.any() else 0
        gain = 10 ** (faults.get("gain", 0) / 20) * (sounding != faults.get("drop_period"))
        buffers[2][:], buffers[3][:] = gain * (heard[::-1] if faults.get("swap") else heard)
        power = np.average(heard**2, axis=1, weights=np.hanning(frames))
        print(json.dumps((10 * np.log10(2 * power + 1e-30)).tolist()), flush=True)
        return 0

    jack.jack_set_process_callback(client, process, None)
    jack.jack_activate(client)
    for line in sys.stdin:
        faults = json.loads(line)
    jack.jack_client_close(client)


if __name__ == "__main__":
    _serve()

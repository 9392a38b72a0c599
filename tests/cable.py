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
            ports = [f"system:monitor_{side}", f"cable:{side}"]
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
    """As two clients, like a card whose inputs and outputs are listed apart."""
    jack, pointer = ctypes.CDLL("libjack.so.0"), ctypes.c_void_p
    jack.jack_client_open.restype = jack.jack_port_register.restype = pointer
    jack.jack_port_get_buffer.restype = ctypes.POINTER(ctypes.c_float)
    faults, sounding, under_way = {}, 0, np.zeros((2, 1))

    def take(buffers):
        nonlocal sounding, under_way
        heard = np.array(buffers, float)
        sounding = sounding + 1 if heard.any() else 0
        gain = 10 ** (faults.get("gain", 0) / 20) * (sounding != faults.get("drop_period"))
        under_way = gain * (heard[::-1] if faults.get("swap") else heard)
        power = np.average(heard**2, axis=1, weights=np.hanning(heard.shape[1]))
        print(json.dumps((10 * np.log10(2 * power + 1e-30)).tolist()), flush=True)

    def give_back(buffers):
        buffers[0][:], buffers[1][:] = under_way

    def open_client(name, direction, handle):
        client = pointer(jack.jack_client_open(name, 1, None))
        kind = b"32 bit float mono audio", ctypes.c_ulong(direction), ctypes.c_ulong(0)
        ports = [pointer(jack.jack_port_register(client, side, *kind)) for side in (b"1", b"2")]

        @ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_uint32, pointer)
        def process(frames, _):
            buffers = (jack.jack_port_get_buffer(port, frames) for port in ports)
            handle([np.ctypeslib.as_array(buffer, (frames,)) for buffer in buffers])
            return 0

        jack.jack_set_process_callback(client, process, None)
        jack.jack_activate(client)
        return client, process

    clients = open_client(b"cable return", 2, give_back), open_client(b"cable", 1, take)
    for line in sys.stdin:
        faults = json.loads(line)
    for client, _ in clients:
        jack.jack_client_close(client)


if __name__ == "__main__":
    _serve()

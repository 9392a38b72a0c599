"""Drives earbench in tools/virtual-booth as a person would: by the screen and the keys."""

import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import numpy as np
import pytest
from PIL import ImageGrab
from support import EARBENCH, ROOT, earbench

EXAMPLES = ROOT / "tests" / "examples"
_Z_PIXMAP = 2
_TOOLS = ("jackd", "jack_capture", "Xvfb", "xdotool")

# Booths take turns, so their tests share one worker.
in_booth = [
    pytest.mark.xdist_group("booth"),
    pytest.mark.skipif(
        not all(map(shutil.which, _TOOLS)), reason="needs the packages named in tools/virtual-booth"
    ),
]


def make_lab(folder):
    """A folder with the example files, its rig calibrated."""
    shutil.copytree(EXAMPLES, folder, dirs_exist_ok=True)
    earbench("calibrate", "virtual-rig.yaml", "--readings", "readings.csv", cwd=folder)
    return folder


def until(condition, timeout=60, what=""):
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what or condition}"
        time.sleep(0.01)
    return result


def logged(path, *events):
    """A log's whole lines, read without the product's code."""
    lines = Path(path).read_bytes().split(b"\n")[:-1] if Path(path).exists() else []
    return [entry for entry in map(json.loads, lines) if not events or entry["event"] in events]


class Command(subprocess.Popen):
    """A running earbench command, with standard output and error together in `output`."""

    def __init__(self, arguments, program=EARBENCH, **options):
        self._file = tempfile.NamedTemporaryFile()  # noqa: SIM115
        command = [*program, *map(str, arguments)]
        super().__init__(command, stdout=self._file, stderr=subprocess.STDOUT, **options)

    @property
    def output(self):
        return Path(self._file.name).read_text(encoding="utf-8")

    @property
    def answered(self):
        return len(re.findall(r": key \d|Practice trial", self.output))

    def finish(self, ok=True, timeout=60):
        self.wait(timeout)
        assert "Traceback" not in self.output, self.output
        assert (self.returncode == 0) == ok, self.output
        return self.output


class VirtualBooth:
    def __init__(self, cwd, *, record=None, rate=44100, screen="1280x800", patient=True):
        self.cwd = cwd
        self._commands = []
        options = ["--rate", str(rate), "--screen", screen, *["--patient"] * patient]
        options += ["--record", str(record)] if record else []
        self._process = subprocess.Popen(
            [
                "bash",
                ROOT / "tools" / "virtual-booth",
                *options,
                "sh",
                "-c",
                "env; echo READY; cat",
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.env = dict(os.environ)
        for line in self._process.stdout:
            name, _, value = line.rstrip("\n").partition("=")
            if name == "READY":
                return
            if name.startswith(("DISPLAY", "JACK_", "BOOTH_")):
                self.env[name] = value
        raise AssertionError("the virtual booth did not start")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for command in self._commands:
            command.kill()
            command.wait()
        self._process.communicate(timeout=60)

    def start(self, *arguments, **options):
        self._commands.append(Command(arguments, cwd=self.cwd, env=self.env, **options))
        return self._commands[-1]

    def xdotool(self, *arguments):
        command = ["xdotool", *map(str, arguments)]
        return subprocess.run(
            command, env=self.env, check=True, capture_output=True, text=True
        ).stdout

    def press(self, *keys):
        self.xdotool("key", *keys)

    @cached_property
    def display(self):
        from Xlib.display import Display  # Linux only, like the booth.

        return Display(self.env["DISPLAY"])

    def screenshot(self):
        return ImageGrab.grab(xdisplay=self.env["DISPLAY"])

    def screen(self):
        """What shows: none, message (waiting for space), answer, right, wrong or listen."""
        root = self.display.screen().root
        size = root.get_geometry()

        def row(below_centre):
            top = round(size.height * (0.5 + below_centre))
            pixels = root.get_image(0, top, size.width, 1, _Z_PIXMAP, 0xFFFFFF).data
            pixels = (
                pixels.encode() if isinstance(pixels, str) else pixels
            )  # Xlib's way with ASCII.
            return np.frombuffer(pixels, np.uint8).reshape(-1, 4)[:, 2::-1].astype(int)

        # Three rows of one frame: whole screenshots would take the CPU from the session.
        self.display.grab_server()
        footer, keys, symbol = row(0.36), row(0.08), row(-0.08)
        self.display.ungrab_server()
        self.display.sync()

        def shows(colour, part):
            return (np.abs(part - colour).max(axis=1) < 12).sum() > 3

        if not shows((31, 35, 39), keys):
            return "none"
        for name, colour, part in (
            ("message", (108, 182, 255), footer),
            ("answer", (108, 182, 255), keys),
            ("right", (61, 220, 132), symbol),
            ("wrong", (255, 92, 77), symbol),
        ):
            if shows(colour, part):
                return name
        return "listen"

    def wait_for(self, *screens):
        def look():
            command = self._commands[-1]
            assert command.poll() is None, command.output
            return (screen := self.screen()) in screens and screen

        return until(look, what=screens)

    def reach_answer(self):
        """Press space through any messages, until a trial waits for its answer."""
        while self.wait_for("message", "answer") == "message":
            self.press("space")
            time.sleep(0.1)

    def answer(self, key):
        """Answer until a trial counts: on a busy machine, a dropout may void one."""
        command = self._commands[-1]
        before = command.answered
        while command.answered == before:
            self.reach_answer()
            lines = command.output
            self.press(key)
            until(lambda old=lines: command.output != old, what="the answer to be taken")

    def leave(self, command):
        """Press space through the last screens, and return the command's output."""
        until(lambda: self.press("space") or time.sleep(0.1) or command.poll() is not None)
        return command.finish()

    def close_window(self, window):
        """Send what a window manager sends for the close button or Alt+F4."""
        from Xlib.protocol.event import ClientMessage

        screen = self.display
        target = screen.create_resource_object("window", int(window))
        protocols, delete = map(screen.intern_atom, ("WM_PROTOCOLS", "WM_DELETE_WINDOW"))
        data = (32, [delete, 0, 0, 0, 0])
        target.send_event(ClientMessage(window=target, client_type=protocols, data=data))
        screen.sync()

    def unplug(self):
        with suppress(ProcessLookupError):
            os.kill(int(self.env["BOOTH_CARD_PID"]), signal.SIGKILL)

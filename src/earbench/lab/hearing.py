"""A hearing screen or an audiogram in the booth."""

import time
from random import Random
from typing import Literal

from earbench.core.errors import EarbenchError
from earbench.core.sound import Ear
from earbench.design import Experiment
from earbench.design.earphones import find_retspl
from earbench.design.rig import RigFile
from earbench.design.text import Text
from earbench.lab import keyboard, scenes
from earbench.lab.booth import Booth
from earbench.lab.player import Player, check_dropouts
from earbench.lab.terminal import tell
from earbench.lab.visit import open_window
from earbench.session.audiometry import WINDOW, Audiometer, Unreliable
from earbench.session.checks import checked_output
from earbench.session.hearing import HearingScale, criterion, describe_level
from earbench.session.listeners import open_listener
from earbench.session.loop import Stopped
from earbench.store.hearing import HearingLevel, Screened
from earbench.store.log import LogFile
from earbench.store.study import Study, clean_id


class _Listener:
    def __init__(self, booth: Booth, scale: HearingScale, text: Text) -> None:
        self.exposure = 0.0
        self._booth = booth
        self._scale = scale
        self._text = text

    def present(self, ear: Ear, frequency: float, level: float, gap: float) -> list[float]:
        """A tone comes again after a pause, or a dropout, whose click could be heard instead."""
        booth, text, dropouts = self._booth, self._text, 0
        sound = self._scale.sound(ear, frequency, level)
        codes, exposure = self._scale.output.codes(sound), sound.exposure()
        prompt = scenes.message("", text.hearing_prompt)
        while True:
            if booth.pause:
                booth.wait_for_space(scenes.message("", text.paused, text.press_space))
            cue, presses = booth.player.play(codes, time.perf_counter() + gap), []
            self.exposure += exposure
            while not (booth.stop or booth.pause):
                booth.window.show(prompt)
                presses += [press.time for press in booth.look() if press.key == keyboard.SPACE]
                if cue.finished and cue.onset and time.perf_counter() > cue.onset + WINDOW[1]:
                    if not cue.finished.dropout:
                        return [press - cue.onset for press in presses]
                    dropouts += 1
                    break
            booth.raise_if_stopped()
            check_dropouts(dropouts)


def run_screen(
    experiment: Experiment, listener: str, rig: RigFile, method: Literal["screen", "audiogram"]
) -> LogFile:
    """Test both ears, and return the log with the result. One that is broken off is logged too."""
    output, hearing = checked_output(rig), criterion(experiment)
    scale = HearingScale(output, find_retspl(rig, output.calibration.coupler))
    scale.check(hearing)
    listener, text = clean_id(listener), experiment.conditions[0].text
    with (
        Player.for_rig(rig) as player,
        open_window(experiment, rig.rig.screen) as window,
        open_listener(Study(experiment.name), listener) as log,
    ):
        booth = Booth(window, player)
        ears = _Listener(booth, scale, text)
        audiometer = Audiometer(ears.present, scale.reach, Random())
        found: dict[tuple[Ear, float], HearingLevel] = {}
        reliable, failure = True, None
        try:
            booth.wait_for_space(scenes.message("", text.hearing_screen, text.press_space))
            for level in (
                audiometer.screen(hearing.frequencies, hearing.max_level)
                if method == "screen"
                else audiometer.audiogram(scale.audiogram_frequencies(hearing))
            ):
                found[level.ear, level.frequency_hz] = level
                tell(describe_level(level, method))
        except Unreliable:
            reliable = False
        except (Stopped, KeyboardInterrupt) as stop:
            cause = f"the screen has no result ({str(stop) or 'stopped with Ctrl+C'})"
            failure = EarbenchError(cause, remedy="Run the same command to start it again.")
        except EarbenchError as error:
            failure = error
        log.append(
            Screened(
                method=method,
                levels=list(found.values()),
                tones=audiometer.tones,
                reliable=reliable,
                stopped=failure.cause if failure else "",
                exposure=ears.exposure,
                rig_name=rig.path.stem,
                calibration=output.calibration,
                retspl=scale.retspl.levels,
            )
        )
        if failure:
            raise failure
        booth.take_leave(scenes.message("", text.hearing_over, text.press_space))
    return log

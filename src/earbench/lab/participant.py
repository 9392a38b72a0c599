"""A person in the booth, as the trial loop sees them."""

import math
import time
from collections.abc import Callable

from earbench.core.trial import Playback, Response, Spoilt, Trial
from earbench.design.condition import Condition, TrialSound
from earbench.design.text import Text, fill
from earbench.lab import scenes
from earbench.lab.booth import Booth
from earbench.lab.keyboard import Press
from earbench.lab.player import Cue, check_dropouts
from earbench.lab.window import Scene
from earbench.session import loop
from earbench.session.output import Output, checksum
from earbench.session.progress import Block, Progress
from earbench.store.events import DROPOUT, Answered, Voided

_LEAD_IN = 1.0  # s from the space bar to a trial
_FEEDBACK_SHARE = 0.6  # of the wait after a response; the listen cue has the rest.


class Participant(loop.Listener):
    def __init__(
        self,
        booth: Booth,
        output: Output,
        progress: Progress,
        on_logged: Callable[[Answered | Voided], None] = lambda event: None,
    ) -> None:
        assert progress.block
        self._booth = booth
        self._output = output
        self._progress = progress
        self._block = progress.block
        self._on_logged = on_logged
        self._arrived = time.monotonic()
        self._needs_rest = False
        self._dropouts = 0
        self._feedback: Scene = []
        self._feedback_until = 0.0
        self._next_trial_at = 0.0

    @property
    def _text(self) -> Text:
        return self._block.condition.text

    def welcome(self, progress: Progress) -> None:
        title, returning = progress.experiment.title, progress.answered > 0
        self._wait_for_space(scenes.instructions(title, self._block.condition, returning=returning))

    def begin_block(self, progress: Progress, block: Block) -> None:
        self._block = block
        experiment, levels, text = progress.experiment, block.condition.levels, self._text
        if block.number:
            title = fill(text.block_title, block=block.number, blocks=len(progress.order))
            listed = experiment.describe(levels)
            lines = [
                listed if text.block is None else fill(text.block, **experiment.labels(levels))
            ]
            if self._needs_rest:
                length = block.condition.timing.visit_length or math.inf
                left = progress.seconds_left(length - (time.monotonic() - self._arrived))
                lines.append(fill(text.rest, minutes=math.ceil(left / 60)))
            self._needs_rest = True
        else:
            title, lines = text.practice_title, [text.practice]
        # Text is slow to lay out, and in a trial that would hold up the keys.
        self._booth.window.prepare([*scenes.answering(block.condition), *self._progress_bar()])
        for verdict in ("right", "wrong"):
            self._booth.window.prepare(scenes.feedback(text, verdict))
        self._wait_for_space(scenes.message(title, "\n\n".join(lines), text.press_space))

    def respond(self, trial: Trial, condition: Condition) -> Response | Spoilt:
        rendered = condition.render(trial, self._output.rate)
        codes = self._output.codes(rendered.sound)
        facts = checksum(codes), rendered.sound.exposure()
        while True:
            self._booth.raise_if_stopped()
            if self._booth.pause:
                self._wait_for_space(scenes.message("", self._text.paused, self._text.press_space))
            cue = self._booth.player.play(codes, self._next_trial_at)
            press = self._watch(cue, rendered, condition)
            if cue.onset is not None:  # Or else a pause came first, and nothing was heard.
                break
        assert cue.finished
        playback = Playback(*facts, late=round(max(0.0, cue.onset - self._next_trial_at), 4))
        self._schedule_from(press.time if press else time.perf_counter())
        if cue.finished.dropout and not self._booth.stop:
            return Spoilt(DROPOUT, playback)
        # An answer counts even if Escape follows, as long as the sound was whole.
        if press and not cue.finished.dropout and not cue.finished.cut_short:
            rt = press.time - cue.onset - rendered.intervals[-1][0]
            return Response(int(press.key), rt, playback)
        self._booth.raise_if_stopped()
        return Spoilt(self._booth.pause or "", playback)

    def logged(self, event: Answered | Voided) -> None:
        dropout = isinstance(event, Voided) and event.cause == DROPOUT
        if isinstance(event, Answered):
            self._feedback = scenes.feedback(self._text, event.feedback)
        else:
            self._feedback = scenes.message("", self._text.again if dropout else "")
        self._show(self._feedback)
        # A late log entry must not cost the listener the feedback.
        self._feedback_until = max(self._feedback_until, time.perf_counter() + 0.1)
        self._on_logged(event)
        self._dropouts = self._dropouts + 1 if dropout else 0
        check_dropouts(self._dropouts)

    def farewell(self, reason: str) -> None:
        text = self._text
        words = {
            loop.FINISHED: text.finished,
            loop.VISIT_OVER: text.visit_over,
            loop.PRACTICE_FAILED: text.practice_failed,
        }
        if reason in words:
            last = scenes.message("", words[reason], text.press_space)
            self._booth.take_leave(last, not_before=self._feedback_until)

    def _watch(self, cue: Cue, rendered: TrialSound, condition: Condition) -> Press | None:
        """Follow one presentation until it is answered and over, or interrupted."""
        booth, answer = self._booth, None
        keys = {str(key + 1) for key in range(condition.paradigm.answer_count)}
        while True:
            presses = booth.look()
            if cue.onset is not None and not answer:
                opens = cue.onset + rendered.intervals[-1][0]
                answer = next((p for p in presses if p.key in keys and p.not_before >= opens), None)
            interrupted = booth.stop or booth.pause
            if cue.finished and (answer or interrupted or cue.finished.dropout):
                return answer
            if not interrupted:
                self._show(self._scene(cue, rendered, condition))

    def _scene(self, cue: Cue, rendered: TrialSound, condition: Condition) -> Scene:
        now = time.perf_counter()
        if cue.onset is None or now < cue.onset:
            return self._feedback if now < self._feedback_until else scenes.listening(condition)
        for index, (onset, offset) in enumerate(rendered.intervals):
            if now - cue.onset < offset:
                return scenes.listening(condition, index if now - cue.onset >= onset else None)
        return scenes.answering(condition)

    def _show(self, scene: Scene) -> None:
        self._booth.window.show([*scene, *self._progress_bar()])

    def _progress_bar(self) -> Scene:
        block = self._block
        if not block.number:
            return scenes.progress_bar(self._text.practice_title, 0)
        caption = fill(self._text.progress, block=block.number, blocks=len(self._progress.order))
        return scenes.progress_bar(caption, block.answered / (block.answered + block.run.remaining))

    def _schedule_from(self, moment: float) -> None:
        wait = self._block.condition.timing.after_response
        self._feedback_until = moment + _FEEDBACK_SHARE * wait
        self._next_trial_at = moment + wait

    def _wait_for_space(self, scene: Scene) -> None:
        self._booth.wait_for_space(scene, not_before=self._feedback_until)
        self._next_trial_at = time.perf_counter() + _LEAD_IN

"""Every word that a participant sees. An experiment file can replace any of it."""

import re
from typing import Literal

from earbench.core.settings import Settings


class Text(Settings):
    instructions: str = (
        "On each trial, listen and then answer with the number keys.\n\n{question}\n\n"
        "Take your time. P pauses, and Escape stops."
    )
    welcome_back: str = "Welcome back."
    press_space: str = "Press the space bar to go on"
    block_title: str = "Block {block} of {blocks}"
    block: str | None = None
    """The next block's description. Without it, the factors' levels are listed."""
    rest: str = "Take a break if you like. Time left: about {minutes} min."
    listen: str = "Listen"
    right: str = "Correct"
    wrong: str = "Wrong"
    again: str = "That trial will come again"
    progress: str = "Block {block} of {blocks}"
    paused: str = "Paused"
    practice_title: str = "Practice"
    practice: str = "These trials are easy, and do not count."
    practice_failed: str = "Please call the experimenter."
    visit_over: str = "That is all for today. Thank you!"
    finished: str = "You have finished. Thank you!"
    hearing_screen: str = (
        "You will hear faint tones, in one ear at a time.\n\n"
        "Press the space bar whenever you hear one."
    )
    hearing_prompt: str = "Press the space bar when you hear a tone"
    hearing_over: str = "Thank you. Please wait for the experimenter."
    font: str = ""
    """An installed font that has the language's letters."""
    script: Literal["left-to-right", "right-to-left", "arabic"] = "left-to-right"


def fill(template: str, **values: object) -> str:
    """Put values in place of {names}. Any other braces are the user's text, and stay."""
    return re.sub(r"\{([^{}]+)\}", lambda found: str(values.get(found[1], found[0])), template)

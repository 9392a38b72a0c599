"""Sound outputs, and which of them pass samples on untouched."""

import os
from dataclasses import dataclass
from typing import Any

from earbench.core.errors import EarbenchError

WASAPI = "Windows WASAPI"

_EXACT_HOST_APIS = (WASAPI, "ASIO", "Windows WDM-KS", "Core Audio", "JACK Audio Connection Kit")


@dataclass(frozen=True)
class OutputDevice:
    name: str
    host_api: str
    channels: int
    default_rate: int
    index: int
    """Valid in this process alone: it shifts whenever a device is plugged in."""

    @property
    def objection(self) -> str | None:
        """Why an experiment cannot use it."""
        if self.channels < 2:
            return "it has one channel"
        if self.host_api == "ASIO" and "flexasio" in self.name.casefold():
            return "this driver may go through the system's mixer"
        direct = self.host_api == "ALSA" and "(hw:" in self.name
        if direct or self.host_api in _EXACT_HOST_APIS:
            return None
        return "this path may resample, mix or add effects"

    def __str__(self) -> str:
        return f"'{self.name}' on '{self.host_api}'"


def load_sounddevice(*, asio: bool) -> Any:
    if asio:
        os.environ["SD_ENABLE_ASIO"] = "1"
    os.environ.pop("PA_ALSA_PLUGHW", None)  # It would put a resampler behind each hw: name.
    try:
        import sounddevice
    except OSError:
        remedy = "On Debian or Ubuntu, install the package libportaudio2."
        raise EarbenchError("the PortAudio library is missing", remedy=remedy) from None
    return sounddevice


def list_outputs(sounddevice: Any) -> list[OutputDevice]:
    host_apis = sounddevice.query_hostapis()
    return [
        OutputDevice(
            name=" ".join(device["name"].split()),
            host_api=host_apis[device["hostapi"]]["name"],
            channels=device["max_output_channels"],
            default_rate=round(device["default_samplerate"]),
            index=device["index"],
        )
        for device in sounddevice.query_devices()
        if device["max_output_channels"]
    ]


def choose_output(outputs: list[OutputDevice], name: str, host_api: str) -> OutputDevice:
    """The one usable output with exactly this name and host API."""
    found = [each for each in outputs if (each.name, each.host_api) == (name, host_api)]
    if len(found) > 1:
        cause = f"{len(found)} outputs are called {found[0]}"
        raise EarbenchError(cause, remedy="Rename or unplug all but one.")
    if found and not found[0].objection:
        return found[0]
    usable = [each for each in outputs if not each.objection]
    # MME cuts names short, so the same card's usable path may only start with this one.
    usable = [each for each in usable if each.name.startswith(name)] or usable
    choices = f"Use {' or '.join(map(str, usable[:4]))}. " if usable else ""
    if found:
        cause = f"{found[0]} cannot be used: {found[0].objection}"
        advice = choices or "Use WASAPI or ASIO on Windows, and JACK or a hw: device on Linux. "
    else:
        cause = f"there is no output '{name}' on '{host_api}'"
        advice = f"Check that it is plugged in and that no other program holds it. {choices}"
    raise EarbenchError(cause, remedy=f"{advice}`earbench devices` lists the outputs.")


def exact_settings(sounddevice: Any, host_api: str, *, any_format: bool = False) -> Any:
    """What keeps the system from resampling, mixing or dropping to 16 bits."""
    if host_api == WASAPI:
        return sounddevice.WasapiSettings(exclusive=True, explicit_sample_format=not any_format)
    if host_api == "Core Audio":
        return sounddevice.CoreAudioSettings(
            change_device_parameters=True, fail_if_conversion_required=True
        )
    return None

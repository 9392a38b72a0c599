"""A rig file: one booth's sound card, headphones, screen and level ceiling."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self

from filelock import FileLock, Timeout
from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from earbench.core.errors import EarbenchError
from earbench.core.settings import OneOrMore, SettingError, Settings
from earbench.core.units import Days, DbSpl, Hertz, Unit
from earbench.design.document import read_document
from earbench.design.folders import BUNDLED, find_file

DEFAULT_CEILING = 85.0  # dB SPL
USUAL_RATE = 48_000  # Hz, where neither a rig nor the protocol names one.
AUDIOMETRIC = (125, 250, 500, 750, 1000, 1500, 2000, 3000, 4000, 6000, 8000)  # Hz


def _whole_hertz(value: Any) -> Any:
    return Unit("Hz", "44100 Hz").parse(value)


SampleRate = Annotated[int, BeforeValidator(_whole_hertz), Field(ge=8_000, le=192_000)]
Name = Annotated[str, AfterValidator(lambda name: " ".join(name.split()))]
"""Copying from a terminal or a document can change its spaces."""


class Channels(Settings):
    """Channel numbers, from 1."""

    left: Annotated[int, Field(ge=1, le=256)] = 1
    right: Annotated[int, Field(ge=1, le=256)] = 2

    @model_validator(mode="after")
    def _differ(self) -> Self:
        if self.left == self.right:
            raise SettingError("both ears have the same channel. Give each its own.")
        return self


class Device(Settings):
    name: Name
    host_api: Name
    outputs: Channels = Field(default_factory=Channels)


class Headphones(Settings):
    model: Name
    serial: Name = ""
    table: str = ""
    """Their RETSPL table in configs/earphones/, if its name is not the model's."""


class Rig(Settings):
    device: Device
    sample_rate: SampleRate
    headphones: Headphones
    max_level: Annotated[DbSpl, Field(ge=20, le=120)] = DEFAULT_CEILING
    calibration_valid_for: Annotated[Days, Field(gt=0, le=3660)] = 365.25
    screen: Annotated[int, Field(ge=1)] = 1
    """The participant's display, from 1."""
    calibration_frequencies: Annotated[
        tuple[Annotated[Hertz, Field(ge=20)], ...], OneOrMore, Field(min_length=1, max_length=100)
    ] = AUDIOMETRIC
    loopback: Channels | None = None
    """The card's inputs that a cable joins to its outputs."""
    daily_check: bool = False
    """Whether a listener's session needs a check that passed on the same day."""

    @model_validator(mode="after")
    def _frequencies_can_play(self) -> Self:
        key = "calibration_frequencies"
        if key in self.model_fields_set and max(self.calibration_frequencies) > self.highest:
            raise SettingError(f"this rig plays up to {self.highest:g} Hz. List lower ones.", key)
        return self

    @property
    def highest(self) -> float:
        """The highest whole frequency below half the sample rate."""
        return (self.sample_rate - 1) // 2

    def hardware(self) -> dict[str, str]:
        """What a calibration depends on."""
        outputs = self.device.outputs
        return {
            "device": self.device.name,
            "host API": self.device.host_api,
            "outputs": f"left {outputs.left}, right {outputs.right}",
            "sample rate": f"{self.sample_rate} Hz",
            "headphones": self.headphones.model,
            "headphone serial": self.headphones.serial,
        }


@dataclass(frozen=True)
class RigFile:
    path: Path
    rig: Rig

    @property
    def records(self) -> Path:
        """The folder of this rig's calibrations and checks."""
        beside = Path("configs") if self.path.parent == BUNDLED / "configs" else self.path.parent
        return beside / f"{self.path.stem}.records"

    @property
    def unfinished(self) -> Path:
        """Where a guided calibration keeps its readings until it is saved."""
        return self.records / "unfinished-calibration.json"

    @contextmanager
    def reserved(self) -> Iterator[None]:
        """JACK and Core Audio would mix a second command's sound into a listener's."""
        with ExitStack() as held:
            try:
                held.enter_context(FileLock(self.records / ".lock", timeout=0))
            except Timeout:
                cause = "another earbench command is using this rig"
                remedy = "End that one first. Each booth needs a rig file of its own."
                raise EarbenchError(cause, file=self.path, remedy=remedy) from None
            except OSError:
                pass  # A lab may have made its calibrations read-only.
            yield


def load_rig(name: str | Path) -> RigFile:
    """Read a rig, given as a path, a name in `configs/`, or a bundled name."""
    document = read_document(find_file(name, "configs"))
    return RigFile(document.file, document.validate(Rig, document.tree))

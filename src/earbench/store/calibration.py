"""What a sound level meter read on a rig, and the level of a full-scale sine that follows."""

from collections import defaultdict
from functools import cached_property
from statistics import fmean
from typing import Annotated, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from earbench.core.sound import EARS, Ear, Samples
from earbench.store.records import RecordFile

PLAUSIBLE_FULL_SCALE = (50.0, 150.0)  # dB SPL; earphones give about 90 to 130.
LINEARITY_TOLERANCE = 1.0  # dB


class Reading(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    ear: Ear
    frequency_hz: Annotated[float, Field(gt=0)]
    played_dbfs: Annotated[float, Field(le=0)]
    measured_db_spl: float

    @property
    def full_scale(self) -> float:
        """The level in dB SPL of a sine at 0 dBFS."""
        return self.measured_db_spl - self.played_dbfs


class UnfinishedCalibration(RecordFile):
    """A guided calibration's readings so far. No session uses them."""

    hardware: dict[str, str]
    facts: dict[str, str]
    readings: list[Reading]


class Calibration(RecordFile):
    hardware: dict[str, str]
    """The device, channels, rate and headphones that it was made for."""
    sample_rate: int
    readings: list[Reading]
    meter: str = ""
    coupler: str = ""
    volume: str = ""
    operator: str = ""
    linearity: list[Reading] = Field(default_factory=list)
    verification: list[Reading] = Field(default_factory=list)
    """Like `linearity`, these confirmed the other readings, and do not enter the curves."""

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if {reading.ear for reading in self.readings} != set(EARS):
            raise ValueError("an ear has no readings")
        # A rate that is not the card's would change every pitch and duration.
        if self.hardware.get("sample rate") not in (None, f"{self.sample_rate} Hz"):
            raise ValueError("its two sample rates differ")
        return self

    @cached_property
    def curves(self) -> dict[Ear, dict[float, float]]:
        """Per ear, rising frequencies and the full-scale level at each."""
        levels: dict[Ear, dict[float, list[float]]] = {ear: defaultdict(list) for ear in EARS}
        for reading in sorted(self.readings, key=lambda reading: reading.frequency_hz):
            levels[reading.ear][reading.frequency_hz].append(reading.full_scale)
        return {ear: {f: fmean(each) for f, each in levels[ear].items()} for ear in EARS}

    def full_scale(self, frequencies: Samples) -> Samples:
        """dB SPL at 0 dBFS per frequency and ear: linear over log frequency, flat past the ends."""
        octaves = np.log2(np.maximum(frequencies, 1e-3))
        return np.column_stack(
            [
                np.interp(octaves, np.log2(list(curve)), list(curve.values()))
                for curve in self.curves.values()
            ]
        )

    def full_scale_at(self, ear: Ear, frequency: float) -> float:
        return float(self.full_scale(np.array([frequency]))[0, EARS.index(ear)])

    @property
    def span(self) -> tuple[float, float]:
        """The lowest and highest frequency at which both ears are calibrated."""
        return max(map(min, self.curves.values())), min(map(max, self.curves.values()))

    def mismatch(self, hardware: dict[str, str]) -> str | None:
        """The first part of this hardware that is not what was calibrated."""
        for part, present in hardware.items():
            if (then := self.hardware.get(part, "")).casefold() != present.casefold():
                return f"{part} '{then}', and the rig has '{present}'"
        return None

    @classmethod
    def assumed(cls, full_scale: float, sample_rate: int) -> Self:
        """A flat response that nobody measured, for the demo and for simulated trials."""
        readings = [
            Reading(ear=ear, frequency_hz=frequency, played_dbfs=0, measured_db_spl=full_scale)
            for ear in EARS
            for frequency in (0.001, sample_rate / 2)
        ]
        return cls(hardware={}, sample_rate=sample_rate, readings=readings, meter="uncalibrated")

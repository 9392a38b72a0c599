"""How Δ changes a stimulus parameter."""

from functools import cached_property
from typing import Literal

from pydantic import field_validator

from earbench.core.settings import SettingError, Settings, plain_key
from earbench.core.units import SILENT, find_unit


class Vary(Settings):
    parameter: str
    unit: str
    mode: Literal["shift", "set"] | None = None
    """`shift` moves the parameter by Δ. `set` makes it Δ in the target interval, for detection."""

    @field_validator("parameter")
    @classmethod
    def _plain(cls, parameter: str) -> str:
        return plain_key(parameter)

    @field_validator("unit")
    @classmethod
    def _known(cls, unit: str) -> str:
        if unit.casefold() == "none":
            return ""
        if not find_unit(unit):
            raise ValueError(
                f"'{unit}' is not a unit. Use semitones, cents, octaves, %, dB, dB SPL, Hz, s, "
                "ms, us, deg, or none for a plain number."
            )
        return unit

    @cached_property
    def scale(self) -> tuple[str, float]:
        """The base unit of Δ, and the size of Δ = 1 in it."""
        base, size = find_unit(self.unit) or ("", 1)
        return base, float(size)

    @cached_property
    def sets(self) -> bool:
        return self.mode == "set" or self.scale[0] == "dB SPL"

    def check(self, reference: float, parameter_unit: str) -> None:
        base = self.scale[0]
        if self.sets:
            fits = base == parameter_unit or (base, parameter_unit) == ("dB", "%")
        elif parameter_unit.startswith("dB"):
            fits = base == "dB"
        else:
            fits = base in (parameter_unit, "%", "dB", "semitones")
        if not fits or (self.mode == "shift" and self.sets):
            raise SettingError(
                f"{self.parameter} is in {parameter_unit or 'plain numbers'}, and cannot be "
                f"{'set' if self.mode == 'set' else 'shifted'} in {self.unit or 'plain numbers'}. "
                "Use another unit.",
                "vary",
                "unit",
            )
        scales = base != parameter_unit and not parameter_unit.startswith("dB")
        if not self.sets and reference == (0 if scales else SILENT):
            start = "0" if scales else "off"
            remedy = "Use `unit: dB SPL`"
            if scales:
                remedy = "Add `mode: set`" if parameter_unit == "%" else "Use the parameter's unit"
            cause = f"{self.parameter} is {start}, and no Δ in {self.unit} would change that"
            raise SettingError(f"{cause}. {remedy}.", "vary", "unit")

    def apply(self, reference: float, amount: float, parameter_unit: str) -> float:
        """The parameter's value, in its base unit, for an amount in the unit of Δ."""
        value = self._unrounded(reference, amount, parameter_unit)
        return round(value) if isinstance(reference, int) else value  # Such as a harmonic's number.

    def _unrounded(self, reference: float, amount: float, parameter_unit: str) -> float:
        base, size = self.scale
        amount *= size
        if base == parameter_unit or parameter_unit.startswith("dB"):
            return amount if self.sets else reference + amount
        if base == "%":
            return reference * (1 + amount / 100)
        doublings = amount / 12 if base == "semitones" else amount / 6.020599913279624
        # A depth that is set in dB counts from 100%. The cap leaves absurd values to validation.
        return (100.0 if self.sets else reference) * float(2 ** min(doublings, 100))

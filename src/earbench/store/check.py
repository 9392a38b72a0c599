"""What a check of a rig found."""

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from earbench.core.sound import Ear
from earbench.store.records import RecordFile


class Finding(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    test: str
    passed: bool
    detail: str
    remedy: str
    """What to do if it has not passed."""


class Check(RecordFile):
    calibrated: AwareDatetime
    """The time of the calibration that it was made under."""
    complete: bool
    """Whether a person took part. The loopback alone cannot tell which ear an earphone is on."""
    findings: list[Finding]
    loopback_gain: dict[Ear, float] = Field(default_factory=dict)
    """In dB, from each output to its input."""

    @property
    def failures(self) -> list[Finding]:
        return [finding for finding in self.findings if not finding.passed]

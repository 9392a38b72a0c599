"""What a loopback cable shows: channels, dropouts, timing, drift, distortion and crosstalk."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from earbench.core.sound import EARS, Ear, Samples, Sound, filtered
from earbench.core.units import to_samples
from earbench.session.checks import LOOPBACK, check_tone
from earbench.session.output import FULL_SCALE, Output
from earbench.session.tones import RAMP, tone
from earbench.store.check import Finding

# These limits are earbench's own.
MOST_TIMING_ERROR = 1e-4  # s
MOST_DRIFT = 0.5  # dB
MOST_DISTORTION = 0.01
MOST_CROSSTALK = -40.0  # dB

_SILENCE, _PIP, _ONE_EAR = 0.15, 0.15, 0.5  # s
_SETTLED = RAMP + 0.03  # s from a tone's end to its steady part
_FAINTEST = 1e-5  # of the input's full scale
_GLITCH = 0.05  # of the tone. A slip of one sample at 48 kHz changes it by 0.13.


@dataclass(frozen=True)
class Measured:
    findings: list[Finding]
    gain: dict[Ear, float] = field(default_factory=dict)


class Loopback:
    """Plays a pip, a tone in each ear alone, a long tone in both, and a last pip."""

    def __init__(self, output: Output, seconds: float) -> None:
        self._rate = rate = output.rate
        # No buffer holds a whole number of cycles of 997 Hz, so one that is lost shows.
        self._frequency, level = check_tone(output, 997)
        self._steady: dict[str, slice] = {}
        sound, edge = Sound(rate, 0), to_samples(_SETTLED, rate)
        parts = {"first": _PIP, "left": _ONE_EAR, "right": _ONE_EAR, "long": seconds, "last": _PIP}
        for name, duration in parts.items():
            onset = sound.length + to_samples(_SILENCE, rate)
            ear = next((ear for ear in EARS if ear == name), None)
            sound += tone(ear or "both", self._frequency, level, duration, rate).delayed(onset)
            self._steady[name] = slice(onset + edge, sound.length - edge)
        self.codes = output.codes(sound + Sound(rate, sound.length + to_samples(_SILENCE, rate)))

    def measure(
        self, recording: NDArray[np.float32], dropout: bool, reference: dict[Ear, float]
    ) -> Measured:
        """After a fault that would spoil the later measurements, they are left out."""
        sent = self._phasors(self.codes / FULL_SCALE)
        back = self._phasors(recording - recording.mean(axis=0, dtype=float))
        envelope = np.linalg.norm(back, axis=1)
        quiet = envelope[: to_samples(_SILENCE / 2, self._rate)].mean()
        if np.percentile(envelope, 80) < max(_FAINTEST, 10 * quiet):
            return Measured([_channels("no tone comes back, or noise drowns it")])
        (first, last), (due, last_due) = _onsets(envelope), _onsets(np.linalg.norm(sent, axis=1))
        delay, error = max(0, round(first - due)), abs((last - first) - (last_due - due))
        # Padded, because a recording that has lost some frames is too short.
        padding = (0, len(sent)), (0, 0)
        back, samples = np.pad(back[delay:], padding), np.pad(recording[delay:], padding)
        timing = _finding(
            "timing",
            error / self._rate <= MOST_TIMING_ERROR,
            f"onset-to-onset error {1000 * error / self._rate:.2f} ms "
            f"over {(last_due - due) / self._rate:.1f} s",
            "Close other programs, and turn off the driver's effects and resampling.",
        )
        glitch = max(self._largest_change(back[self._steady[name]]) for name in (*EARS, "long"))
        broken = dropout or glitch > _GLITCH * envelope.max()
        dropouts = _finding(
            "dropouts",
            not broken,
            "the sound was interrupted" if broken else "none",
            "Close other programs, turn off power saving, or try another USB port.",
        )
        if broken:
            return Measured([dropouts])
        # By the ear that was played, and then by input.
        levels = np.array([np.abs(back[self._steady[ear]]).mean(axis=0) for ear in EARS]) + 1e-12
        own, other = levels.diagonal(), np.fliplr(levels).diagonal()
        if (other > 2 * own).all():
            return Measured([dropouts, _channels("left and right are swapped")])
        played = np.array([np.abs(sent[self._steady[e], i]).mean() for i, e in enumerate(EARS)])
        gains = 20 * np.log10(own / played)
        if np.ptp(gains) > 20:
            cause = f"the {EARS[gains.argmin()]} channel does not come back"
            return Measured([dropouts, _channels(cause)])
        gain = {ear: round(float(each), 3) for ear, each in zip(EARS, gains, strict=True)}
        crosstalk = float(20 * np.log10(other / own).max())
        distortion = max(self._distortion(samples[self._steady[e], i]) for i, e in enumerate(EARS))
        findings = [
            _channels(None),
            dropouts,
            timing,
            _drift(gain, reference),
            _finding(
                "distortion",
                distortion <= MOST_DISTORTION,
                f"{distortion:.2%}",
                "Turn the input's gain down if it clips. Otherwise suspect the amplifier.",
            ),
            _finding(
                "crosstalk",
                crosstalk <= MOST_CROSSTALK,
                f"{crosstalk:.0f} dB" if crosstalk > -120 else "below -120 dB",
                "Turn off mono, crossfeed and direct monitoring, and check the plugs.",
            ),
        ]
        return Measured(findings, gain)

    def _phasors(self, samples: Samples) -> NDArray[np.complex128]:
        """The tone's amplitude and phase at each sample, without hum and most noise."""

        def band(hertz: Samples) -> Samples:
            return np.exp(-((4 * (hertz[:, np.newaxis] / self._frequency - 1)) ** 2) * 2)

        analytic = filtered(samples, self._rate, band).astype(complex)
        analytic += 1j * filtered(samples, self._rate, lambda hertz: -1j * band(hertz))
        turns = self._frequency / self._rate * np.arange(len(samples))[:, np.newaxis]
        phasors: NDArray[np.complex128] = analytic * np.exp(-2j * np.pi * turns)
        return phasors

    def _largest_change(self, steady: NDArray[np.complex128]) -> float:
        lag = to_samples(0.01, self._rate)
        return float(np.linalg.norm(steady[lag:] - steady[:-lag], axis=1).max())

    def _distortion(self, steady: NDArray[np.float32]) -> float:
        """Harmonics 2 to 8, over the fundamental."""
        harmonics = [
            n * self._frequency for n in range(1, 9) if n * self._frequency < self._rate / 2
        ]
        turns = np.outer(harmonics, np.arange(len(steady))) / self._rate
        sizes = np.abs(np.exp(-2j * np.pi * turns) @ (steady * np.blackman(len(steady))))
        return float(np.linalg.norm(sizes[1:]) / sizes[0])


def _onsets(envelope: Samples) -> tuple[float, float]:
    """Where the first and the last sound rise through a third of the peak, in samples."""
    threshold = envelope.max() / 3
    before = np.flatnonzero((envelope[:-1] < threshold) & (envelope[1:] >= threshold))[[0, -1]]
    first, last = before + (threshold - envelope[before]) / np.diff(envelope)[before]
    return float(first), float(last)


def _channels(fault: str | None) -> Finding:
    remedy = "Check the cables, and device.outputs and loopback in the rig file."
    return _finding("channels", not fault, fault or "each comes back on its own input", remedy)


def _drift(gain: dict[Ear, float], reference: dict[Ear, float]) -> Finding:
    drifts = {ear: gain[ear] - reference[ear] for ear in reference}
    changes = ", ".join(f"{ear} {drift:+z.2f} dB" for ear, drift in drifts.items())
    return _finding(
        "level drift",
        all(abs(drift) <= MOST_DRIFT for drift in drifts.values()),
        f"{changes} since the first good check after calibration"
        if reference
        else "later checks will be compared with this one",
        "Put the volume and the input's gain back where they were, or calibrate again.",
    )


def _finding(test: str, passed: bool, detail: str, remedy: str) -> Finding:
    return Finding(test=f"{LOOPBACK} {test}", passed=bool(passed), detail=detail, remedy=remedy)

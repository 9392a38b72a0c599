"""Hardware and people. Only this package imports PsychoPy or sounddevice."""

# One booth. Copy this file for each booth that you have.

# Replace these lines with those that `earbench devices` prints for your sound card.
device:
  name: Name of the sound card
  host_api: Windows WASAPI
  outputs: {left: 1, right: 2}
sample_rate: 44100 Hz

headphones:
  model: Name of the headphones # For a hearing screen, the name of a table in earphones/.
  serial: ""

max_level: 85 dB SPL # No sound above this is ever played.
calibration_valid_for: 12 months
screen: 1 # The participant's display.

daily_check: no # With yes, sessions need an `earbench check` that passed on the same day.
# loopback: {left: 1, right: 2} # The card's inputs that a cable joins to its outputs.

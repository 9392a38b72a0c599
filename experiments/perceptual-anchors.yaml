# Does memory for a tone's pitch decay more slowly when the first tone never changes?
# Source: Mathias, Varghese, Micheyl & Shinn-Cunningham (2020), doi:10.1121/10.0000584
title: Perceptual anchors
seed: 2020
sample_rate: 44100 Hz

hearing:
  max_level: 15 dB HL
  frequencies: [250 Hz, 500 Hz, 1000 Hz, 2000 Hz, 4000 Hz, 8000 Hz]

stimulus:
  kind: tone
  frequency: 1131.37 Hz
  duration: 100 ms # including both ramps
  ramp: 20 ms
  level: 70 dB SPL
vary: {parameter: frequency, unit: semitones}

paradigm:
  kind: two-interval
  question: Which tone had the higher pitch?
  mark_intervals: no
procedure:
  kind: constant
  deltas: [-1, -0.75, -0.5, -0.25, 0, 0.25, 0.5, 0.75, 1]
  repeats: 10
timing: {after_response: 2 s, visit_length: 2 h}
feedback: {no_difference: wrong} # as in the paper, whose authors now suggest `random`

factors:
  condition:
    order: counterbalanced
    levels:
      fixed:
        text.block: The first tone is the same on every trial. The tones are {isi} apart.
      roved:
        stimulus.frequency: {log_uniform: [400 Hz, 3200 Hz]}
        text.block: The first tone changes from trial to trial. The tones are {isi} apart.
  isi:
    order: shuffled
    sets: timing.isi
    levels: [2 s, 5 s, 10 s]
blocks_per_cell: 4

model: {kind: memory-decay, by: condition}

# The listeners of `earbench simulate` and `earbench power`: the paper's group means (Table II).
simulate:
  fixed: {a: 0.672, b: -0.00189, d: 0.00139, l: 0.0543, s: 0.109}
  roved: {a: 0.579, b: -0.00783, d: 0.0281, l: 0.0829, s: 0.056}

title: Perceptual anchors, shortened to 12 trials
seed: 1

stimulus:
  kind: tone
  frequency: 1131.37 Hz
  duration: 100 ms
  ramp: 20 ms
  level: 65 dB SPL
  masker: {kind: noise, low: 500 Hz, high: 4 kHz, level: 40 dB SPL, duration: 100 ms, ramp: 20 ms}
vary: {parameter: frequency, unit: semitones}

paradigm:
  kind: two-interval
  question: Which tone had the higher pitch?
procedure: {kind: constant, deltas: [-1, 0, 1], repeats: 1}
timing: {after_response: 0.3 s}
feedback: {no_difference: wrong}

factors:
  condition:
    order: counterbalanced
    levels:
      fixed: {}
      roved:
        stimulus.frequency: {log_uniform: [400 Hz, 3200 Hz]}
  isi:
    order: shuffled
    sets: timing.isi
    levels: [0.3 s]
blocks_per_cell: 1

model: {kind: memory-decay, by: condition}
practice: {deltas: [3], correct: 1, out_of: 1}
hearing: {max_level: 20 dB HL, frequencies: [1 kHz]}

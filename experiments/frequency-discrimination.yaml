# The frequency difference limen: the smallest rise in a tone's frequency that a listener hears.
# After Wier, Jesteadt & Green (1977), J. Acoust. Soc. Am. 61, 178-184, doi:10.1121/1.381251.
# The task is theirs; the values here are a starting point, not a replication.
title: Frequency discrimination
stimulus:
  kind: tone
  frequency: 1000 Hz
  duration: 500 ms
  ramp: 20 ms
  level: 60 dB SPL
vary: {parameter: frequency, unit: "%"}
paradigm: {kind: m-afc, m: 2, question: "Which tone had the higher pitch?"}
# Two down, one up settles at 70.7% correct.
procedure: {kind: staircase, start: 5, factors: [2, 1.41], change_at: [4], reversals: 12, min: 0.005, max: 25}
timing: {isi: 400 ms, after_response: 0.7 s}
practice: {deltas: [20, 10]}
factors:
  frequency: {sets: stimulus.frequency, levels: [500 Hz, 1000 Hz, 4000 Hz]}
blocks_per_cell: 3
model: {kind: psychometric}
# The made-up listeners of `earbench simulate`. On a log scale, width and spread are factors.
simulate:
  threshold: 0.25
  width: 10
  spread: 1.5
  factors: {frequency: {4000 Hz: {threshold: 0.5}}}

# The shortest silent gap that a listener hears in a broadband noise.
# After Plomp (1964), Rate of decay of auditory sensation, J. Acoust. Soc. Am. 36, 277-282.
# The measure is his; the values here are a starting point, not a replication.
title: Gap detection
stimulus:
  kind: noise
  low: 250 Hz
  high: 8000 Hz
  duration: 500 ms # with or without the gap
  ramp: 20 ms
  level: 65 dB SPL
  gap:
    duration: 0 ms
    ramp: 0.5 ms
    at: {uniform: [200 ms, 300 ms]}
vary: {parameter: gap.duration, unit: ms}
paradigm: {kind: m-afc, m: 3, question: "Which noise had a gap?"}
procedure: {kind: staircase, start: 20, factors: [1.6, 1.2], change_at: [4], reversals: 12, min: 0.5, max: 50}
timing: {isi: 300 ms, after_response: 0.7 s}
practice: {deltas: [40, 20]}
blocks_per_cell: 4
model: {kind: psychometric}
# The made-up listeners of `earbench simulate`. On a log scale, width and spread are factors.
simulate: {threshold: 2.8, width: 2.5, spread: 1.2}

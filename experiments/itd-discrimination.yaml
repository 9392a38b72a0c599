# The smallest interaural time difference that a listener hears, for a tone and for a noise.
# After Klumpp & Eady (1956), Some measurements of interaural time difference thresholds,
# J. Acoust. Soc. Am. 28, 859-860. The values here are a starting point, not a replication.
title: ITD discrimination
stimulus: {kind: noise, low: 250 Hz, high: 1500 Hz, duration: 500 ms, ramp: 50 ms, level: 65 dB SPL}
# The first sound is in the middle. In the second, one ear or the other leads by Δ.
vary: {parameter: itd, unit: us}
paradigm:
  kind: two-interval
  question: Which way did the second sound move?
  answers: [Left, Right]
# The largest ITD stays short of half the tone's period, where left and right swap.
procedure: {kind: staircase, start: 200, factors: [2, 1.41], change_at: [4], reversals: 12, min: 0.5, max: 500}
timing: {isi: 300 ms, after_response: 0.7 s}
practice: {deltas: [400, 300]}
factors:
  sound:
    levels:
      noise: {}
      tone:
        stimulus: {kind: tone, frequency: 500 Hz, duration: 500 ms, ramp: 50 ms, level: 65 dB SPL}
blocks_per_cell: 3
model: {kind: psychometric}
# The made-up listeners of `earbench simulate`. On a log scale, width and spread are factors.
simulate:
  threshold: 20
  width: 10
  spread: 1.5
  factors: {sound: {tone: {threshold: 30}}}

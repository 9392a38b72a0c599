# The smallest rise in a tone's level that a listener hears, and the near miss to Weber's law.
# After Jesteadt, Wier & Green (1977), J. Acoust. Soc. Am. 61, 169-177, doi:10.1121/1.381278.
# The task is theirs; the values here are a starting point, not a replication.
title: Intensity discrimination
stimulus:
  kind: tone
  frequency: 1000 Hz
  duration: 500 ms
  ramp: 20 ms
  level: 50 dB SPL
vary: {parameter: level, unit: dB} # Δ is the difference in level
paradigm: {kind: m-afc, m: 2, question: "Which tone was louder?"}
procedure: {kind: staircase, start: 6, factors: [2, 1.41], change_at: [4], reversals: 12, min: 0.02, max: 14}
timing: {isi: 400 ms, after_response: 0.7 s}
practice: {deltas: [10, 6]}
factors:
  pedestal: {sets: stimulus.level, levels: [30 dB SPL, 50 dB SPL, 70 dB SPL]}
blocks_per_cell: 3
model: {kind: psychometric}
# The made-up listeners of `earbench simulate`. On a log scale, width and spread are factors.
simulate:
  threshold: 0.9
  width: 10
  spread: 1.3
  factors: {pedestal: {30 dB SPL: {threshold: 1.2}, 70 dB SPL: {threshold: 0.6}}}

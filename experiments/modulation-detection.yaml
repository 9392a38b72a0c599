# The temporal modulation transfer function: the least depth of modulation heard at each rate.
# After Viemeister (1979), J. Acoust. Soc. Am. 66, 1364-1380, doi:10.1121/1.383531.
# The task is his; the values here are a starting point, not a replication.
title: Modulation detection
stimulus:
  kind: noise
  low: 250 Hz
  high: 8000 Hz
  duration: 500 ms
  ramp: 20 ms
  level: 65 dB SPL # with or without modulation
  am:
    rate: 8 Hz
    depth: 0 % # in the intervals without the target
    phase: {uniform: [0 deg, 360 deg]}
  filter_after_am: yes # so that no sidebands stick out of the band
vary: {parameter: am.depth, unit: dB, mode: set} # Δ is 20·log10(m), so 0 dB is full modulation
paradigm: {kind: m-afc, m: 3, question: "Which noise fluttered or buzzed?"}
procedure: {kind: quest-plus, min: -40, max: 0, trials: 50}
timing: {isi: 300 ms, after_response: 0.7 s}
practice: {deltas: [0, -4]}
factors:
  rate: {sets: stimulus.am.rate, levels: [8 Hz, 64 Hz, 256 Hz]}
blocks_per_cell: 2
model: {kind: psychometric}
# The made-up listeners of `earbench simulate`.
simulate:
  threshold: -24
  width: 12
  spread: 2
  factors: {rate: {64 Hz: {threshold: -21}, 256 Hz: {threshold: -14}}}

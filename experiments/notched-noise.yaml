# A tone's threshold falls as the notch in a masking noise widens, which traces the auditory filter.
# After Patterson (1976), Auditory filter shapes derived with noise stimuli, J. Acoust. Soc. Am. 59,
# 640-654. The method is his; the values here are a starting point, not a replication.
title: Tone in notched noise
stimulus:
  kind: tone
  frequency: 2000 Hz
  duration: 400 ms
  ramp: 20 ms
  level: off # in the intervals without the target
  masker:
    kind: noise
    low: 400 Hz
    high: 3600 Hz
    notch: {centre: 2000 Hz, width: 0 Hz}
    spectrum_level: 30 dB SPL
    duration: 500 ms
    ramp: 20 ms
vary: {parameter: level, unit: dB SPL} # Δ is the target's level
paradigm: {kind: m-afc, m: 3, question: "Which noise held a tone?"}
procedure: {kind: staircase, start: 70, steps: [6, 2], change_at: [4], reversals: 12, min: -10, max: 80}
timing: {isi: 300 ms, after_response: 0.7 s}
practice: {deltas: [70, 65]}
factors:
  notch: {sets: stimulus.masker.notch.width, levels: [0 Hz, 400 Hz, 800 Hz, 1600 Hz]}
blocks_per_cell: 2
model: {kind: psychometric}
# The made-up listeners of `earbench simulate`.
simulate:
  threshold: 51
  width: 12
  spread: 2
  factors: {notch: {400 Hz: {threshold: 43}, 800 Hz: {threshold: 33}, 1600 Hz: {threshold: 17}}}

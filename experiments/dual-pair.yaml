# Does roving the frequency hurt the standard 4IAX task, and leave the modified one alone?
# The prediction is from Micheyl & Messing (2006), doi:10.3758/bf03193696. They ran no listeners,
# so the sounds and the timing here are ours. Pilot the Δs: aim for 65% to 95% correct.
title: Dual pairs, fixed and roved
seed: 2006

stimulus:
  kind: tone
  frequency: 1000 Hz
  duration: 200 ms # including both ramps
  ramp: 20 ms
  level: 65 dB SPL
vary: {parameter: frequency, unit: cents}

paradigm:
  kind: 4iax
  question: In which pair did the pitch change?
procedure:
  kind: constant
  deltas: [12, 18, 24]
  repeats: 24 # a multiple of 8, so that each Δ has every pattern equally often
timing:
  isi: 200 ms # within a pair
  between_pairs: 600 ms
  after_response: 0.7 s
  visit_length: 1 h
practice: {deltas: [100, 50]}

factors:
  task:
    order: counterbalanced
    levels:
      standard: {}
      modified: {paradigm.kind: 4iax-modified}
  frequency:
    order: counterbalanced
    levels:
      fixed:
        text.block: The tones stay near one pitch.
      roved:
        stimulus.frequency: {log_uniform: [800 Hz, 1250 Hz]}
        text.block: The overall pitch changes from trial to trial. Listen within each pair.
blocks_per_cell: 5

# The optimal strategy allows for the rove, so an ideal listener has one d′ in all four conditions.
model: {kind: d-prime, strategy: optimal}

# The listeners of `earbench simulate`. The median one has d′ = 1 at this Δ.
simulate: {threshold: 8}

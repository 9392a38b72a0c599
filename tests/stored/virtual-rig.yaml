device:
  name: system
  host_api: JACK Audio Connection Kit
  outputs: {left: 1, right: 2}
sample_rate: 44100 Hz
headphones: {model: none (virtual booth)}
max_level: 85 dB SPL
loopback: {left: 3, right: 4}

# Simulation 8: caniso-CASINO, beside one and two consonants replaced.
# The band gives the paper's control latency of 106 cycles.
vocabulary: davis2010
draw_method: unscreened
stimuli:
  count: 102
  length: 6
  frequency: [8, 32]
  inflected: false
  repeated_letters: none
primes:
  replace_1: "12c456"
  transposed: "125436"
  replace_2: "12c4c6"
  unrelated: "dddddd"

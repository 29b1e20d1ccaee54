# Simulation 19: drenchil-CHILDREN. The paper gives no item count.
# The band gives the paper's control latency of 108 cycles.
vocabulary: davis2010
draw_method: unscreened
stimuli:
  count: 80
  length: 8
  frequency: [3, 13]
  inflected: false
primes:
  shifted_halves: "56781234"
  unrelated: "dddddddd"

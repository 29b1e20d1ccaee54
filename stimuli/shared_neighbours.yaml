# Simulation 2: rare words with few neighbours, and primes that share one (laby-LAZY) or none (lozy-LAZY).
# The band gives the paper's control latency of 112 cycles.
vocabulary: davis2010
draw_method: unscreened
stimuli:
  count: 20
  length: 4
  frequency: [1.5, 6]
  inflected: false
  neighbours: [1, 4]
primes:
  shared_neighbour: shared_neighbour
  no_shared_neighbour: no_shared_neighbour
  unrelated: unrelated

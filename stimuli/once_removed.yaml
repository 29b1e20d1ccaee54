# Simulation 7: neighbours (axkle-ANKLE) and neighbours once removed (akxle-ANKLE).
# The band gives the paper's control latency of 107 cycles.
vocabulary: davis2010
draw_method: unscreened
stimuli:
  count: 120
  length: 5
  frequency: [7, 29]
  inflected: false
  repeated_letters: none
primes:
  neighbour_2: "1d345"
  neighbour_4: "123d5"
  once_removed_right: "12d35"
  once_removed_left: "13d45"
  unrelated: "ddddd"

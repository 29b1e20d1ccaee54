# Simulations 17 and 18: subsets of six-letter words, in and out of order.
# The band gives the paper's control latency of 103 cycles.
vocabulary: davis2010
draw_method: unscreened
stimuli:
  count: 80
  length: 6
  frequency: [19, 75]
  inflected: false
  repeated_letters: none
primes:
  subset: "1346"
  inner_reversed: "1436"
  outer_reversed: "6341"
  unrelated_4: "dddd"
  substitution: "1d34d6"
  unrelated_6: "dddddd"
control: unrelated_4

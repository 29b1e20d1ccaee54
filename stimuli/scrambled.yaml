# Simulations 9 to 13: anagrams of eight-letter words.
# The band gives the paper's control latency of 109 cycles.
vocabulary: davis2010
draw_method: unscreened
stimuli:
  count: 96
  length: 8
  frequency: [2.5, 10]
  inflected: false
  repeated_letters: none
primes:
  interior_transposed: "13254768"
  all_transposed: "21436587"
  reversed_halves: "43218765"
  reversed_interior: "17654328"
  interior_replaced: "1dddddd8"
  unrelated: "dddddddd"

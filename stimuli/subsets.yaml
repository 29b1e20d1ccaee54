# Simulation 20: subsets of seven-letter words. As in the paper (fort-FORTUNE), a prime may be a word.
# The band gives the paper's control latency of 101 cycles.
vocabulary: davis2010
draw_method: unscreened
stimuli:
  count: 60
  length: 7
  frequency: [23, 93]
  inflected: false
  repeated_letters: none
primes:
  first_5: "12345"
  last_5: "34567"
  spread_5: "13457"
  unrelated_5: "ddddd"
  first_4: "1234"
  last_4: "4567"
  spread_4: "1357"
  unrelated_4: "dddd"
allow_word_primes: true
control: unrelated_5

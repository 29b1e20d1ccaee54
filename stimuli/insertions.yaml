# Simulations 14 and 15: letters inserted, foreign or repeated.
# The band gives the paper's control latency of 107 cycles.
vocabulary: davis2010
draw_method: unscreened
stimuli:
  count: 96
  length: 7
  frequency: [5, 19]
  inflected: false
  repeated_letters: none
primes:
  identity: "1234567"
  insert_1: "123d4567|1234d567"
  insert_2: "123dd4567|1234dd567"
  insert_3: "123ddd4567|1234ddd567"
  repeat: "12334567|12345567"
  repeat_displaced: "12534567|12345367"
  insert_foreign: "12d34567|12345d67"
  unrelated: "ddddddd"

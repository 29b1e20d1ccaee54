# Simulations 3 and 3A: two of five letters replaced, and the paper's extra prime with one.
# The band gives the paper's control latency of 104 cycles.
vocabulary: davis2010
draw_method: unscreened
stimuli:
  count: 14
  length: 5
  frequency: [17, 67]
  inflected: false
primes:
  initial: "dd345"
  inner: "1dd45"
  final: "123dd"
  last_letter: "1234d"
  unrelated: "ddddd"

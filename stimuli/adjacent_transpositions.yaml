# Simulation 6: transpositions, each with the same letters replaced as its control. The paper gives no item count.
# The band gives the paper's control latency of 108 cycles.
vocabulary: davis2010
draw_method: unscreened
stimuli:
  count: 120
  length: 5
  frequency: [6, 22]
  inflected: false
primes:
  identity: "12345"
  unrelated: "ddddd"
  internal: "13245|12435"
  internal_control: "1dd45|12dd5"
  final: "12354"
  final_control: "123dd"

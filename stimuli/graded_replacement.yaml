# Simulations 4 and 5: one to five inner letters replaced. The paper gives no item count.
# The band gives the paper's control latency of 102 cycles.
vocabulary: davis2010
draw_method: unscreened
stimuli:
  count: 60
  length: 7
  frequency: [18, 71]
  inflected: false
primes:
  replace_1: "12d4567|123d567|1234d67"
  replace_2: "12dd567|123dd67"
  replace_3: "12ddd67"
  replace_4: "1dddd67|12dddd7"
  replace_5: "1ddddd7"
  unrelated: "ddddddd"

# Simulation 1: a rare word and a frequent neighbour (axle, able), each a target and the other's prime.
# The bands give the paper's control latencies of 113 and 101 cycles.
vocabulary: davis2010
draw_method: unscreened
stimuli:
  - count: 32
    length: 4
    frequency: [2.3, 9]
    inflected: false
    group: low_frequency
    partner_frequency: [41, 165]
  - count: 32
    length: 5
    frequency: [2.3, 9]
    inflected: false
    group: low_frequency
    partner_frequency: [41, 165]
primes:
  word_neighbour: word_neighbour
  unrelated_word: unrelated_word
  nonword_neighbour: nonword_neighbour
  unrelated: unrelated
control: {word_neighbour: unrelated_word, nonword_neighbour: unrelated}
by: group

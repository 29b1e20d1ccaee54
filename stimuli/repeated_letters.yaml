# Simulation 16: a repeated letter or the one beside it deleted (trival, trivil-TRIVIAL), and deletions
# at like places in words without a repeat.
# The band gives the paper's control latency of 106 to 107 cycles.
vocabulary: davis2010
draw_method: unscreened
stimuli:
  - count: 64
    length: 7
    frequency: [6, 24]
    inflected: false
    group: repeated
    repeated_letters: inner
    primes: {deletion: repeat_deleted, adjacent_deletion: beside_repeat_deleted}
  - count: 64
    length: 7
    frequency: [5, 19]
    inflected: false
    group: unrepeated
    repeated_letters: none
    primes:
      deletion: "123567|123467|123457"
      adjacent_deletion: "124567|123567|123467|123457"
primes:
  unrelated: "dddddd"
by: group

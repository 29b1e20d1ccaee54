# Does swapping two letters (jugde) prime a word better than replacing them (jupte)?
name: transposed-letters
stimuli:
  count: 100
  length: 5
  frequency: [5, 100]
  repeated_letters: none
primes:
  identity: "12345"
  transposed: "12435"
  substituted: "12dd5"
  unrelated: "ddddd"
control: unrelated
soa: 55

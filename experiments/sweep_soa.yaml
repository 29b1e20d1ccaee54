# How priming grows with the SOA, with and without end-letter marking.
name: sweep-soa
experiment: transposed_letters.yaml
grid:
  soa: {from: 10, to: 70, steps: 7}
  model: [scm, no_end_letter_marking]

# The unprimed lexical decision benchmarks of Davis (2010).
note: The stimuli and the vocabulary are reconstructed, not those of Davis (2010).
vocabulary: davis2010
draw_method: unscreened
stimuli:
  # Frequency and N, after Andrews (1989, 1992), whose words average 2.4 and 444 per million.
  - {group: rare_small_n, count: 24, length: 4, frequency: [1.5, 3.5], neighbours: [1, 5], inflected: false}
  - {group: rare_large_n, count: 24, length: 4, frequency: [1.5, 3.5], neighbours: [9, 40], inflected: false}
  - {group: frequent_small_n, count: 12, length: 4, frequency: [200, 900], neighbours: [1, 5], inflected: false}
  - {group: frequent_large_n, count: 12, length: 4, frequency: [200, 900], neighbours: [9, 40], inflected: false}
  - {group: nonword, count: 48, length: 4, nonwords: legal}
  # Nonword N, after Forster and Shen (1996).
  - {group: nonword_n0, count: 30, length: 6, nonwords: legal, neighbours: 0}
  - {group: nonword_n1, count: 30, length: 6, nonwords: legal, neighbours: 1}
  - {group: nonword_n2, count: 30, length: 6, nonwords: legal, neighbours: 2}
  - {group: nonword_n4, count: 30, length: 6, nonwords: legal, neighbours: 4}
  # Legality, after Rubenstein, Lewis and Rubenstein (1971).
  - {group: legal, count: 60, length: 5, nonwords: legal}
  - {group: illegal, count: 60, length: 5, nonwords: illegal}
  # Neighbourhood frequency, after Grainger et al. (1989).
  - {group: no_neighbour, count: 40, length: 5, frequency: [2, 5], neighbours: 0}
  - {group: stronger_neighbour, count: 40, length: 5, frequency: [2, 5], higher_frequency_neighbours: [1, 40]}
by: group

# The 28 prime types of the Form Priming Project (Adelman et al., 2014).
note: The stimuli and the vocabulary are reconstructed, not those of the Form Priming Project.
vocabulary: davis2010
draw_method: unscreened
stimuli:
  count: 210
  length: 6
  repeated_letters: none
  inflected: false
primes:
  ID: "123456"
  DL-1F: "12345"
  IL-1F: "123456d"
  TL56: "123465"
  TL-I: "132456|124356|123546"
  DL-1M: "13456|12456|12356|12346"
  SN-F: "12345d"
  SN-I: "d23456"
  TL12: "213456"
  IL-1M: "123d456"
  IL-1I: "d123456"
  SUB3: "123|456"
  IL-2MR: "123DD456"
  DL-2M: "1256"
  SN-M: "1d3456|12d456|123d56|1234d6"
  N1R: "13d456|12d356|124d56|123d46"
  NATL2: "143256|125436"
  IL-2M: "123dd456"
  T-All: "214365"
  DSN-M: "12dd56"
  RH: "321654"
  NATL3: "153426"
  IH: "415263"
  TH: "456123"
  ALD-PW: "cvccvc"
  RF: "165432"
  EL: "1dddd6"
  ALD-ARB: "dddddd"
control: ALD-ARB
soa: 50

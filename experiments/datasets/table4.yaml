# The 61 priming effects that Davis (2010) simulated. docs/collections.md describes the keys.
name: table4
citation: Davis (2010), Psychological Review, 117, 713-758, Table 4
note: The stimuli are generated to the published criteria, and differ from the original stimuli.
contains: table4
model_vocabulary: true
data: table4.csv
columns: {effect: human}
studies:
  - {name: 1, experiment: ../simulation01.yaml, keep: {simulation: 1}}
  - {name: 2, experiment: ../simulation02.yaml, keep: {simulation: 2}}
  - {name: 3, experiment: ../simulation03.yaml, keep: {simulation: 3}}
  - {name: 4, experiment: ../simulation04.yaml, keep: {simulation: 4}}
  - {name: 5, experiment: ../simulation05.yaml, keep: {simulation: 5}}
  - {name: 6, experiment: ../simulation06.yaml, keep: {simulation: 6}}
  - {name: 7, experiment: ../simulation07.yaml, keep: {simulation: 7}}
  - {name: 8, experiment: ../simulation08.yaml, keep: {simulation: 8}}
  # Simulation 9 has two published effects of one condition.
  - {name: 9a, experiment: ../simulation09.yaml, keep: {row: [30, 31]}, fold: 9}
  - {name: 9b, experiment: ../simulation09.yaml, keep: {row: 32}, fold: 9}
  - {name: 10, experiment: ../simulation10.yaml, keep: {simulation: 10}}
  - {name: 11, experiment: ../simulation11.yaml, keep: {simulation: 11}}
  - {name: 12, experiment: ../simulation12.yaml, keep: {simulation: 12}}
  - {name: 13, experiment: ../simulation13.yaml, keep: {simulation: 13}}
  - {name: 14, experiment: ../simulation14.yaml, keep: {simulation: 14}}
  - {name: 15, experiment: ../simulation15.yaml, keep: {simulation: 15}}
  - {name: 16, experiment: ../simulation16.yaml, keep: {simulation: 16}}
  - {name: 17, experiment: ../simulation17.yaml, keep: {simulation: 17}}
  - {name: 18, experiment: ../simulation18.yaml, keep: {simulation: 18}}
  - {name: 19, experiment: ../simulation19.yaml, keep: {simulation: 19}}
  - {name: 20, experiment: ../simulation20.yaml, keep: {simulation: 20}}

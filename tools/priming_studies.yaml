# Every priming effect that a model may be fitted to: scm compare tools/priming_studies.yaml
studies:
  - include: priming_corpus.yaml
  - include: table4

# The prime types of the Form Priming Project. Rank 1 has the most priming in people.
name: form-priming
citation: "Adelman et al. (2014), Behavior Research Methods, 46, 1052-1067: 28 prime types, ranked"
note: The stimuli are generated to the published criteria, and differ from the original stimuli.
contains: form-priming
model_vocabulary: true
studies:
  - {name: ranks, data: form-priming.csv, experiment: ../form_priming.yaml}

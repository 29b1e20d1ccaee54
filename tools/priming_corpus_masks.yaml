# The corpus's pair of experiments without and with a backward mask. Their readers had Spanish as a second language,
# so only the ratio of the two effects tests a model.
name: masks
directory: $SCM_REFERENCE_DATA/priming/corpus
data: effects.csv
stimuli: stimuli.csv
vocabulary: spanish
studies:
  - name: dimitropoulou2011_exp1a
    citation: Dimitropoulou, Duñabeitia and Carreiras (2011), Memory & Cognition, 39, 260-275, Experiment 1a
  - name: dimitropoulou2011_exp3a
    citation: Dimitropoulou, Duñabeitia and Carreiras (2011), Experiment 3a
    soa: 100
    mask: 50

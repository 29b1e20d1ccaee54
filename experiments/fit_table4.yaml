# Fit the 61 human priming effects of Davis (2010), Table 4, holding out whole simulations.
name: fit-table4
experiment: table4
parameters: # those that decide how much a prime resembles a word, and how words compete
  k_sigma: [0.1, 0.5]
  power: [1.5, 3.5]
  gamma_lw: [0, 0.1]
  gamma_ww: [0.2, 0.5]
  alpha_ww: [0.2, 0.6]
  gamma_len: [0, 0.15]
  alpha_wl: [0, 1]
prior: 0.1 # without it, nothing restrains competition while Simulation 1 is held out
folds: 5
seed: 1

"""The results of Davis (2010), regenerated on reconstructed stimuli and compared with the published ones."""

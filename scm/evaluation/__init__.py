"""The comparison of predictions with human data: the join, the folds, the scale and the scores."""

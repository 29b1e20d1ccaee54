"""The prediction interval of a contrast whose priming effect a model predicts."""

import math

from scm.experiment.design import Design
from scm.models.prime_kinds import classify_condition
from scm.models.reliability import (
    PREDICTION_HIGH,
    PREDICTION_LOW,
    PRIME_KIND,
    compute_prediction_margin,
    get_effect_errors,
)
from scm.planning.power.contrasts import Contrast


def compute_interval_columns(contrast: Contrast, design: Design, untested_label: str) -> dict[str, str | float]:
    """Return the contrast's kind of prime and the limits of its prediction interval, keyed by column name.

    In a difference between two groups' effects, the model's two errors are taken to be independent.
    """
    layout_trials = contrast.layout.trials[contrast.weights != 0]
    if contrast.compares_groups:
        effect_indices = [layout_trials.index[layout_trials["group"] == group] for group in contrast.group_weights]
    else:
        effect_indices = [layout_trials.index]
    errors = get_effect_errors(design.model)
    kinds = []
    margins = []
    for indices in effect_indices:
        trials = design.trials.loc[indices]
        is_control = trials["condition"] == contrast.control
        kind = classify_condition(design.lexicon, trials[~is_control])
        control_kind = classify_condition(design.lexicon, trials[is_control])
        kinds.append(kind)
        margins.append(compute_prediction_margin(errors, design.task, untested_label, kind, control_kind))
    margin = math.hypot(*margins)
    return {
        PRIME_KIND: " - ".join(kinds),
        PREDICTION_LOW: contrast.prediction - margin,
        PREDICTION_HIGH: contrast.prediction + margin,
    }

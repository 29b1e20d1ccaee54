"""The effect of each contrast, in ms: a model's prediction or a specified value."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from scm.errors import InputError, format_list, format_suggestion
from scm.experiment.design import Design
from scm.models.reliability import describe_untested, flag_untested, format_reasons
from scm.models.validated_range import LANGUAGE
from scm.planning.power.contrasts import Contrast
from scm.planning.power.spec import PowerSpec

DEFAULT_MODEL = "scm_rt"


def predicts_milliseconds(design: Design) -> bool:
    """Return whether the design's model predicts, in ms, the measure that its contrasts compare."""
    measure = "effect" if (design.trials["prime"] != "").any() else "rt"
    return design.model.unit == "ms" and measure in design.model.measures


def is_predicted(contrast: Contrast, spec: PowerSpec) -> bool:
    """Return whether the contrast's effect comes from the model, and not from a setting."""
    return spec.effect is None and not (contrast.compares_groups and spec.group_difference is not None)


def check_prediction(contrast: Contrast, design: Design, source: object) -> str:
    """Return the `untested` label of a predicted effect, or raise InputError if no study should be sized on it.

    Priming in an untested language is only labelled, because no parameter of priming depends on the language.
    """
    layout = contrast.layout
    trials = design.trials.loc[layout.trials.index[contrast.weights != 0]]
    flags = flag_untested(design.model, trials, design.task, ["effect" if layout.is_primed else "rt"])
    (label,) = format_reasons(flags.any().to_frame().T)
    if label and not (layout.is_primed and label == LANGUAGE):
        raise InputError(
            f"{source}: {describe_untested(design.model, [label])} Its prediction is no basis for a sample size. "
            "Give the effect that you expect in ms, from earlier studies, as in `effect: 20`."
        )
    return label


def resolve_effect(contrast: Contrast, spec: PowerSpec, source: object) -> float:
    """Return the contrast's effect in ms."""
    if contrast.compares_groups and spec.group_difference is not None:
        return spec.group_difference
    if spec.effect is None:
        if np.isnan(contrast.prediction):
            raise InputError(
                f"{source}: the model gives no correct response in '{contrast.condition}' or '{contrast.control}' "
                f"(group {contrast.group}), so it predicts no effect. Add the targets to `vocabulary`, or set `effect`."
            )
        return contrast.prediction
    values, is_by_group = zip(
        *(_look_up_effect(spec.effect, contrast, group, source) for group in contrast.group_weights), strict=True
    )
    is_only_test = contrast.test == "time_difference" and not contrast.layout.controls
    if is_only_test and not any(is_by_group):  # the experiment has no other effect that the value could refer to
        if len(contrast.layout.groups) > 2:
            raise InputError(
                f"{source}: effect: {len(contrast.layout.groups)} groups cannot all differ by {values[0]:g} ms. Give "
                "each group's mean time, or replace `effect` by `group_difference` to test each pair at that size."
            )
        return values[0]
    if not any(is_by_group):
        return 0.0 if contrast.compares_groups else values[0]
    return float(np.dot(values, list(contrast.group_weights.values())))


def _look_up_effect(effect: Any, contrast: Contrast, group: str, source: object) -> tuple[float, bool]:
    """Look up `effect` by condition, group or SOA. Return the value, and whether it depends on `group`."""
    trials, is_by_group = contrast.layout.trials, False
    labels = {"condition": contrast.condition, "group": group, "soa": contrast.soa}
    if contrast.test == "time_difference":
        del labels["condition"]
    while isinstance(effect, Mapping):
        levels = {factor: {str(level).casefold() for level in trials[factor].unique()} for factor in labels}
        values = {str(key).casefold(): value for key, value in effect.items()}
        factor = next((factor for factor in labels if values.keys() <= levels[factor]), None)
        if factor is None or len(values) < len(effect):
            valid_keys = sorted(set().union(*levels.values()))
            if unknown_keys := [key for key in values if key not in valid_keys]:
                raise InputError(
                    f"{source}: effect: '{unknown_keys[0]}' is not a {' or '.join(labels) or 'valid key'} here. "
                    f"{format_suggestion(unknown_keys[0], valid_keys)}"
                )
            raise InputError(
                f"{source}: effect: {format_list(effect)} should be distinct conditions, groups or SOAs, not a mixture."
            )
        is_control_only = contrast.control not in contrast.layout.controls
        if factor == "condition" and is_control_only and values.get(contrast.control.casefold()):
            raise InputError(
                f"{source}: effect: '{contrast.control}' is the control. Give the other conditions' effects only."
            )
        label = str(labels.pop(factor))
        if label.casefold() not in values:
            raise InputError(f"{source}: effect: there is no value for the {factor} '{label}'.")
        effect, is_by_group = values[label.casefold()], is_by_group or factor == "group"
    return effect, is_by_group

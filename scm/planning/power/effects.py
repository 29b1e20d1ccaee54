"""The effect of each contrast, in ms: a model's prediction or a specified value."""

from collections.abc import Mapping
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from scm.errors import InputError, format_list, format_suggestion
from scm.experiment.design import Design
from scm.models.reliability import describe_untested, flag_untested, format_reasons
from scm.models.validated_range import LANGUAGE
from scm.planning.power.contrasts import Contrast
from scm.planning.power.spec import PowerSpec

DEFAULT_MODEL = "scm_rt"

# A value in ms, or nested mappings of such values by condition, group or SOA.
_EffectSetting: TypeAlias = "float | Mapping[str | int, _EffectSetting]"


class _SpecifiedEffect(NamedTuple):
    value: float
    is_by_group: bool  # whether the setting distinguishes the groups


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
    specified = [_look_up_effect(spec.effect, contrast, group, source) for group in contrast.group_weights]
    values = [effect.value for effect in specified]
    is_by_group = any(effect.is_by_group for effect in specified)
    is_only_test = contrast.test == "time_difference" and not contrast.layout.controls
    if is_only_test and not is_by_group:  # the experiment has no other effect that the value could refer to
        if len(contrast.layout.groups) > 2:
            raise InputError(
                f"{source}: effect: {len(contrast.layout.groups)} groups cannot all differ by {values[0]:g} ms. Give "
                "each group's mean time, or replace `effect` by `group_difference` to test each pair at that size."
            )
        return values[0]
    if not is_by_group:
        return 0.0 if contrast.compares_groups else values[0]
    return float(np.dot(values, list(contrast.group_weights.values())))


def _look_up_effect(effect: _EffectSetting, contrast: Contrast, group: str, source: object) -> _SpecifiedEffect:
    """Look up the value for `contrast` and `group` in `effect`, which has one level of mappings per factor."""
    labels = {"condition": contrast.condition, "group": group, "soa": contrast.soa}
    if contrast.test == "time_difference":
        del labels["condition"]
    is_by_group = False
    while isinstance(effect, Mapping):
        factor = _identify_factor(list(effect), list(labels), contrast.layout.trials, source)
        values = {str(key).casefold(): value for key, value in effect.items()}
        is_control_only = contrast.control not in contrast.layout.controls
        if factor == "condition" and is_control_only and values.get(contrast.control.casefold()):
            raise InputError(
                f"{source}: effect: '{contrast.control}' is the control. Give the other conditions' effects only."
            )
        label = str(labels.pop(factor))
        if label.casefold() not in values:
            raise InputError(f"{source}: effect: there is no value for the {factor} '{label}'.")
        effect = values[label.casefold()]
        is_by_group |= factor == "group"
    return _SpecifiedEffect(effect, is_by_group)


def _identify_factor(keys: list[str | int], factors: list[str], trials: pd.DataFrame, source: object) -> str:
    """Return the first of `factors` of which `keys` are distinct levels in `trials`, or raise InputError."""
    folded_keys = [str(key).casefold() for key in keys]
    are_distinct = len(set(folded_keys)) == len(keys)
    valid_keys: set[str] = set()
    for factor in factors:
        levels = {str(level).casefold() for level in trials[factor].unique()}
        if are_distinct and levels.issuperset(folded_keys):
            return factor
        valid_keys |= levels
    for key in folded_keys:
        if key not in valid_keys:
            raise InputError(
                f"{source}: effect: '{key}' is not a {' or '.join(factors) or 'valid key'} here. "
                f"{format_suggestion(key, sorted(valid_keys))}"
            )
    raise InputError(
        f"{source}: effect: {format_list(keys)} should be distinct conditions, groups or SOAs, not a mixture."
    )

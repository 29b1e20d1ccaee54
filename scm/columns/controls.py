"""Each condition's control: from the `control` setting, from the conditions' names, or from their primes."""

from collections.abc import Mapping
from typing import TypeAlias

import pandas as pd

from scm.columns.conditions import RELATED_SIMILARITY, compute_similarity
from scm.columns.labels import CONTROL_LABELS, FILLER_LABELS, UNRELATED_LABELS, mentions_any, split_label
from scm.errors import InputError, format_list, format_suggestion
from scm.io.layout import matches_header
from scm.remedies import format_column_setting, format_setting

ControlSetting: TypeAlias = str | Mapping[str, str]

_MAX_UNRELATED_SIMILARITY = 0.45
_MIN_CLOSE_SIMILARITY = 0.75
_MIN_MIXED_FRACTION = 0.25
_MIN_MIXED_PAIR_COUNT = 4
_MIN_SIMILARITY_DIFFERENCE = 0.2  # between conditions' means; one replaced letter in five


def parse_controls(setting: ControlSetting, trials: pd.DataFrame, source: object) -> dict[str, str]:
    """Map each condition to the control that `setting` gives it, in the spelling of `trials`."""
    conditions = trials["condition"].unique().tolist()
    spellings = {name.casefold(): name for name in conditions} | {name: name for name in conditions}

    def find_condition(name: str) -> str:
        if spelling := spellings.get(name) or spellings.get(name.casefold()):
            return spelling
        raise InputError(f"{source}: control: there is no condition '{name}'. {format_suggestion(name, conditions)}")

    if isinstance(setting, Mapping):
        return {find_condition(condition): find_condition(control) for condition, control in setting.items()}
    control = find_condition(setting)
    return {condition: control for condition in conditions if condition not in (control, "")}


def find_named_controls(trials: pd.DataFrame, source: object) -> dict[str, str]:
    """Map each condition to a control with a name such as `unrelated`. The result is empty if names do not decide.

    Of several controls, a condition gets the one that shares the rest of its name (`low_related`, `low_unrelated`),
    or else the one that shares its targets. `trials` has the columns `target`, `prime` and `condition`.
    """
    conditions = _list_conditions(trials)
    controls = [name for name in conditions if mentions_any(name, CONTROL_LABELS)]
    plain_controls = [name for name in controls if matches_header(name, CONTROL_LABELS)]
    targets = _group_targets(trials)
    pairs = {}
    for condition in conditions:
        if condition in controls:
            continue
        candidates = _select_by_name(condition, controls)
        if len(candidates) != 1:
            candidates = [name for name in candidates or controls if _share_targets(targets[condition], targets[name])]
        if len(candidates) != 1 and len(plain_controls) == 1:
            candidates = plain_controls
        if len(candidates) > 1:
            return {}
        if candidates:
            pairs[condition] = candidates[0]
    if len(plain_controls) == 1:  # a qualified control that serves no condition, such as `unrelated_word`, is one
        unused_controls = set(controls) - set(pairs.values()) - set(plain_controls)
        pairs |= dict.fromkeys(unused_controls, plain_controls[0])
    pairs = {condition: pairs[condition] for condition in conditions if condition in pairs}
    _check_control_primes(pairs, trials, source)
    _check_control_similarity(pairs, trials, source)
    return pairs


def find_unrelated_controls(trials: pd.DataFrame, source: object) -> dict[str, str]:
    """Map each condition to the one whose primes are unlike their targets, among those that share its targets.

    The result is empty if no condition is unrelated in form. InputError is raised if several could be the control.
    """
    similarities = _compute_mean_similarities(trials)
    conditions = [name for name in _list_conditions(trials) if name in similarities]
    unrelated = [name for name in conditions if similarities[name] <= _MAX_UNRELATED_SIMILARITY]
    if not unrelated or len(conditions) < 2:
        return {}
    targets = _group_targets(trials)
    pairs = {}
    for condition in conditions:
        partners = [name for name in conditions if _share_targets(targets[condition], targets[name])]
        ranked = sorted(partners if len(partners) > 1 else conditions, key=similarities.__getitem__)
        control, runner_up = ranked[:2]
        if control not in unrelated:
            continue
        if similarities[runner_up] - similarities[control] < _MIN_SIMILARITY_DIFFERENCE:
            raise InputError(
                f"{source}: neither the names nor the primes of the conditions {format_list(ranked)} show which is "
                f"the control. Name it with {format_setting('control', 'NAME')}, or give each condition its own "
                f"with {format_setting('control', {'CONDITION': 'CONTROL'})}."
            )
        if condition != control:
            pairs[condition] = control
    return pairs


def _list_conditions(trials: pd.DataFrame) -> list[str]:
    return [name for name in trials["condition"].unique() if not mentions_any(name, FILLER_LABELS)]


def _group_targets(trials: pd.DataFrame) -> dict[str, set[str]]:
    return {condition: set(targets.unique()) for condition, targets in trials.groupby("condition")["target"]}


def _share_targets(targets: set[str], other_targets: set[str]) -> bool:
    return 2 * len(targets & other_targets) >= min(len(targets), len(other_targets))


def _select_by_name(condition: str, controls: list[str]) -> list[str]:
    """Select the `controls` whose other factors are all in the name of `condition`; of those, the most specific."""
    parts = set(split_label(condition))
    factors = {name: _list_factor_levels(name) for name in controls}
    matches = [name for name in controls if factors[name] <= parts]
    max_count = max((len(factors[name]) for name in matches), default=0)
    return [name for name in matches if len(factors[name]) == max_count]


def _list_factor_levels(control: str) -> set[str]:
    if matches_header(control, CONTROL_LABELS):
        return set()
    return {part for part in split_label(control) if not matches_header(part, CONTROL_LABELS)}


def _compute_mean_similarities(trials: pd.DataFrame) -> dict[str, float]:
    pairs = trials.loc[trials["prime"] != "", ["condition", "prime", "target"]].drop_duplicates()
    if pairs.empty:
        return {}
    similarities = pd.Series(compute_similarity(pairs["prime"], pairs["target"]), pairs.index)
    return similarities.groupby(pairs["condition"]).mean().to_dict()


def _check_control_primes(controls: Mapping[str, str], trials: pd.DataFrame, source: object) -> None:
    """Raise InputError if a control has both related and unrelated primes, as a control group of readers does."""
    for control in dict.fromkeys(controls.values()):
        is_primed_control = (trials["condition"] == control) & (trials["prime"] != "")
        pairs = trials.loc[is_primed_control, ["prime", "target"]].drop_duplicates()
        if len(pairs) < _MIN_MIXED_PAIR_COUNT:
            continue
        similarities = compute_similarity(pairs["prime"], pairs["target"])
        related_fraction = (similarities >= _MIN_CLOSE_SIMILARITY).mean()
        unrelated_fraction = (similarities <= _MAX_UNRELATED_SIMILARITY).mean()
        if min(related_fraction, unrelated_fraction) >= _MIN_MIXED_FRACTION:
            raise InputError(
                f"{source}: the condition '{control}' has both related and unrelated primes, so the conditions are not "
                f"prime types. Name the column of prime types with {format_column_setting('condition')}. If it is the "
                f"control of the other primes, give {format_setting('control', control)}."
            )


def _check_control_similarity(controls: Mapping[str, str], trials: pd.DataFrame, source: object) -> None:
    """Raise InputError if a control's primes are closer to their targets than those of the conditions it serves."""
    similarities = _compute_mean_similarities(trials) if controls else {}
    for control in dict.fromkeys(controls.values()):
        if similarities.get(control, 0) < RELATED_SIMILARITY:
            continue
        served = [name for name, other in controls.items() if other == control and name in similarities]
        distant = [name for name in served if similarities[control] - similarities[name] > _MIN_SIMILARITY_DIFFERENCE]
        # A replaced-letter `control` may be closer than one all-different condition, but `unrelated` may not.
        if distant and (distant == served or mentions_any(control, UNRELATED_LABELS)):
            alternative = min(distant, key=similarities.__getitem__)
            raise InputError(
                f"{source}: the primes of the control '{control}' are closer to their targets than those of "
                f"'{alternative}', so the labels may be swapped. Give {format_setting('control', alternative)} if "
                f"they are. Otherwise give {format_setting('control', control)}."
            )

"""Generation of an experiment for observations that name conditions but no targets.

Assumptions are appended to `notes`, which are included in every output.
"""

import re
from typing import Any

import pandas as pd

from scm.columns.labels import CONTROL_LABELS
from scm.datasets.form_priming import load_form_priming_design
from scm.datasets.stimulus_completion import describe_assumed_soa
from scm.errors import InputError
from scm.experiment.design import Design, load_design
from scm.experiment.spec import DEFAULT_SOA, ExperimentSpec
from scm.io.layout import matches_header
from scm.remedies import format_column_setting, format_setting

_DEFAULT_TARGET_LENGTH = 6  # as in the Form Priming Project
_GENERATED_TARGET_COUNT = 120
_GENERATED_FREQUENCIES = (1, 1000)  # per million: the full vocabulary consists mostly of rare words


def generate_design(rows: pd.DataFrame, settings: dict[str, Any], source: str, notes: list[str]) -> Design:
    """Generate stimuli for conditions that are named in prime notation, or as in the Form Priming Project.

    `settings` has the experiment's keys control, soa, seed and vocabulary; the first two may be None.
    """
    control = settings["control"]
    soa = settings["soa"]
    named_recipes = {name.casefold(): recipe for name, recipe in load_form_priming_design().spec.primes.items()}
    primes = {
        name: "unrelated" if matches_header(name, CONTROL_LABELS) else named_recipes.get(name.casefold(), name)
        for name in rows["condition"]
    }
    _check_prime_notation(primes, source)
    if control is None:
        unrelated_names = [name for name, recipe in primes.items() if re.fullmatch("unrelated|d+", str(recipe))]
        control = unrelated_names[0] if unrelated_names else "unrelated"
        primes.setdefault(control, "unrelated")
    has_named_recipe = any(name.casefold() in named_recipes for name in primes)
    length = _compute_target_length(primes, has_named_recipe)
    notes.append(
        f"The stimuli are generated: {_GENERATED_TARGET_COUNT} words of {length} letters, with the control {control}."
    )
    if "soa" not in rows:
        notes.append(describe_assumed_soa(soa))
    groups = _build_target_groups(length, has_nonwords=(rows["lexicality"] == "nonword").any())
    durations = sorted(set(rows["soa"].tolist())) if "soa" in rows else soa or DEFAULT_SOA
    return load_design(settings | {"stimuli": groups, "primes": primes, "control": control, "soa": durations})


def _check_prime_notation(primes: dict[str, Any], source: str) -> None:
    """Raise InputError for the first condition of `primes` whose recipe is not prime notation."""
    for name, recipe in primes.items():
        try:
            ExperimentSpec.parse({"stimuli": "", "primes": {name: recipe}}, source)
        except InputError:
            raise InputError(
                f"{source} has no targets, and the condition '{name}' is not prime notation. Give the stimuli with "
                f"{format_setting('experiment', 'FILE')}, or name their column with {format_column_setting('target')}."
            ) from None


def _compute_target_length(primes: dict[str, Any], has_named_recipe: bool) -> int:
    """Return the highest letter position in the recipes of `primes`, or the default length if they have none.

    With `has_named_recipe`, a condition of the Form Priming Project, the default is also the minimum.
    """
    recipes = " ".join(map(str, primes.values()))
    positions = [int(position.strip("()")) for position in re.findall(r"\(\d+\)|\d", recipes)]
    if has_named_recipe or not positions:
        positions.append(_DEFAULT_TARGET_LENGTH)
    return max(positions)


def _build_target_groups(length: int, has_nonwords: bool) -> list[dict[str, Any]]:
    """Build the experiment's `stimuli` setting: a group of words and, with `has_nonwords`, one of nonwords."""
    groups = [
        {
            "count": _GENERATED_TARGET_COUNT,
            "length": length,
            "repeated_letters": "none",
            "frequency": _GENERATED_FREQUENCIES,
        }
    ]
    if has_nonwords:
        groups.append({"count": _GENERATED_TARGET_COUNT, "length": length, "nonwords": "legal"})
    return groups

"""Reject the settings of an experiment that cannot change its results. A default value is always accepted."""

import re
from collections.abc import Iterable, Iterator
from typing import NoReturn

from scm.errors import InputError
from scm.experiment.design import Design
from scm.experiment.spec import ExperimentSpec
from scm.models.registry import create_model, get_definition

_DISPLAY_KEYS = ("sandwich", "mask", "blank")
# The rules that draw no letter, and notation without `d` or `D`.
_RECIPE_WITHOUT_NEW_LETTERS = re.compile(r"identity|word_neighbour|unrelated_word|\w*repeat_deleted|[\W\dcv]+")
_DESIGN_NAME_SUFFIX = "-simulation"


def reject_setting(key: str, reason: str) -> NoReturn:
    """Raise the InputError for a setting without effect. `reason` completes "`key` has no effect ..."."""
    raise InputError(f"`{key}` has no effect {reason}. Remove it.")


def check_settings(design: Design, overridden_keys: Iterable[str] = (), is_sampled: bool = False) -> None:
    """Raise InputError if a setting changes nothing in a simulation of `design`.

    `overridden_keys` were set for this run alone, so their purpose is to change its results. `is_sampled` is true
    if the caller samples trials also without `participants`.
    """
    check_stimulus_settings(design)
    check_model_settings(design, is_sampled)
    spec = design.spec
    if spec.counterbalance and not spec.participants and not _is_written_by_design(spec):
        reject_setting("counterbalance", "without `participants`")
    is_random = spec.primes or spec.selection or spec.participants
    if "seed" in map(str.lower, overridden_keys) and spec.seed != 1 and not is_random:
        reject_setting("seed", "without generated primes, drawn targets or `participants`")


def check_stimulus_settings(design: Design) -> None:
    """Raise InputError if a setting of the prime generator applies to no prime."""
    spec = design.spec
    recipes = list(_iterate_recipes(spec))
    if spec.allow_word_primes and not recipes:
        reject_setting("allow_word_primes", "without generated `primes`")
    if spec.keep_consonant_vowel and all(map(_RECIPE_WITHOUT_NEW_LETTERS.fullmatch, recipes)):
        reject_setting("keep_consonant_vowel", "without generated `primes` that replace letters")


def check_model_settings(design: Design, is_sampled: bool = False) -> None:
    """Raise InputError if the model ignores a display, `letter_similarity` or a parameter that `design` sets."""
    spec, model = design.spec, design.model
    for key in _DISPLAY_KEYS:
        if getattr(spec, key):
            model.check_setting(key)
    is_default_similarity = spec.letter_similarity is None or str(spec.letter_similarity).lower() == "visual"
    if not is_default_similarity and (design.trials["prime"] == "").all():
        reject_setting("letter_similarity", "without primes")

    # A parameter file, as `scm fit` writes it, describes the model for any experiment.
    layers = design.overrides[1:] if isinstance(spec.parameters, str) else design.overrides
    set_names = {name for values, source in layers for name in model.parameter_class.normalize_keys(values, source)}
    for name in model.list_unused_parameters(design.task, is_sampled or bool(spec.participants)):
        if name in set_names and _differs_from_default(design, name):
            reject_setting(name, f"on {model.name} in this {spec.task} experiment")


def _differs_from_default(design: Design, parameter: str) -> bool:
    default_model = create_model(get_definition(design.model), design.model.context)
    return design.model.parameters.to_dict()[parameter] != default_model.parameters.to_dict()[parameter]


def _is_written_by_design(spec: ExperimentSpec) -> bool:
    """Return whether `scm design` wrote `spec`, with a `counterbalance` for `power` and later `participants`."""
    return (spec.name or "").endswith(_DESIGN_NAME_SUFFIX)


def _iterate_recipes(spec: ExperimentSpec) -> Iterator[str]:
    for prime_types in (spec.primes, *(group.primes or {} for group in spec.selection)):
        for recipes in prime_types.values():
            yield from [recipes] if isinstance(recipes, str) else recipes.values()

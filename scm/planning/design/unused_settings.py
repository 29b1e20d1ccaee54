"""Detection of design settings that would have no effect."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from scm.errors import InputError
from scm.planning.design.spec import DesignSpec
from scm.stimuli.notation import Pattern, parse_notation

_PRIME_SETTINGS = ("soa", "control", "keep_consonant_vowel", "allow_word_primes")
_RULE_NAME = re.compile(r"(?![dcv_]+$)[a-z_]{4,}")  # as opposed to prime notation
_RULES_WITHOUT_NEW_LETTERS = ("identity", "word_neighbour", "unrelated_word", "repeat_deleted", "beside_repeat_deleted")


class _UnusedSetting(NamedTuple):
    key: str
    reason: str


def reject_unused_settings(spec: DesignSpec, source: object) -> None:
    """Raise InputError for the first setting that is specified in `spec` and cannot change the design."""
    specified = spec.model_fields_set | {f"presentation.{key}" for key in spec.presentation.model_fields_set}
    for key, reason in (*_list_unused_prime_settings(spec), *_list_unused_settings(spec)):
        if key in specified:
            raise InputError(f"{source}: `{key}` has no effect, because {reason}. Remove it.")


def _list_unused_prime_settings(spec: DesignSpec) -> Iterator[_UnusedSetting]:
    if not spec.conditions:
        yield from (_UnusedSetting(key, "there are no `primes`") for key in _PRIME_SETTINGS)
        return
    if spec.primes and all(spec.primes.keys() <= group.primes.keys() for group in spec.groups):
        yield _UnusedSetting("primes", "every group has its own `primes` for these conditions")
    recipes = set(_list_recipes(spec))
    rules = set(filter(_RULE_NAME.fullmatch, recipes))
    patterns: list[Pattern] = [pattern for recipe in recipes - rules for pattern in parse_notation(recipe)]
    has_new_letters = rules.difference(_RULES_WITHOUT_NEW_LETTERS) or any(pattern.is_random for pattern in patterns)
    if spec.keep_consonant_vowel and not has_new_letters:
        yield _UnusedSetting("keep_consonant_vowel", "no prime has randomly drawn letters")
    if spec.allow_word_primes and all(pattern.is_random for pattern in patterns):
        yield _UnusedSetting(
            "allow_word_primes", "it applies only to primes in notation without random letters, such as 12435"
        )


def _list_recipes(spec: DesignSpec) -> Iterator[str]:
    for group in spec.groups:
        for recipe in (spec.primes | group.primes).values():
            yield from [recipe] if isinstance(recipe, str) else recipe.values()


def _list_unused_settings(spec: DesignSpec) -> Iterator[_UnusedSetting]:
    if not spec.match or len(spec.groups) == 1:
        reason = "there is only one group" if spec.match else "there are no variables to `match`"
        yield from (_UnusedSetting(key, reason) for key in ("matching", "tolerance"))
    if not spec.foil_count:
        if spec.screen:
            yield _UnusedSetting("screen", "there are no foils")
        if spec.foils == "pseudowords":
            yield _UnusedSetting("foils", "no group has words")
    if not (spec.word_count and spec.nonword_count + spec.foil_count):
        yield _UnusedSetting("max_run", "every trial has the same correct response")
    if not spec.export:
        # The refresh rate also determines how `soa` is rounded.
        keys = spec.presentation.model_fields_set - ({"refresh_rate"} if spec.conditions else set())
        yield from (_UnusedSetting(f"presentation.{key}", "there is no `export`") for key in sorted(keys))

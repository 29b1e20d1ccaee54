"""Inference of settings that observations may omit: language, lexicality, SOA, control and stimuli.

Each function appends its assumptions to `notes`, which are included in every output.
"""

import re
from typing import Any

import numpy as np
import pandas as pd

from scm import limits
from scm.columns.controls import ControlSetting, find_named_controls, find_unrelated_controls, parse_controls
from scm.columns.labels import CONTROL_LABELS
from scm.datasets.form_priming import load_form_priming_design
from scm.errors import InputError, format_list
from scm.experiment.design import Design, load_design
from scm.experiment.spec import DEFAULT_SOA, ExperimentSpec
from scm.io.layout import matches_header
from scm.lexicon.detection import compute_coverage, detect_vocabulary
from scm.lexicon.vocabulary import VocabularySpec
from scm.lexicon.words import Lexicon
from scm.remedies import format_column_setting, format_setting
from scm.stimuli.primes import Item, PrimeMaker

_MIN_COVERAGE = 0.5  # the fraction of word targets that the vocabulary must contain
_GENERATED_TARGET_COUNT = 120
_GENERATED_FREQUENCIES = (1, 1000)  # per million: the full vocabulary consists mostly of rare words


def select_vocabulary(
    rows: pd.DataFrame, setting: VocabularySpec | None, source: str, notes: list[str]
) -> VocabularySpec:
    """Return `setting` or the default; below _MIN_COVERAGE, the default is replaced by the best built-in."""
    has_labels = "lexicality" in rows
    words = (rows.loc[rows["lexicality"] == "word", "target"] if has_labels else rows["target"]).unique()
    selected = setting or detect_vocabulary(words, _MIN_COVERAGE)
    coverage = compute_coverage(selected, words)
    name = selected.to_record()["source"]
    min_coverage = _MIN_COVERAGE if has_labels else _MIN_COVERAGE / 2  # half of unlabelled targets may be nonwords
    if coverage >= min_coverage:
        if not setting and selected != VocabularySpec():
            notes.append(f"The vocabulary is {name}, which lists {coverage:.0%} of the words.")
        return selected
    if "reference" in rows:  # same-different needs no words: its strings may be digits or consonants
        return setting or VocabularySpec()
    if setting:
        notes.append(
            f"The vocabulary {name} lists only {coverage:.0%} of the words: check {format_setting('vocabulary')}."
        )
        return setting
    raise InputError(
        f"{source}: no built-in vocabulary lists most of the words ({format_list(words, 3)}). "
        f"Give a frequency list with {format_setting('vocabulary', 'FILE')}."
    )


def complete_stimuli(
    rows: pd.DataFrame, lexicon: Lexicon, soa: int | None, source: str, notes: list[str]
) -> pd.DataFrame:
    """`rows` with strings in the lexicon's spelling, and with prime, lexicality and soa."""
    rows = rows.assign(prime=rows.get("prime", ""))
    for name in rows.columns.intersection(["target", "prime", "reference", "control_prime"]):
        spellings = {text: lexicon.normalize_string(text) for text in rows[name].unique()}
        if len(longest := max(spellings.values(), key=len)) > limits.STRING_LETTERS:
            raise InputError(f"{source}: the {name} '{longest[:20]}...' is over {limits.STRING_LETTERS} letters long.")
        rows[name] = rows[name].map(spellings)
    lexicality = rows.get("lexicality", pd.Series("", rows.index))
    unlabelled = rows.loc[lexicality == "", "target"].unique()
    labels = {target: "word" if lexicon.is_word(target) else "nonword" for target in unlabelled}
    rows["lexicality"] = np.where(lexicality == "", rows["target"].map(labels), lexicality)
    if nonwords := [target for target, label in labels.items() if label == "nonword"]:
        notes.append(f"Unlisted targets without a lexicality count as nonwords: {format_list(nonwords, 5)}.")
    if "reference" in rows and (rows["reference"] == "").any():
        raise InputError(f"{source}: the target '{rows['target'][rows['reference'] == ''].iloc[0]}' has no reference.")
    if "reference" in rows:
        rows["trial_type"] = np.where(rows["reference"] == rows["target"], "same", "different")
    is_primed = rows["prime"] != ""
    if "soa" not in rows and is_primed.any():
        notes.append(_describe_assumed_soa(soa))
    elif soa is not None and set(rows.get("soa", pd.Series(0, rows.index))[is_primed]) != {soa}:
        if not is_primed.any():
            raise InputError(f"{format_setting('soa', soa)} does not apply: {source} has no primes.")
        raise InputError(
            f"{source} gives an SOA of {format_list(sorted(set(rows['soa'][is_primed])))} ms, not {soa}. Remove "
            f"{format_setting('soa')}, or add {format_column_setting('soa', 'none')} "
            "to ignore the logged timing."
        )
    rows["soa"] = is_primed * rows.get("soa", soa or DEFAULT_SOA)
    if not rows["soa"].between(0, limits.PRIME_CYCLES).all():
        raise InputError(f"{source}: each soa should be from 0 to {limits.PRIME_CYCLES:,} ms.")
    return rows


def _describe_assumed_soa(soa: int | None) -> str:
    suffix = "" if soa else f"; set it with {format_setting('soa')}"
    return f"The SOA is not in the data, and is taken as {soa or DEFAULT_SOA} ms{suffix}."


def select_controls(
    rows: pd.DataFrame, setting: ControlSetting | None, source: str, notes: list[str]
) -> dict[str, str]:
    """Map each condition to its control: by `setting`, by the conditions' names, or by the least similar primes."""
    if setting is not None:
        return parse_controls(setting, rows, source)
    if rows["condition"].nunique() < 2:
        return {}
    controls = find_named_controls(rows, source)
    unpaired_rows = rows[~rows["condition"].isin([*controls, *controls.values()])]
    if (unpaired_rows["prime"] == "").all():
        return controls
    if unrelated_controls := find_unrelated_controls(unpaired_rows, source):
        controls |= unrelated_controls
        names = format_list(map(repr, dict.fromkeys(unrelated_controls.values())))
        notes.append(
            f"The control is {names}, whose primes share the fewest letters; set it with {format_setting('control')}."
        )
    elif controls:
        notes.append(f"These conditions have no control: {format_list(unpaired_rows['condition'].unique())}.")
    else:
        notes.append(
            f"No condition has unrelated primes. For priming effects, give {format_setting('control', 'NAME')}."
        )
    return controls


def complete_control_primes(
    rows: pd.DataFrame, lexicon: Lexicon, seed: int, source: str, notes: list[str]
) -> pd.DataFrame:
    if (rows["prime"] == "").all():
        raise InputError(
            f"{source} has priming by target, but no primes. "
            f"Give {format_column_setting('prime')} or {format_setting('experiment', 'FILE')}."
        )
    if "control_prime" in rows:
        return rows
    notes.append(
        "Without a column control_prime, the controls are generated nonwords that share no letter with the target."
    )
    maker = PrimeMaker(lexicon, seed, False, False)
    primes = {target: maker.make_prime("unrelated", "unrelated", Item(target)) for target in rows["target"].unique()}
    return rows.assign(control_prime=[primes[target] or "#" * len(target) for target in rows["target"]])


def copy_stimuli(rows: pd.DataFrame, design: Design, source: str) -> pd.DataFrame:
    """Copy the columns prime, reference, soa and lexicality from `design`, where `rows` lacks them."""
    roles = [
        name for name in ("target", "condition", "prime", "reference", "soa", "lexicality") if name in design.trials
    ]
    keys = [name for name in roles if name in rows and name != "lexicality"]
    trials = design.trials[list(dict.fromkeys(keys + [name for name in roles if name not in rows]))].drop_duplicates()
    row_keys, trial_keys = (
        pd.MultiIndex.from_frame(table[keys].astype(str).apply(lambda column: column.str.casefold()))
        for table in (rows, trials)
    )
    if not trial_keys.is_unique:
        raise InputError(f"{source}: {format_list(keys)} do not identify one trial of the experiment.")
    indices = trial_keys.get_indexer(row_keys)
    if (indices < 0).any():
        raise InputError(
            f"{source}: the experiment has no trial of {format_list(map('/'.join, row_keys[indices < 0].unique()), 3)}."
        )
    return rows.assign(**{name: trials[name].to_numpy()[indices] for name in trials if name not in rows})


def generate_design(rows: pd.DataFrame, settings: dict[str, Any], source: str, notes: list[str]) -> Design:
    """Stimuli for conditions that are named in prime notation, or as the Form Priming Project names them.

    `settings` has the experiment's keys control, soa, seed and vocabulary; the first two may be None.
    """
    control, soa = settings["control"], settings["soa"]
    named_recipes = {name.casefold(): recipe for name, recipe in load_form_priming_design().spec.primes.items()}
    primes = {
        name: "unrelated" if matches_header(name, CONTROL_LABELS) else named_recipes.get(name.casefold(), name)
        for name in rows["condition"]
    }
    for name, recipe in primes.items():
        try:
            ExperimentSpec.parse({"stimuli": "", "primes": {name: recipe}}, source)
        except InputError:
            raise InputError(
                f"{source} has no targets, and the condition '{name}' is not prime notation. Give the stimuli with "
                f"{format_setting('experiment', 'FILE')}, or name their column with {format_column_setting('target')}."
            ) from None
    if control is None:
        control = next(
            (name for name, recipe in primes.items() if re.fullmatch("unrelated|d+", str(recipe))), "unrelated"
        )
        primes.setdefault(control, "unrelated")
    recipes = " ".join(map(str, primes.values()))
    positions = [int(position.strip("()")) for position in re.findall(r"\(\d+\)|\d", recipes)]
    is_named = any(name.casefold() in named_recipes for name in primes)
    length = max([*positions, 6] if is_named or not positions else positions)
    notes.append(
        f"The stimuli are generated: {_GENERATED_TARGET_COUNT} words of {length} letters, with the control {control}."
    )
    if "soa" not in rows:
        notes.append(_describe_assumed_soa(soa))
    groups = [
        {
            "count": _GENERATED_TARGET_COUNT,
            "length": length,
            "repeated_letters": "none",
            "frequency": _GENERATED_FREQUENCIES,
        }
    ]
    if (rows["lexicality"] == "nonword").any():
        groups.append({"count": _GENERATED_TARGET_COUNT, "length": length, "nonwords": "legal"})
    durations = sorted(set(rows["soa"].tolist())) if "soa" in rows else soa or DEFAULT_SOA
    return load_design(settings | {"stimuli": groups, "primes": primes, "control": control, "soa": durations})

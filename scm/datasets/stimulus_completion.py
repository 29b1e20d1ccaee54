"""Completion of the stimulus columns that observations omit: lexicality, SOA, primes and control primes.

Assumptions are appended to `notes`, which are included in every output.
"""

import numpy as np
import pandas as pd

from scm import limits
from scm.columns.similarity import SIMILARITY
from scm.errors import InputError, format_list
from scm.experiment.design import Design
from scm.experiment.spec import DEFAULT_SOA
from scm.lexicon.words import Lexicon
from scm.remedies import format_column_setting, format_setting
from scm.stimuli.primes import Item, PrimeMaker


def complete_stimuli(
    rows: pd.DataFrame, lexicon: Lexicon, soa: int | None, source: str, notes: list[str]
) -> pd.DataFrame:
    """Return `rows` with strings in the lexicon's spelling, and with prime, lexicality and soa."""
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
    rows["soa"] = _resolve_soas(rows, soa, source, notes)
    return rows


def _resolve_soas(rows: pd.DataFrame, soa: int | None, source: str, notes: list[str]) -> pd.Series:
    """Return each row's SOA in ms: the logged one, or else `soa` or the default. It is 0 without a prime."""
    is_primed = rows["prime"] != ""
    if "soa" not in rows and is_primed.any():
        notes.append(describe_assumed_soa(soa))
    elif soa is not None and set(rows.get("soa", pd.Series(0, rows.index))[is_primed]) != {soa}:
        if not is_primed.any():
            raise InputError(f"{format_setting('soa', soa)} does not apply: {source} has no primes.")
        raise InputError(
            f"{source} gives an SOA of {format_list(sorted(set(rows['soa'][is_primed])))} ms, not {soa}. Remove "
            f"{format_setting('soa')}, or add {format_column_setting('soa', 'none')} "
            "to ignore the logged timing."
        )
    soas = pd.Series(rows.get("soa", soa or DEFAULT_SOA), rows.index).where(is_primed, 0)
    if not soas.between(0, limits.PRIME_CYCLES).all():
        raise InputError(f"{source}: each soa should be from 0 to {limits.PRIME_CYCLES:,} ms.")
    return soas


def describe_assumed_soa(soa: int | None) -> str:
    """Return the note for data without an SOA, where `soa` is the user's setting."""
    suffix = "" if soa else f"; set it with {format_setting('soa')}"
    return f"The SOA is not in the data, and is taken as {soa or DEFAULT_SOA} ms{suffix}."


def complete_control_primes(
    rows: pd.DataFrame, lexicon: Lexicon, seed: int, source: str, notes: list[str]
) -> pd.DataFrame:
    """Return `rows` with a `control_prime` for each target, which is generated if the data have none."""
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
    """Copy prime, reference, soa, lexicality and semantic_similarity from `design`, where `rows` lacks them."""
    roles = [
        name
        for name in ("target", "condition", "prime", "reference", "soa", "lexicality", SIMILARITY)
        if name in design.trials
    ]
    keys = [name for name in roles if name in rows and name not in ("lexicality", SIMILARITY)]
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

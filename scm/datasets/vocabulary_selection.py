"""The choice of a vocabulary for observations.

Assumptions are appended to `notes`, which are included in every output.
"""

import pandas as pd

from scm.errors import InputError, format_list
from scm.lexicon.detection import compute_coverage, detect_vocabulary
from scm.lexicon.vocabulary import VocabularySpec
from scm.remedies import format_setting

_MIN_COVERAGE = 0.5  # the fraction of word targets that the vocabulary must contain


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

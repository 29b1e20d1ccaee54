"""The English Lexicon Project's item files, whose headers distinguish words (I_) from nonwords (NWI_)."""

from dataclasses import replace

import numpy as np

from scm.io.layout import matches_header
from scm.observations.formats.table import DataTable

_NONWORD_COLUMNS = {
    "I_Mean_RT": "NWI_Mean_RT",
    "I_SD": "NWI_SD",
    "Obs": "NWI_Obs",
    "I_Mean_Accuracy": "NWI_Mean_Accuracy",
}


def adapt_table(table: DataTable) -> DataTable | None:
    """Add `lexicality` to an item file of the English Lexicon Project. Return None for any other table.

    In a file that has both kinds of item, the nonwords' values fill the words' columns.
    """
    frame = table.frame.copy(deep=False)
    has_words = "I_Mean_RT" in frame
    has_nonwords = "NWI_Mean_RT" in frame
    if not (has_words or has_nonwords):
        return None
    is_nonword = np.full(len(frame), has_nonwords)
    if has_words and has_nonwords:
        has_nonword_value = frame.filter(like="NWI_").apply(lambda column: column.str.contains(r"\d"))
        is_nonword = has_nonword_value.any(axis=1).to_numpy()
        for word_column, nonword_column in _NONWORD_COLUMNS.items():
            if word_column in frame and nonword_column in frame:
                frame[word_column] = frame[word_column].mask(is_nonword, frame[nonword_column])
    if not any(matches_header(column, ["lexicality"]) for column in frame.columns):
        frame["lexicality"] = np.where(is_nonword, "nonword", "word").astype(object)
    return replace(table, frame=frame)

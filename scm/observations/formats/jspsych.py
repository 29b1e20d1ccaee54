"""jsPsych's data, from CSV or JSON."""

from dataclasses import replace

from scm.columns.roles import match_headers
from scm.observations.formats.table import DataTable

_LETTER_BY_KEY_CODE = {str(code): chr(code).lower() for code in range(ord("A"), ord("Z") + 1)}


def adapt_table(table: DataTable) -> DataTable | None:
    """Declare that jsPsych's data have a row per display frame. Return None for any other table.

    Each frame inherits the timeline's data. Up to version 6.2, keys are logged as key codes, which are converted to
    letters if another column, such as the correct key, holds letters.
    """
    frame = table.frame
    if not {"trial_type", "trial_index"} <= set(frame.columns):
        return None
    if "key_press" in frame and frame.drop(columns="key_press").isin(list(_LETTER_BY_KEY_CODE.values())).any(axis=None):
        frame = frame.assign(key_press=frame["key_press"].map(lambda code: _LETTER_BY_KEY_CODE.get(code, code)))
    # `stimulus` is whatever a frame displayed, so a column from the trial's `data` is a better target.
    has_other_target = any(column != "stimulus" for column in match_headers(frame.columns, "target"))
    ignored_columns = table.ignored_columns | ({"stimulus"} if has_other_target else set())
    return replace(table, frame=frame, logs_frames=True, ignored_columns=ignored_columns)

"""jsPsych's data, from CSV or JSON."""

from dataclasses import replace

from scm.observations.formats.table import DataTable

_LETTER_CODES = {str(code): chr(code).lower() for code in range(ord("A"), ord("Z") + 1)}


def adapt_table(table: DataTable) -> DataTable | None:
    """Each frame of a trial is a row, and inherits the timeline's data. Up to version 6.2, keys are key codes."""
    frame = table.frame
    if not {"trial_type", "trial_index"} <= set(frame.columns):
        return None
    if "key_press" in frame and frame.drop(columns="key_press").isin(list(_LETTER_CODES.values())).any(axis=None):
        frame = frame.assign(key_press=frame["key_press"].map(lambda code: _LETTER_CODES.get(code, code)))
    return replace(table, frame=frame, logs_frames=True)

"""OpenSesame's and OSWeb's logs, which by default hold every variable of the experiment."""

from dataclasses import replace

from scm.columns.roles import is_role_header
from scm.observations.formats.table import DataTable

_RUNNING_AVERAGES = frozenset({"acc", "accuracy", "avg_rt"})
_RESPONSE_VARIABLES = {"response_time": "rt", "correct": "corr", "response": "keys"}  # with PsychoPy's suffixes


def adapt_table(table: DataTable) -> DataTable | None:
    """A timeout has the response None, with the timeout as its time. A variable keeps its value until it is set.

    `response_time` belongs to the trial's last response. Where a trial has several, each item gets the columns
    `ITEM.rt`, `ITEM.corr` and `ITEM.keys`, selectable with --column.
    """
    suffixes = [name.removeprefix("response_time") for name in table.frame if name.startswith("response_time")]
    if not (suffixes and {"subject_nr", "avg_rt", "total_responses"} & set(table.frame)):
        return None
    frame = table.frame.copy()
    ignored = _RUNNING_AVERAGES if {"correct", "avg_rt"} & set(frame) else frozenset()
    is_updated = {
        suffix: frame[f"response_time{suffix}"].pipe(lambda rt: rt != rt.shift().bfill()) for suffix in suffixes
    }
    items = [suffix for suffix in suffixes if suffix and is_updated[suffix].mean() >= 1 / 3]  # excludes instructions
    has_multiple_responses = "" not in suffixes or any(
        (frame[f"response_time{item}"] != frame["response_time"])[is_updated[item]].any() for item in items
    )
    for suffix in suffixes:
        if f"response{suffix}" in frame:
            times = table.frame[f"response_time{suffix}"]
            copies = [name for name in frame.columns if is_role_header(name, "rt") and table.frame[name].equals(times)]
            frame.loc[frame[f"response{suffix}"].str.casefold() == "none", [*{times.name, *copies}]] = ""
    if has_multiple_responses:
        ignored |= _RESPONSE_VARIABLES.keys()
        names = {f"{item[1:]}.{end}": name + item for item in items for name, end in _RESPONSE_VARIABLES.items()}
        frame = frame.assign(**{alias: frame[name] for alias, name in names.items() if name in frame})
    return replace(table, frame=frame, ignored_columns=frozenset(ignored))

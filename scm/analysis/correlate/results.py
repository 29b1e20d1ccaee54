"""The result of `correlate`. Each DataFrame is written as the CSV file of its name, unless it is empty."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from scm.analysis.correlate.settings import Settings
from scm.io.display import PlottableResult
from scm.io.results import Content, write_results

COMMAND = "correlate"


@dataclass(frozen=True, repr=False)
class Results(PlottableResult):
    """The correlations of a model's predictions with people's reaction times."""

    displayed_tables = ("correlations",)
    plot_function = "scm.report.correlate_figures:plot_results"

    correlations: pd.DataFrame
    cleaning: pd.DataFrame  # how many rows each step removed
    reading: pd.DataFrame  # how each column and code was read
    missing: pd.DataFrame  # rows that are only observed or only predicted, or on which the model failed
    participants: int  # 0 for a file of means
    normalized: bool
    columns: dict[str, str]  # the column that was read for each role
    settings: Settings
    inputs: list[Path]

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the tables that have rows, by name."""
        frames = vars(self).items()
        return {name: frame for name, frame in frames if isinstance(frame, pd.DataFrame) and not frame.empty}

    def save(self, out: str | Path, extra: Mapping[str, Content] | None = None) -> None:
        """Write the tables, any `extra` files and a run record to the directory `out`."""
        files = {f"{name}.csv": frame for name, frame in self.tables().items()}
        write_results(Path(out), COMMAND, {**files, **(extra or {})}, self.to_record(), self.inputs)

    def to_record(self) -> dict[str, Any]:
        """Return the settings for run.json, without input paths (listed separately) and `jobs`."""
        settings = self.settings.model_dump(
            mode="json", exclude={"predictors", "font", "frequencies", "item_table", "jobs"}
        )
        return settings | {"columns": self.columns, "normalise": self.normalized}

    def __repr__(self) -> str:
        return f"<{type(self).__name__} with the tables {', '.join(self.tables())}>"


@dataclass(frozen=True, repr=False)
class CharacterResults(Results):
    """The agreement of similarity matrices with same-different times for pairs of characters."""

    runs: pd.DataFrame
    reliability: pd.DataFrame
    pairs: pd.DataFrame  # the regression's outcome and predictors by pair
    predictors: pd.DataFrame  # the source of each predictor
    regression: pd.DataFrame
    regression_fits: pd.DataFrame
    regression_comparisons: pd.DataFrame
    winners: dict[str, str]  # the model name for each column of similarities in `pairs`


@dataclass(frozen=True, repr=False)
class WordResults(Results):
    """The agreement of a simulation with times or priming effects for words and nonwords."""

    items: pd.DataFrame
    conditions: pd.DataFrame
    effects: pd.DataFrame  # people's priming effects, with their intervals
    unit: str  # the unit of the model's latencies and effects

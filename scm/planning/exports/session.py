"""The session common to all exports: the trials of each list, with their durations in frames."""

import hashlib
import math
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.resources import files
from typing import Annotated, Self

import jinja2
import pandas as pd
from pydantic import Field, StringConstraints, model_validator

from scm.io.csv_text import format_csv
from scm.io.specs import Spec

LABEL_COLUMNS = ["target", "prime", "condition", "lexicality", "group", "soa", "practice"]
LOG_COLUMNS = [
    "participant",
    "list",
    "trial",
    *LABEL_COLUMNS,
    "response",
    "rt",
    "correct",
    "measured_prime_ms",
    "refresh_rate",
    "design_id",
]
CAPITAL_SHARP_S = "ẞ"

_REFRESH_TOLERANCE = 0.05  # the relative deviation from `refresh_rate` at which an experiment refuses to start
_DESIGN_ID_DIGITS = 10

Key = Annotated[str, StringConstraints(to_lower=True, pattern="^[A-Za-z]$")]
Milliseconds = Annotated[float, Field(ge=0, le=60_000)]


class PresentationSpec(Spec):
    """The timing, response keys and messages of an exported experiment. Durations are in ms, and rates in Hz."""

    refresh_rate: float = Field(default=60, ge=24, le=1000)
    blank_duration: Milliseconds = 500
    mask_duration: Milliseconds = 500
    timeout: Annotated[Milliseconds, Field(ge=100)] = 2500
    block_size: int = Field(default=120, ge=1)
    word_key: Key = "j"
    nonword_key: Key = "f"
    instructions: str | None = None
    pause_text: str = "Take a short break.\nPress the space bar to continue."
    end_text: str = "The experiment is over. Thank you!"

    @model_validator(mode="after")
    def _check_response_keys(self) -> Self:
        if self.word_key == self.nonword_key:
            raise ValueError(f"word_key and nonword_key are both '{self.word_key}'.")
        return self

    def count_frames(self, milliseconds: float) -> int:
        """Return the nearest whole number of frames: floor(milliseconds * refresh_rate / 1000 + 1/2)."""
        return math.floor(milliseconds * self.refresh_rate / 1000 + 0.5)

    def round_to_frames(self, milliseconds: float) -> int:
        """Return the duration of the nearest whole number of frames, in whole milliseconds."""
        return math.floor(self.count_frames(milliseconds) * 1000 / self.refresh_rate + 0.5)

    def get_messages(self) -> dict[str, str]:
        """Return the texts of the `instructions`, `pause` and `end` screens."""
        default_instructions = (
            f"Press {self.word_key.upper()} if the string in capitals is a word,\n"
            f"and {self.nonword_key.upper()} if it is not.\n"
            "Respond as quickly and accurately as you can.\nPress the space bar to start."
        )
        messages = {
            "instructions": self.instructions or default_instructions,
            "pause": self.pause_text,
            "end": self.end_text,
        }
        return {name: text.strip() for name, text in messages.items()}


@dataclass(frozen=True)
class Session:
    """Everything that an exported experiment presents, independent of the program that runs it."""

    presentation: PresentationSpec
    lists: dict[int, pd.DataFrame]  # by list number; practice trials come first
    design_id: str

    def render_template(self, name: str, **values: object) -> str:
        """Render the template `name` with the session's settings and `values`.

        HTML and XML templates escape their values; `ascii` writes a Python literal.
        """
        environment = jinja2.Environment(
            autoescape=name.endswith((".html", ".psyexp")),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
        )
        environment.filters["ascii"] = ascii
        source = (files(__package__) / "templates" / f"{name}.jinja").read_text(encoding="utf-8")
        return environment.from_string(source).render(
            presentation=self.presentation,
            messages=self.presentation.get_messages(),
            list_numbers=list(self.lists),
            log_columns=LOG_COLUMNS,
            design_id=self.design_id,
            refresh_tolerance=_REFRESH_TOLERANCE,
            **values,
        )


def build_session(lists: pd.DataFrame, practice: pd.DataFrame, presentation: PresentationSpec) -> Session:
    """Add to each trial its display strings, frame counts, correct key and the message that precedes it."""
    masks = _build_masks(pd.concat([practice, lists]))
    sequences = {
        number: _build_sequence(practice, experimental_trials, masks, presentation)
        for number, experimental_trials in lists.groupby("list")
    }
    contents = [presentation.model_dump_json().encode(), *map(format_csv, sequences.values())]
    return Session(presentation, sequences, compute_design_id(contents))


def _build_masks(trials: pd.DataFrame) -> pd.Series:
    """Return one mask per target, as wide as its longest string, so that the width does not reveal the condition."""
    target_widths = trials["target"].map(_convert_to_capitals).str.len()
    trial_widths = trials["prime"].str.len().clip(lower=target_widths)
    mask_widths = trial_widths.groupby(trials["target"]).max()
    return mask_widths.map(lambda width: "#" * width)


def _build_sequence(
    practice: pd.DataFrame, experimental_trials: pd.DataFrame, masks: pd.Series, presentation: PresentationSpec
) -> pd.DataFrame:
    """Return the trials of one list in order of presentation. An unprimed trial has a fixation cross as its mask."""
    trials = pd.concat([practice.assign(practice=1), experimental_trials.assign(practice=0)], ignore_index=True)
    is_primed = trials["prime"] != ""
    key_by_lexicality = {"word": presentation.word_key, "nonword": presentation.nonword_key}
    sequence = trials[LABEL_COLUMNS].assign(
        trial=trials.index + 1,
        mask_text=trials["target"].map(masks).where(is_primed, "+"),
        target_text=trials["target"].map(_convert_to_capitals),
        blank_frames=presentation.count_frames(presentation.blank_duration),
        mask_frames=presentation.count_frames(presentation.mask_duration),
        prime_frames=trials["soa"].map(presentation.count_frames),
        correct_key=trials["lexicality"].map(key_by_lexicality),
        message="",
    )
    experimental_index = trials.index - len(practice)
    starts_block = (experimental_index >= 0) & (experimental_index % presentation.block_size == 0)
    sequence.loc[starts_block, "message"] = "pause"
    sequence.loc[0, "message"] = "instructions"
    return sequence


def compute_design_id(contents: Iterable[bytes]) -> str:
    """Hash `contents` into `d` and hexadecimal digits. The letter keeps spreadsheets from reading it as a number."""
    return "d" + hashlib.sha256(b"\0".join(contents)).hexdigest()[:_DESIGN_ID_DIGITS]


def _convert_to_capitals(text: str) -> str:
    """Unlike `str.upper`, keep ß one letter, so that a target has the letters of its identity prime."""
    return text.replace("ß", CAPITAL_SHARP_S).upper()

"""The Python API of `scm design`."""

import logging
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from scm.errors import InputError
from scm.experiment.design import read_settings
from scm.io.display import PlottableResult
from scm.io.results import Content, write_results
from scm.io.specs import collect_settings
from scm.io.tables import TableSource
from scm.lexicon.vocabulary import load_lexicon
from scm.planning.design.archive import EXPERIMENT_FILE, archive_previous_design
from scm.planning.design.counterbalancing import build_list, draw_order
from scm.planning.design.items import ItemBuilder
from scm.planning.design.spec import UNPRIMED, DesignSpec
from scm.planning.design.summary import summarize_variables
from scm.planning.design.unused_settings import reject_unused_settings
from scm.planning.design.word_tables import WordTables
from scm.planning.exports import export_session
from scm.planning.exports.session import build_session

log = logging.getLogger(__name__)

COMMAND = "design"

_MAX_NAME_PREFIX_LENGTH = 80  # leaves room for a suffix in the name of the design's experiment
_ORDER_STREAM = 1  # separates the random order of trials from the selection of items


@dataclass(frozen=True, repr=False)
class Study(PlottableResult):
    """A design: its items, counterbalanced lists and exports."""

    displayed_tables = ("match", "items")
    plot_function = "scm.report.design:plot_match"

    items: pd.DataFrame  # a row per target or foil
    stimuli: pd.DataFrame  # a row per item and condition
    lists: pd.DataFrame  # every list in presentation order, numbered in the column `list`
    practice: pd.DataFrame
    match: pd.DataFrame  # descriptive statistics by group
    sublists: pd.DataFrame  # descriptive statistics by sublist within group
    name: str
    spec: DesignSpec
    matching: str  # item or distribution
    exports: Mapping[str, Content]
    vocabulary_path: Path | None
    inputs: list[Path]
    design_id: str  # a hash of everything that participants are shown
    _original_tables: Mapping[str, pd.DataFrame]  # copies, by attribute name

    def save(self, out: str | Path, extra: Mapping[str, Content] | None = None) -> None:
        """Write the design and the `extra` files to the directory `out`. A design that it replaces is archived."""
        self._reject_edited_tables()
        files: dict[str, Content] = {
            "items.csv": self.items,
            "match.csv": self.match,
            "sublists.csv": self.sublists,
            "stimuli.csv": self._get_stimulus_list(),
            EXPERIMENT_FILE: self._format_experiment(Path(out)),
        }
        if len(self.practice):
            files["practice.csv"] = self.practice
        for number, trials in self.lists.groupby("list"):
            files[f"lists/list_{number}.csv"] = trials.drop(columns="list")
        files.update(self.exports)
        files.update(extra or {})
        archive = partial(archive_previous_design, Path(out), files)
        write_results(Path(out), COMMAND, files, self._to_record(), self.inputs, before_replace=archive)

    def to_experiment(self) -> dict[str, Any]:
        """Return the keys of the design's experiment, so that `scm.simulate` and `scm.power` can take it."""
        self._reject_edited_tables()
        keys = yaml.safe_load(self._format_experiment(Path())) | {"stimuli": self._get_stimulus_list()}
        if self.vocabulary_path:
            keys["vocabulary"] = self.spec.vocabulary.model_copy(update={"source": str(self.vocabulary_path)})
        return keys

    def __repr__(self) -> str:
        return f"<Study '{self.name}' with the tables items, stimuli, lists, practice, match, sublists>"

    def _get_stimulus_list(self) -> pd.DataFrame:
        return self.stimuli if self.spec.conditions else self.stimuli.drop(columns=["prime", "condition"])

    def _reject_edited_tables(self) -> None:
        """Raise InputError if a table was edited, since the other tables and the exports would contradict it."""
        for name, original in self._original_tables.items():
            table = getattr(self, name)
            if name == "items":
                table = table.filter(original.columns)  # an added column contradicts no other file
            if not table.equals(original):
                raise InputError(
                    f"The table `{name}` was edited, so it would disagree with the design's other files. Nothing was "
                    "saved. Call scm.design again, with `exclude` to avoid words or `candidates` to choose them."
                )

    def _format_experiment(self, output_directory: Path) -> str:
        """Format the experiment file that simulates the design, with paths relative to `output_directory`."""
        spec = self.spec
        soa = spec.frame_soas if len(spec.soa) > 1 else spec.frame_soas[0]
        vocabulary = spec.vocabulary.model_dump(mode="json", exclude_defaults=True) | {"source": spec.vocabulary.source}
        if path := self.vocabulary_path:
            directory = output_directory.resolve()
            has_common_root = path.anchor == directory.anchor  # Windows has no relative path between drives
            vocabulary["source"] = Path(os.path.relpath(path, directory) if has_common_root else path).as_posix()
        keys = {
            "name": f"{self.name[:_MAX_NAME_PREFIX_LENGTH]}-simulation",  # gives it another default --out
            "stimuli": "stimuli.csv",
            "vocabulary": vocabulary if len(vocabulary) > 1 else vocabulary["source"],
            "model": "scm_rt",
            "control": spec.control,
            "by": "group",
            "soa": soa if spec.conditions else None,
            "counterbalance": True,
            "seed": spec.seed,
        }
        settings = {key: value for key, value in keys.items() if value is not None}
        return yaml.safe_dump(settings, sort_keys=False, allow_unicode=True)

    def _to_record(self) -> dict[str, object]:
        # Word files are listed among the inputs, without the directories that could identify the user.
        settings = self.spec.model_dump(
            mode="json",
            exclude={"candidates": True, "norms": True, "exclude": True, "groups": {"__all__": {"candidates"}}},
        )
        return settings | {
            "name": self.name,
            "design_id": self.design_id,
            "matching": self.matching,
            "vocabulary": self.spec.vocabulary.to_record(),
            "screen": [vocabulary.to_record() for vocabulary in self.spec.screen],
        }


def design(
    spec: str | Path | Mapping[str, Any] | None = None,
    *,
    groups: Sequence[Mapping[str, object]] | Mapping[str, object] | None = None,
    match: str | Sequence[str] | None = None,
    primes: Mapping[str, object] | Sequence[str] | None = None,
    control: str | Mapping[str, str] | None = None,
    soa: int | Sequence[int] | None = None,
    foils: str | None = None,
    vocabulary: str | Path | Mapping[str, object] | None = None,
    candidates: TableSource | Sequence[TableSource] | None = None,
    norms: TableSource | Sequence[TableSource] | None = None,
    exclude: TableSource | Sequence[TableSource] | None = None,
    export: str | Sequence[str] | None = None,
    seed: int | None = None,
    **other_settings: object,
) -> Study:
    """Choose matched targets, make their primes and foils, and counterbalance them over lists.

    Parameters
    ----------
    spec
        A YAML file's path, or a dict of its keys. The other arguments replace its keys.
    groups
        The `count` and the criteria of each group of targets.
    match
        The variables on which the groups are matched.
    primes
        The rule that makes each condition's primes, such as ``{"transposed": "12435"}``.
    control
        The control of all conditions, or of each.
    soa
        The time from prime onset to target onset in ms, or several such times.
    foils
        "pseudowords" or "none".
    vocabulary
        A built-in vocabulary (by default "english"), or a file of words.
    candidates, norms, exclude
        Files or DataFrames of the words to choose from, of further variables, and of the words to avoid.
    export
        The programs for which to write the study: "psychopy", "dmdx", "opensesame" or "jspsych".
    seed
        The seed of every random choice.
    **other_settings
        Any other key of a design file, such as `practice` or `presentation`.

    Returns
    -------
    Study
        The tables `items`, `stimuli`, `lists` and `match`. Nothing is written until its `save`.

    Examples
    --------
    >>> study = scm.design(groups={"count": 8, "length": 5}, primes={"transposed": "12435", "unrelated": "ddddd"})
    >>> simulation = scm.simulate(study)
    """
    settings = collect_settings(locals(), exclude=("spec",))
    keys, source, path = read_settings({} if spec is None else spec, "The design")
    merged_keys = DesignSpec.normalize_keys(keys, source) | DesignSpec.normalize_keys(settings, source)
    design_spec = DesignSpec.parse(merged_keys, source)
    reject_unused_settings(design_spec, source)
    _warn_of_rounded_soas(design_spec)
    return _build_study(design_spec, path)


def _warn_of_rounded_soas(spec: DesignSpec) -> None:
    rate = spec.presentation.refresh_rate
    for soa, frame_soa in zip(spec.soa, spec.frame_soas, strict=True):
        if spec.conditions and abs(soa - frame_soa) >= 1:
            log.warning("soa: %g ms was rounded to %d ms, a whole number of frames at %g Hz.", soa, frame_soa, rate)


def _build_study(design_spec: DesignSpec, path: Path | None) -> Study:
    """Select the items, arrange them in lists and export them. `path` is the design file, if there is one."""
    base_directory = path.parent if path else Path()
    tables = WordTables(load_lexicon(design_spec.vocabulary, base_directory), base_directory)
    builder = ItemBuilder(design_spec, tables, [load_lexicon(other, base_directory) for other in design_spec.screen])
    items = builder.build_items()
    practice_items = builder.spellings.respell_items(builder.build_practice(items))
    items = builder.spellings.respell_items(items)

    rng = np.random.default_rng([design_spec.seed, _ORDER_STREAM])
    ordered_items = _shuffle_items(items, design_spec.max_run, rng)
    practice_items = _shuffle_items(practice_items, design_spec.max_run, rng)
    cells = design_spec.cells
    lists = pd.concat(
        [build_list(ordered_items, cells, index).assign(list=index + 1) for index in range(len(cells))],
        ignore_index=True,
    )
    practice = build_list(practice_items, cells, rotation=0)
    session = build_session(lists, practice, design_spec.presentation)
    exports: dict[str, Content] = {}
    for program in design_spec.export:
        exports |= export_session(session, program)
    vocabulary_path = design_spec.vocabulary.resolve_path(base_directory)
    item_columns = ["target", "group", "lexicality", *builder.variables, *items.filter(["set", "sublist", "source"])]
    study_tables = {
        "items": items[item_columns].copy(),
        "stimuli": _list_stimuli(items),
        "lists": lists,
        "practice": practice,
        "match": summarize_variables(items, "group", builder.variables, builder.matched),
        "sublists": summarize_variables(items, "sublist", builder.variables, builder.matched),
    }
    return Study(
        **study_tables,
        _original_tables={name: table.copy() for name, table in study_tables.items()},
        design_id=session.design_id,
        name=design_spec.name or (path.stem if path else "design"),
        spec=design_spec,
        matching=builder.method,
        exports=exports,
        vocabulary_path=vocabulary_path and vocabulary_path.resolve(),
        inputs=list(dict.fromkeys(filter(None, [path, vocabulary_path, *tables.paths]))),
    )


def _shuffle_items(items: pd.DataFrame, max_run: int, rng: np.random.Generator) -> pd.DataFrame:
    is_word = (items["lexicality"] == "word").to_numpy()
    return items.iloc[draw_order(is_word, max_run, rng)]


def _list_stimuli(items: pd.DataFrame) -> pd.DataFrame:
    """Return a row per item and condition."""
    rows = [
        (item.target, prime, condition, item.lexicality, item.group)
        for item in items.itertuples()
        for condition, prime in (item.primes or {UNPRIMED: ""}).items()
    ]
    return pd.DataFrame(rows, columns=["target", "prime", "condition", "lexicality", "group"])

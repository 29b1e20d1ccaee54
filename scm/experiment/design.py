"""Load and validate an experiment: its settings, vocabulary, model and trials."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple, Protocol, TypeAlias, runtime_checkable

import pandas as pd

from scm.columns.roles import list_usual_headers
from scm.errors import InputError
from scm.experiment.letter_similarity import format_letter_similarity, load_letter_similarity
from scm.experiment.priming import CellAnalysis, resolve_controls
from scm.experiment.spec import TIMING_KEYS, ExperimentSpec, is_table_source
from scm.experiment.trials import build_trials
from scm.io.layout import normalize_header
from scm.io.run_records import RECORD
from scm.io.specs import read_yaml, resolve_spec_path, to_list
from scm.io.tables import Table, read_table
from scm.lexicon.vocabulary import VocabularySpec, load_lexicon
from scm.lexicon.words import Lexicon
from scm.models.base import Context, Model
from scm.models.registry import ModelDefinition, create_model, resolve_model
from scm.models.tasks import Task
from scm.remedies import use_spec_syntax
from scm.stimuli.selection import draw_stimuli

Experiment: TypeAlias = str | Path | Mapping[str, Any]

SETTABLE_KEYS = (
    *TIMING_KEYS,
    "control",
    "model",
    "vocabulary",
    "seed",
    "task",
    "letter_similarity",
    "population",
    "participants",
)
_PATH_KEYS = ("stimuli", "vocabulary", "parameters", "letter_similarity")
_FILE_COLUMN = "stimulus_file"


@runtime_checkable
class ExperimentSource(Protocol):
    """A result that defines an experiment, such as that of `scm.design` or `scm.simulate`."""

    def to_experiment(self) -> dict[str, Any]:
        """Return the keys of the experiment, with paths that are valid in any working directory."""


@dataclass(frozen=True)
class Design:
    """A validated experiment, with its model and its trials."""

    name: str
    spec: ExperimentSpec
    model: Model
    lexicon: Lexicon
    trials: pd.DataFrame  # the list's other columns, then target, prime, condition, soa, lexicality and zipf
    controls: dict[str, str]
    by: list[str]
    inputs: list[Path]
    overrides: tuple[tuple[Mapping[str, Any], str], ...]  # (parameter values, source name) pairs
    settings: Mapping[str, Any]  # the keys as they were given, with absolute paths

    @cached_property
    def analysis(self) -> CellAnalysis:
        """The grouping of the trials into conditions and contrasts."""
        return CellAnalysis(self.trials, self.controls, self.by)

    @property
    def task(self) -> Task:
        """The task, with the displays that precede each target."""
        return self.spec.create_task()

    def to_record(self) -> dict[str, Any]:
        """Return the resolved settings, for run.json."""
        spec = self.spec
        names = [PureWindowsPath(entry).name for entry in spec.stimuli if isinstance(entry, Path)]  # either separator
        file_names = names[0] if len(names) == 1 else names or "given directly"
        return spec.model_dump(mode="json", exclude={"stimuli", "letter_similarity"}) | {
            "letter_similarity": format_letter_similarity(spec.letter_similarity),
            "unit": self.model.unit,
            "name": self.name,
            "stimuli": [group.model_dump(mode="json") for group in spec.selection] or file_names,
            "control": self.controls,
            "soa": sorted(set(self.trials["soa"].tolist())),
            "vocabulary": spec.vocabulary.to_record() | {"words": len(self.lexicon)},
            "parameters": self.model.parameters.to_dict(),
        }


class Settings(NamedTuple):
    """The unvalidated keys of a spec, and where they come from."""

    keys: Mapping[str, Any]
    source: object  # the spec's name in error messages
    path: Path | None  # None for a mapping


def read_settings(spec_source: Experiment, name: str) -> Settings:
    """Read the keys of a YAML file, or take those of a mapping, which `name` stands for in error messages."""
    if isinstance(spec_source, Mapping):
        return Settings(spec_source, name, None)
    if not isinstance(spec_source, str | Path):
        raise InputError(f"{name} should be a YAML file's path or a dict, not a {type(spec_source).__name__}.")
    return Settings(read_yaml(Path(spec_source)), spec_source, Path(spec_source))


def load_design(
    experiment: Experiment, overrides: Mapping[str, Any] | None = None, directory: Path = Path(), **settings: Any
) -> Design:
    """Validate an experiment, and load its vocabulary, model and trials.

    `settings` replace the experiment's keys. `overrides` come from --set: parameters, or simple keys.
    Paths are relative to the experiment file's directory, or to `directory` if `experiment` is a mapping.
    """
    return _load_design(experiment, overrides, directory, settings, is_for_any_model=False)


def load_design_for_any_model(experiment: Experiment, directory: Path = Path()) -> Design:
    """Load an experiment for other models to run, with the columns that its own model ignores."""
    return _load_design(experiment, None, directory, {}, is_for_any_model=True)


def _load_design(
    experiment: Experiment,
    overrides: Mapping[str, Any] | None,
    directory: Path,
    settings: dict[str, Any],
    is_for_any_model: bool,
) -> Design:
    file_settings, source, path = read_settings(experiment, "The experiment")
    overrides = dict(overrides or {})
    settings |= {name: overrides.pop(name) for name in list(overrides) if name.lower() in SETTABLE_KEYS}
    merged_settings = _merge_settings(file_settings, settings, source, directory)
    spec = ExperimentSpec.parse(
        merged_settings, f"{source} with its overrides" if file_settings and settings else source
    )
    directory = path.parent if path else directory

    if isinstance(spec.parameters, str):
        parameter_file = resolve_spec_path(directory, spec.parameters)
        parameter_layer = (read_yaml(parameter_file), str(parameter_file))
    else:
        parameter_file = None
        parameter_layer = (spec.parameters, f"{source}: parameters")
    lexicon = load_lexicon(spec.vocabulary, directory)
    letter_weights, letter_paths = load_letter_similarity(spec.letter_similarity, directory)
    definition = resolve_model(spec.model, directory)
    layers = (parameter_layer, (overrides, "--set"))
    model = create_model(definition, Context(lexicon, spec.population, letter_weights), *layers)
    if spec.participants:
        model.check_setting("participants")
    with use_spec_syntax(experiment, has_keywords=True):
        tables, list_paths = _read_tables(spec, directory, lexicon, source)
        if spec.sheet and not (list_paths and any(table.typed for table in tables)):
            raise InputError(f"{source}: `sheet` has no effect, because `stimuli` is not a workbook. Remove it.")
        read_similarity = is_for_any_model or model.uses_semantic_similarity()
        trials, by = build_trials(tables, spec, lexicon, model, read_similarity)
        controls = resolve_controls(spec.control, trials, source)
    paths = [path, *list_paths, spec.vocabulary.resolve_path(directory), parameter_file, *letter_paths]
    inputs = [*filter(None, paths), *definition.inputs]
    name = spec.name or (path.stem if path else "experiment")
    return Design(
        name=name,
        spec=spec,
        model=model,
        lexicon=lexicon,
        trials=trials,
        controls=controls,
        by=by,
        inputs=inputs,
        overrides=layers,
        settings=_make_settings_portable(merged_settings, spec.vocabulary, definition, directory) | {"name": name},
    )


def _make_settings_portable(
    settings: Mapping[str, Any], vocabulary: VocabularySpec, definition: ModelDefinition, directory: Path
) -> dict[str, Any]:
    """Return `settings`, whose paths are relative to `directory`, in a form that is valid in any working directory."""
    portable_settings = _make_paths_absolute(settings, directory)
    if not definition.is_builtin:
        portable_settings["model"] = definition
    if "vocabulary" in portable_settings:
        portable_settings["vocabulary"] = make_vocabulary_absolute(vocabulary, directory)
    return portable_settings


def make_vocabulary_absolute(vocabulary: VocabularySpec, directory: Path) -> VocabularySpec:
    """Return `vocabulary` with an absolute path, if it is a file that is given relative to `directory`."""
    path = vocabulary.resolve_path(directory)
    return vocabulary.model_copy(update={"source": str(path.absolute())}) if path else vocabulary


def draw_list(recipe: Path, seed: int) -> pd.DataFrame:
    """Draw a wide list by the selection criteria in the experiment file `recipe`."""
    spec = ExperimentSpec.parse(_merge_settings(read_yaml(recipe), {"seed": seed}, recipe), recipe)
    lexicon = load_lexicon(spec.vocabulary, recipe.parent)
    tables, _ = _read_tables(spec, recipe.parent, lexicon, recipe)
    return tables[0].frame


def _merge_settings(
    file_settings: Mapping[str, Any], overrides: Mapping[str, Any], source: object, caller_directory: Path = Path()
) -> dict[str, Any]:
    """Apply `overrides`, whose paths are relative to `caller_directory` rather than to the experiment file."""
    settings = ExperimentSpec.normalize_keys(file_settings, source)
    overrides = _make_paths_absolute(ExperimentSpec.normalize_keys(overrides, source), caller_directory)
    if isinstance(settings.get("parameters"), Mapping) and isinstance(overrides.get("parameters"), Mapping):
        overrides["parameters"] = settings["parameters"] | overrides["parameters"]
    if "stimuli" in overrides:
        has_criteria = any(isinstance(entry, Mapping) and "count" in entry for entry in to_list(overrides["stimuli"]))
        if not has_criteria:
            settings.pop("draw_method", None)  # it applied to the criteria that the override replaces
    return settings | overrides


def _make_paths_absolute(settings: Mapping[str, Any], directory: Path) -> dict[str, Any]:
    """Resolve the settings that name a file or a directory of results in `directory`, and copy DataFrames."""

    def resolve_paths(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [resolve_paths(entry) if is_table_source(entry) else entry for entry in value]
        if isinstance(value, pd.DataFrame):
            return value.copy()
        if not isinstance(value, str | Path):
            return value
        path = resolve_spec_path(directory, str(value))
        return type(value)(path.absolute()) if path.is_file() or (path / RECORD).is_file() else value

    return {key: resolve_paths(value) if key in _PATH_KEYS else value for key, value in settings.items()}


def _read_tables(
    spec: ExperimentSpec, directory: Path, lexicon: Lexicon, source: object
) -> tuple[list[Table], list[Path]]:
    """Read the stimulus lists, and return them with the paths of those that are files."""
    if not is_table_source(spec.stimuli[0]):
        rows = (
            draw_stimuli(
                spec.selection, spec.primes, lexicon, spec.create_prime_maker(lexicon), spec.seed, spec.draw_method
            )
            if spec.selection
            else pd.DataFrame(spec.stimuli)
        )
        return [Table(f"{source}: stimuli", read_table(rows).frame, typed=True)], []
    sources = [resolve_spec_path(directory, str(entry)) if isinstance(entry, Path) else entry for entry in spec.stimuli]
    paths = [entry for entry in sources if isinstance(entry, Path)]
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError(f"{source}: stimuli: list each file once.")
    expected_names = [*list_usual_headers(["target"]), *list_usual_headers(["prime"]), *spec.columns.get_names()]
    tables = [read_table(entry, expected_names, sheet=spec.sheet, sheet_setting="`sheet`") for entry in sources]
    if len(tables) == 1:
        return tables, paths
    labels = [path.name for path in paths]
    if len(set(labels)) < len(tables):
        labels = [str(number) for number in range(1, len(tables) + 1)]
    return _align_tables(tables, labels), paths


def _align_tables(tables: list[Table], labels: list[str]) -> list[Table]:
    """Rename each column to its spelling in the first table that has it, and add a column of `labels`."""
    spellings: dict[str, str] = {}
    aligned = []
    for table, label in zip(tables, labels, strict=True):
        names = {name: spellings.get(normalize_header(name), name) for name in table.frame.columns}
        names = names if len(set(names.values())) == len(names) else {}
        spellings = {normalize_header(name): name for name in table.frame.columns} | spellings
        frame = table.frame.rename(columns=names | {_FILE_COLUMN: table.make_unique_name(_FILE_COLUMN)})
        hidden_columns = [names.get(name, name) for name in table.hidden_columns]
        numbers = None if table.raw_numbers is None else table.raw_numbers.rename(columns=names)
        frame = frame.assign(**{_FILE_COLUMN: pd.Series(label, frame.index, dtype=object)})
        aligned.append(replace(table, frame=frame, raw_numbers=numbers, hidden_columns=hidden_columns))
    return aligned

"""The schema of the design file."""

from collections.abc import Mapping
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from scm import limits
from scm.errors import format_list, format_suggestion
from scm.experiment.spec import Name, Seed
from scm.io.layout import normalize_header
from scm.io.specs import OneOrMore, Spec, to_list
from scm.lexicon.vocabulary import VocabularySpec
from scm.planning.exports import Program
from scm.planning.exports.session import PresentationSpec
from scm.stimuli.criteria import SelectionSpec
from scm.stimuli.primes import PrimeTypes

MAX_GROUPS = 12
MAX_TARGETS = 10_000
MAX_LISTS = 100
DEFAULT_SOA = 50.0
UNPRIMED = "unprimed"

Soa = Annotated[float, Field(ge=0, le=limits.PRIME_CYCLES)]
# Words, and files or DataFrames of them.
WordSources = Annotated[
    list[object], BeforeValidator(lambda value: [value] if hasattr(value, "columns") else to_list(value))
]


class DesignCell(NamedTuple):
    """A combination of prime condition and SOA, in which each target appears in one list."""

    condition: str
    soa: int  # in ms


class GroupSpec(SelectionSpec):
    """A group of targets: the built-in criteria, and those that use the user's own tables."""

    candidates: WordSources = Field(default_factory=list)
    norms: dict[str, OneOrMore[str | float]] = Field(default_factory=dict)  # a range or labels, by column


def _parse_group(keys: Mapping[str, object], number: int) -> GroupSpec:
    """Parse the group at position `number`, whose keys that are not built-in criteria are its `norms`."""
    field_by_header = {normalize_header(name): name for name in GroupSpec.model_fields} | {"n": "neighbours"}
    criteria: dict[str, object] = {}
    norms: dict[str, object] = {}
    for key, value in keys.items():
        field_name = field_by_header.get(normalize_header(str(key)))
        if field_name:
            criteria[field_name] = value
        else:
            norms[str(key)] = value
    if any(map(str.isdigit, norms)):  # YAML reads `{zipf: 3,5}` as the keys zipf and 5
        raise ValueError(f"group {number}: write ranges in brackets, and decimals with a point.")
    if len(criteria) + len(norms) < len(keys):
        raise ValueError(f"group {number} gives a criterion twice.")
    label = str(criteria.get("group") or number).strip()
    group = GroupSpec.parse({"norms": norms, **criteria, "group": label}, f"group {label}")
    if "norms" in criteria and norms:
        raise ValueError(f"group {label}: write {format_list(norms)} under `norms` too.")
    return group


def _check_names(key: str, names: list[str]) -> None:
    """Raise ValueError unless the `names` under `key` are distinct and visible."""
    if len({name.casefold() for name in names}) < len(names):
        raise ValueError(f"{key}: the names {format_list(names)} must differ.")
    for name in names:
        if not name or name != name.strip() or not name.isprintable():
            raise ValueError(f"{key}: the name {name!r} is blank or has an invisible character.")


class DesignSpec(Spec):
    """The keys of a design file, checked for consistency."""

    name: Name | None = None
    vocabulary: VocabularySpec = Field(default_factory=VocabularySpec)
    groups: OneOrMore[GroupSpec] = Field(min_length=1, max_length=MAX_GROUPS)
    candidates: WordSources = Field(default_factory=list)
    norms: WordSources = Field(default_factory=list)
    exclude: WordSources = Field(default_factory=list)
    allow_offensive: bool = False
    match: OneOrMore[str] = Field(default_factory=list)
    matching: Literal["item", "distribution"] | None = None
    tolerance: float = Field(0.05, gt=0, le=2)
    foils: Literal["pseudowords", "none"] | None = None
    screen: OneOrMore[VocabularySpec] = Field(default_factory=list)  # vocabularies whose words are excluded as foils
    primes: PrimeTypes = Field(default_factory=dict)
    keep_consonant_vowel: bool = False
    allow_word_primes: bool = False
    control: str | dict[str, str] | None = None
    soa: OneOrMore[Soa] = Field(default_factory=lambda: [DEFAULT_SOA], min_length=1)
    practice: int = Field(8, ge=0, le=200)
    max_run: int = Field(4, ge=1)
    presentation: PresentationSpec = Field(default_factory=PresentationSpec)
    export: OneOrMore[Program] = Field(default_factory=list)
    seed: Seed = 1

    @field_validator("export", "foils", "matching", mode="before")
    @classmethod
    def _convert_to_lower_case(cls, value: object) -> object:
        if isinstance(value, list | tuple):
            return list(dict.fromkeys(str(entry).lower() for entry in value))
        return value.lower() if isinstance(value, str) else value

    @field_validator("groups", mode="before")
    @classmethod
    def _parse_groups(cls, value: object) -> list[object]:
        return [
            _parse_group(group, number) if isinstance(group, Mapping) else group
            for number, group in enumerate(to_list(value), start=1)
        ]

    @model_validator(mode="after")
    def _check_consistency(self) -> Self:
        _check_names("groups", self.group_names)
        _check_names("primes", self.conditions)
        self._check_timing()
        self._check_groups()
        self._check_control()
        return self

    def _check_control(self) -> None:
        if not self.conditions:
            return
        names = [*self.control, *self.control.values()] if isinstance(self.control, dict) else [self.control]
        for name in names:
            if name and name.casefold() not in map(str.casefold, self.conditions):
                raise ValueError(f"control: there is no condition '{name}'. {format_suggestion(name, self.conditions)}")

    def _check_timing(self) -> None:
        if not self.conditions:
            return
        frame_counts = list(map(self.presentation.count_frames, self.soa))
        if 0 in frame_counts or len(set(frame_counts)) < len(frame_counts):
            raise ValueError(
                f"soa: at {self.presentation.refresh_rate:g} Hz, {format_list(f'{soa:g}' for soa in self.soa)} ms is "
                f"{format_list(frame_counts)} frames. Each SOA needs its own number of frames, from 1 up."
            )

    def _check_groups(self) -> None:
        list_count = len(self.cells)
        target_count = self.word_count + self.nonword_count
        if list_count > MAX_LISTS or target_count > MAX_TARGETS:
            raise ValueError(
                f"groups: the limits are {MAX_TARGETS:,} targets in all groups and {MAX_LISTS} lists; "
                f"got {target_count:,} targets and {list_count} lists."
            )
        for group in self.groups:
            if missing := [name for name in self.conditions if name not in self.primes | group.primes]:
                raise ValueError(f"group {group.group} has no prime '{missing[0]}'; every group needs every condition.")
            if remainder := group.count % list_count:
                lower_count = group.count - remainder
                valid_counts = [count for count in (lower_count, lower_count + list_count) if count > 0]
                raise ValueError(
                    f"group {group.group}: count {group.count} cannot be counterbalanced over {list_count} lists. "
                    f"Use {' or '.join(map(str, valid_counts))}."
                )
        if self.foils is None and self.nonword_count > self.word_count:
            raise ValueError(
                f"groups: there are {self.word_count} words and {self.nonword_count} nonwords, which would bias "
                "participants' responses. Make the counts equal, or set `foils` to `none` to keep them."
            )
        if self.matching == "item" and not self.has_equal_counts:
            raise ValueError("`matching: item` needs the same count in every group. Use `matching: distribution`.")

    @property
    def group_names(self) -> list[str]:
        """The name of each group, in order."""
        return [str(group.group) for group in self.groups]

    @property
    def word_count(self) -> int:
        """The number of targets in groups of words."""
        return sum(group.count for group in self.groups if not group.nonwords)

    @property
    def nonword_count(self) -> int:
        """The number of targets in groups of nonwords, which excludes foils."""
        return sum(group.count for group in self.groups if group.nonwords)

    @property
    def foil_count(self) -> int:
        """The number of foils to generate: by default, enough for as many nonwords as words."""
        if self.foils is None:
            return self.word_count - self.nonword_count
        return self.word_count if self.foils == "pseudowords" else 0

    @property
    def has_equal_counts(self) -> bool:
        """Whether every group has the same number of targets."""
        return len({group.count for group in self.groups}) == 1

    @property
    def conditions(self) -> list[str]:
        """The names of the prime conditions, in order of first mention."""
        group_conditions = [name for group in self.groups for name in group.primes]
        return list(dict.fromkeys([*self.primes, *group_conditions]))

    @property
    def frame_soas(self) -> list[int]:
        """Each SOA rounded to whole frames, in integer milliseconds."""
        return list(map(self.presentation.round_to_frames, self.soa))

    @property
    def cells(self) -> list[DesignCell]:
        """The combinations of condition and SOA that the Latin square rotates."""
        if not self.conditions:
            return [DesignCell(UNPRIMED, soa=0)]
        return [DesignCell(condition, soa) for soa in self.frame_soas for condition in self.conditions]

"""The schema of the design file."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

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
    list[Any], BeforeValidator(lambda value: [value] if hasattr(value, "columns") else to_list(value))
]


class GroupSpec(SelectionSpec):
    candidates: WordSources = Field(default_factory=list)
    norms: dict[str, OneOrMore[str | float]] = Field(default_factory=dict)  # a range or labels, by column


class DesignSpec(Spec):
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
    def _convert_to_lower_case(cls, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return list(dict.fromkeys(str(entry).lower() for entry in value))
        return value.lower() if isinstance(value, str) else value

    @field_validator("groups", mode="before")
    @classmethod
    def _collect_norm_criteria(cls, value: Any) -> Any:
        """Move each group's keys that are not built-in criteria into its `norms`."""
        fields = {normalize_header(name): name for name in GroupSpec.model_fields} | {"n": "neighbours"}
        groups = []
        for number, group in enumerate(to_list(value), start=1):
            if isinstance(group, Mapping):
                norms = {str(key): group[key] for key in group if normalize_header(str(key)) not in fields}
                if any(map(str.isdigit, norms)):
                    raise ValueError(f"group {number}: write ranges in brackets, and decimals with a point.")
                criteria = {fields[normalize_header(key)]: group[key] for key in group if str(key) not in norms}
                if len(criteria) + len(norms) < len(group):
                    raise ValueError(f"group {number} gives a criterion twice.")
                label = str(criteria.get("group") or number).strip()
                group = GroupSpec.parse({"norms": norms} | criteria | {"group": label}, f"group {label}")
                if "norms" in criteria and norms:
                    raise ValueError(f"group {label}: write {format_list(norms)} under `norms` too.")
            groups.append(group)
        return groups

    @model_validator(mode="after")
    def _check_consistency(self) -> Self:
        for kind, labels in (("groups", self.group_names), ("primes", self.conditions)):
            if len({label.casefold() for label in labels}) < len(labels):
                raise ValueError(f"{kind}: the names {format_list(labels)} must differ.")
            if invalid := [label for label in labels if not (label.isprintable() and label == label.strip() != "")]:
                raise ValueError(f"{kind}: the name {invalid[0]!r} is blank or has an invisible character.")
        self._check_timing()
        self._check_groups()
        controls = [*self.control, *self.control.values()] if isinstance(self.control, dict) else [self.control]
        for name in filter(None, controls if self.conditions else ()):
            if name.casefold() not in map(str.casefold, self.conditions):
                raise ValueError(f"control: there is no condition '{name}'. {format_suggestion(name, self.conditions)}")
        return self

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
        if list_count > MAX_LISTS or sum(group.count for group in self.groups) > MAX_TARGETS:
            raise ValueError(
                f"groups: the limits are {MAX_TARGETS:,} targets in all groups and {MAX_LISTS} lists; "
                f"got {sum(group.count for group in self.groups):,} targets and {list_count} lists."
            )
        for group in self.groups:
            if missing := [name for name in self.conditions if name not in self.primes | group.primes]:
                raise ValueError(f"group {group.group} has no prime '{missing[0]}'; every group needs every condition.")
            if remainder := group.count % list_count:
                valid_counts = filter(None, [group.count - remainder, group.count - remainder + list_count])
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
        return [str(group.group) for group in self.groups]

    @property
    def word_count(self) -> int:
        return sum(group.count for group in self.groups if not group.nonwords)

    @property
    def nonword_count(self) -> int:
        """The number of targets in groups of nonwords, which excludes foils."""
        return sum(group.count for group in self.groups if group.nonwords)

    @property
    def foil_count(self) -> int:
        """By default, the number of foils that gives as many nonwords as words."""
        if self.foils is None:
            return self.word_count - self.nonword_count
        return self.word_count if self.foils == "pseudowords" else 0

    @property
    def has_equal_counts(self) -> bool:
        return len({group.count for group in self.groups}) == 1

    @property
    def conditions(self) -> list[str]:
        return list(dict.fromkeys([*self.primes, *(name for group in self.groups for name in group.primes)]))

    @property
    def frame_soas(self) -> list[int]:
        """Each SOA rounded to whole frames, in integer milliseconds."""
        return list(map(self.presentation.round_to_frames, self.soa))

    @property
    def cells(self) -> list[tuple[str, int]]:
        """The (condition, soa) pairs that the Latin square rotates."""
        return [(condition, soa) for soa in self.frame_soas for condition in self.conditions] or [(UNPRIMED, 0)]

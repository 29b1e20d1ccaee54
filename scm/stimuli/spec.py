"""The settings that turn a stimulus list into trials."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from scm.columns.codes import Codes, CodeSettings
from scm.columns.selection import ABSENT, Roles
from scm.columns.similarity import SIMILARITY, SimilarityRange
from scm.io.specs import OneOrMore, Spec
from scm.lexicon.words import Lexicon
from scm.stimuli.primes import PrimeMaker, PrimeTypes

_LIST_ROLES = (
    *("target", "prime", "reference", "condition", "lexicality", "correct_response", SIMILARITY),
    *("soa", "prime_duration", "prime_frames", "mask", "blank", "sandwich"),
)

Seed = Annotated[int, Field(ge=0, lt=2**32)]


class ColumnsSpec(Spec):
    """The column for each role, or `none` to leave a column with a known header unused."""

    target: str | None = None
    prime: str | None = None
    condition: str | None = None
    lexicality: str | None = None
    reference: str | None = None
    soa: str | None = None
    prime_duration: str | None = None
    mask: str | None = None
    blank: str | None = None
    sandwich: str | None = None
    semantic_similarity: str | dict[str, str] | None = None  # a mapping gives a column for each condition
    primes: OneOrMore[str] = Field(default_factory=list)  # the prime columns of a wide list

    def get_names(self) -> list[str]:
        """Return the names of all columns that the settings select."""
        names = [getattr(self, role) for role in type(self).model_fields if self.has_name(role)]
        if isinstance(self.semantic_similarity, dict):
            names += self.semantic_similarity.values()
        return [*names, *self.primes]

    def has_name(self, role: str) -> bool:
        """Return whether a column is named for `role`, as opposed to unset or `none`."""
        name = getattr(self, role)
        return isinstance(name, str) and name.lower() != ABSENT


class ListSpec(Spec):
    """The keys of an experiment that say how to read its list, generate its primes and pair its conditions."""

    sheet: str | None = None
    columns: ColumnsSpec = Field(default_factory=ColumnsSpec)
    codes: CodeSettings = Field(default_factory=dict)
    similarity_range: SimilarityRange | None = None
    primes: PrimeTypes = Field(default_factory=dict)
    keep_consonant_vowel: bool = False
    allow_word_primes: bool = False
    control: str | dict[str, str] | None = None
    by: OneOrMore[str] = Field(default_factory=list)
    seed: Seed = 1

    @model_validator(mode="after")
    def _check_prime_sources(self) -> Self:
        if self.primes and (self.columns.has_name("prime") or self.columns.primes):
            raise ValueError("`primes` generates primes, but `columns` also names prime columns. Keep one.")
        if self.columns.primes and (self.columns.has_name("prime") or self.columns.has_name("condition")):
            raise ValueError("columns: `primes` is for a wide list, `prime` and `condition` for a long one.")
        return self

    def create_roles(self, **named_columns: str) -> Roles:
        """Return the column selection for one list. `named_columns` are added to the `columns` setting."""
        columns = {role: name for role, name in self.columns.model_dump().items() if isinstance(name, str)}
        return Roles(_LIST_ROLES, columns | named_columns)

    def create_codes(self) -> Codes:
        """Return the meanings that the `codes` setting gives to the lists' cells."""
        return Codes(self.codes, ("lexicality", "condition", "soa", "prime_duration"))

    def create_prime_maker(self, lexicon: Lexicon) -> PrimeMaker:
        """Create the generator of primes for `lexicon`, with these settings' seed and rules."""
        return PrimeMaker(lexicon, self.seed, self.keep_consonant_vowel, self.allow_word_primes)

    def get_control_names(self) -> list[str]:
        """Return the conditions that `control` mentions."""
        if isinstance(self.control, dict):
            return [*self.control, *self.control.values()]
        return [self.control] if self.control else []

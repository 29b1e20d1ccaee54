"""The mechanisms that depend on the target alone: the evidence that it is a word, and the time to encode it."""

from dataclasses import dataclass
from typing import Annotated, ClassVar, Self

import numpy as np

from scm.io.specs import Spec
from scm.models.rt.component import Parameter
from scm.models.rt.features import TrialFeatures
from scm.models.rt.mechanisms.base import Mechanism
from scm.models.rt.response import DecisionInput
from scm.models.tasks import Task

_FORM_TERMS = ("length", "extra_length", "syllables", "diacritics", "apostrophe")
_SPELLING_TERMS = ("bigram_surprisal", "ngram_surprisal", "ending_surprisal")
_NEIGHBOUR_TERMS = ("best_match", "summed_input", "shared_beginning", "shared_ending")
_MORPHOLOGY_TERMS = ("stem", "inflection", "suffix", "family")
_FAMILIARITY_TERMS = (
    "frequency",
    "rarity",
    "commonness",
    "name",
    "lemma",
    "family_by_frequency",
    "shortness",
    "short_common",
)
_ENCODING_TERMS = ("length", "extra_length", "syllables", "apostrophe", "bigram_surprisal")
_SHARED_TERMS = ("constant", *_FORM_TERMS, *_SPELLING_TERMS, *_NEIGHBOUR_TERMS, *_MORPHOLOGY_TERMS)


@dataclass(frozen=True)
class WeightedTerms(Mechanism):
    """A weighted sum of the target's terms, with one set of weights if it has a word node and another if not.

    Each weight is a parameter, named `word_{quantity}_{term}` or `nonword_{quantity}_{term}`.
    """

    weights: tuple[float, ...]  # of `word_terms`, then of `nonword_terms`

    quantity: ClassVar[str]
    word_terms: ClassVar[tuple[str, ...]]
    nonword_terms: ClassVar[tuple[str, ...]]

    @classmethod
    def list_weight_names(cls) -> list[str]:
        """List the parameter names of `weights`."""
        word_names = [f"word_{cls.quantity}_{term}" for term in cls.word_terms]
        nonword_names = [f"nonword_{cls.quantity}_{term}" for term in cls.nonword_terms]
        return word_names + nonword_names

    @classmethod
    def list_parameters(cls) -> list[Parameter]:
        """List a declaration for each weight."""
        return [Parameter(name, "Weight", minimum=-1000) for name in cls.list_weight_names()]

    @classmethod
    def from_parameters(cls, parameters: Spec) -> Self:
        """Create the mechanism from its weights among all the model's `parameters`."""
        return cls(tuple(getattr(parameters, name) for name in cls.list_weight_names()))

    @classmethod
    def build_design_matrix(cls, features: TrialFeatures) -> np.ndarray:
        """Return a row per distinct target and a column per weight. Same-different uses the word weights only."""
        terms = features.target_terms
        uses_word_weights = terms["has_node"].to_numpy()[:, None] | features.task.has_reference
        word_columns = terms[list(cls.word_terms)].to_numpy() * uses_word_weights
        nonword_columns = terms[list(cls.nonword_terms)].to_numpy() * ~uses_word_weights
        return np.hstack([word_columns, nonword_columns])

    def sum_terms(self, features: TrialFeatures) -> np.ndarray:
        """Return each trial's weighted sum."""
        # A matrix product would make the rounding of one target's sum depend on the number of targets.
        target_sums = (self.build_design_matrix(features) * self.weights).sum(axis=1)
        return target_sums[features.target_indices]


@dataclass(frozen=True)
class LexicalEvidence(WeightedTerms):
    """Drift in lexical decision: sum(weight * term), over the target's form, familiarity and relation to words."""

    quantity = "drift"
    word_terms = (*_SHARED_TERMS, *_FAMILIARITY_TERMS, "compound", "repeated_letters", "double_letters")
    nonword_terms = (*_SHARED_TERMS, "listed")
    tasks = frozenset({"lexical_decision"})

    def update_input(self, decision_input: DecisionInput, features: TrialFeatures) -> DecisionInput:
        """Add the weighted sum to the drift."""
        return decision_input._replace(drift=decision_input.drift + self.sum_terms(features))


@dataclass(frozen=True)
class TargetEncoding(WeightedTerms):
    """Encoding time in ms: sum(weight * term), over the target's length and spelling."""

    quantity = "time"
    word_terms = (*_ENCODING_TERMS, "shortness", "short_common")
    nonword_terms = ("constant", *_ENCODING_TERMS, "suffix", "listed")

    def update_input(self, decision_input: DecisionInput, features: TrialFeatures) -> DecisionInput:
        """Add the weighted sum to the encoding time."""
        return decision_input._replace(encoding_time=decision_input.encoding_time + self.sum_terms(features))

    @classmethod
    def list_unused_parameters(cls, task: Task) -> list[str]:
        """List the nonword weights if `task` is same-different."""
        return cls.list_weight_names()[len(cls.word_terms) :] if task.has_reference else []


@dataclass(frozen=True)
class WordDriftOffset(Mechanism):
    """Drift of a target with a word node: offset.

    Participants in a short priming study accept words more readily than those of a lexicon project, to whom the
    weights are fitted.
    """

    offset: Annotated[
        float, Parameter("word_drift_offset", "Population: extra drift of a word", minimum=-10, maximum=10)
    ]

    tasks = frozenset({"lexical_decision"})

    def update_input(self, decision_input: DecisionInput, features: TrialFeatures) -> DecisionInput:
        """Add the offset to the drift."""
        return decision_input._replace(drift=decision_input.drift + self.offset * features.get_term("has_node"))


@dataclass(frozen=True)
class TranspositionEvidence(Mechanism):
    """Drift towards Yes of a nonword: weight * its best match with a word that transposes its inner letters.

    It is no term of `LexicalEvidence`, because lexicon projects have too few such nonwords to estimate its weight.
    """

    weight: Annotated[
        float,
        Parameter("transposition_drift", "Drift towards Yes of a word with inner letters transposed", maximum=10),
    ]

    tasks = frozenset({"lexical_decision"})

    def update_input(self, decision_input: DecisionInput, features: TrialFeatures) -> DecisionInput:
        """Add the weighted match to the drift."""
        return decision_input._replace(drift=decision_input.drift + self.weight * features.get_term("transposition"))

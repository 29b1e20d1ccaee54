"""`scm_rt`: the published network in real time, followed by a diffusion decision."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from scm.errors import InputError, format_suggestion
from scm.letters.similarity import compute_visual_weights
from scm.lexicon.accents import restore_accents
from scm.lexicon.words import Lexicon
from scm.models.base import Context, DataUse, Model, Trace, Training
from scm.models.prediction import Prediction
from scm.models.rt import estimation
from scm.models.rt.cache import RowCache
from scm.models.rt.features import TrialFeatures
from scm.models.rt.fits import DEFAULT_LANGUAGE, DEFAULT_POPULATION, FITS
from scm.models.rt.mechanisms import MECHANISMS
from scm.models.rt.mechanisms.morphology import StemPriming
from scm.models.rt.network import LexicalNetwork, NetworkParameters
from scm.models.rt.parameters import RtParameters
from scm.models.rt.response import DecisionInput, ResponseStage
from scm.models.rt.tracing import trace_network
from scm.models.simulation import list_unused_network_parameters
from scm.models.spatial.network import check_masking_field
from scm.models.tasks import Task
from scm.models.validated_range import CORPUS_LANGUAGES, ValidatedRange

log = logging.getLogger(__name__)

_TRACE_SAMPLE_COUNT = 20_000
_TRACE_END_QUANTILE = 0.95


@dataclass(frozen=True, eq=False)
class ReactionTimeModel(Model[NetworkParameters]):
    """A model of the time, spread and accuracy of responses: a network, `MECHANISMS` and a response stage."""

    cache: RowCache = field(default_factory=RowCache, init=False, repr=False)  # valid for this `context` only

    parameter_class = RtParameters
    measures = frozenset({"rt", "accuracy", "effect"})
    tasks = frozenset({"lexical_decision", "same_different"})
    settings = frozenset({"sandwich", "mask", "blank", "population", "letter_similarity", "participants"})
    calibration_parameters = frozenset({"nondecision_time", "no_delay", "caution"})
    offset_parameters = frozenset({"nondecision_time", "no_delay"})
    validated_range = ValidatedRange(
        sandwich_durations=(33, 40),
        max_mask_duration=50,
        max_blank_duration=50,
        priming_languages=CORPUS_LANGUAGES,
        time_languages=frozenset(FITS["languages"]),
    )
    data_use = DataUse(
        fitted=frozenset({"table4", "corpus", "elp", "flp", "geller-training", "angele-training"}),
        development=frozenset({"table4", "corpus", "form-priming", "elp", "angele-training", "angele-test"}),
        refitted=frozenset({"table4", "corpus", "elp", "flp"}),
    )

    def __post_init__(self) -> None:
        """Reject a masking field weight that is invalid for the lexicon's word lengths."""
        super().__post_init__()
        check_masking_field(self.parameters.to_constants(), self.lexicon)

    @classmethod
    def get_default_parameters(cls, context: Context) -> Mapping[str, float]:
        """Return the shipped fits for the language and the population of `context`."""
        population = (context.population or DEFAULT_POPULATION).lower()
        if population not in FITS["populations"]:
            raise InputError(f"unknown population '{population}'. {format_suggestion(population, FITS['populations'])}")
        language = context.lexicon.language
        if language is None or language not in FITS["languages"]:
            log.warning("scm_rt has no fit of its own for this vocabulary, and uses the weights fitted to English.")
            language = DEFAULT_LANGUAGE
        return FITS["languages"][language] | FITS["populations"][population]

    @cached_property
    def lexicon(self) -> Lexicon:
        """The vocabulary, extended by names and possessives."""
        return self.context.lexicon.with_names()

    @property
    def network(self) -> LexicalNetwork:
        """The spatial coding network, with this model's parameters."""
        letter_weights = self.context.letter_similarity or compute_visual_weights
        return LexicalNetwork(self.parameters, self.lexicon, self.context.lexicon, letter_weights, self.cache)

    @property
    def response_stage(self) -> ResponseStage:
        """The diffusion decision and the population, with this model's parameters."""
        return ResponseStage.from_parameters(self.parameters)

    def with_parameters(self, values: Mapping[str, object], source: object = "parameters") -> Self:
        """Return a validated copy with `values` applied, which shares this model's cache."""
        copy = super().with_parameters(values, source)
        object.__setattr__(copy, "cache", self.cache)
        return copy

    def create_features(
        self, trials: pd.DataFrame, task: Task, jobs: int | None = 1, label: str | None = None
    ) -> TrialFeatures:
        """Create the mechanisms' view of `trials`.

        The activity that a prime causes is held during a backward mask or a blank, so these are left out. A target
        that lacks only a word's accents is that word.
        """
        trials = trials.drop(columns="lexicality", errors="ignore").assign(soa=task.get_prime_durations(trials))
        if not task.has_reference:
            words = {target: restore_accents(self.lexicon, target) for target in trials["target"].unique()}
            if any(word != target for target, word in words.items()):
                is_identity = trials["prime"] == trials["target"]
                trials["target"] = trials["target"].map(words)
                trials["prime"] = trials["prime"].mask(is_identity, trials["target"])
        return TrialFeatures(trials, replace(task, mask=0, blank=0), self.network, jobs, label)

    def has_word(self, string: str) -> bool:
        """Return whether `string` has a word node, with or without its accents."""
        return restore_accents(self.lexicon, string) in self.lexicon

    def compute_decision_input(self, features: TrialFeatures) -> DecisionInput:
        """Apply the task's mechanisms in order, and return each trial's drift and time."""
        decision_input = DecisionInput.create_zeros(len(features.trials))
        for mechanism_class in MECHANISMS:
            if features.task.name in mechanism_class.tasks:
                mechanism = mechanism_class.from_parameters(self.parameters)
                decision_input = mechanism.update_input(decision_input, features)
        return decision_input

    def predict(self, trials: pd.DataFrame, task: Task, jobs: int | None = 1, label: str | None = None) -> Prediction:
        """Predict the probability of each trial's correct response, and the mean and SD of its time."""
        features = self.create_features(trials, task, jobs, label)
        decision_input = self.compute_decision_input(features)
        is_yes_correct = task.is_yes_correct(trials)
        correct = self.response_stage.compute_expected_response(decision_input, is_yes_correct)
        yes_probability = np.where(is_yes_correct, correct.probability, 1 - correct.probability)
        identified = features.network_run.identified
        is_target_identified = identified == features.trials["target"].to_numpy(object)
        return Prediction(
            latency=correct.rt,
            latency_sd=correct.rt_sd,
            accuracy=correct.probability,
            response=np.where(yes_probability > 0.5, "yes", "no").astype(object),
            identified=np.where(is_target_identified, trials["target"].to_numpy(object), identified),
            identified_at=features.network_run.identified_at,
        )

    def sample(
        self,
        trials: pd.DataFrame,
        task: Task,
        participants: np.ndarray,
        rows: np.ndarray,
        seed: int,
        jobs: int | None = 1,
    ) -> pd.DataFrame:
        """Sample `rt` and `correct` for each pair of `participants` (zero-based) and `rows` of `trials`."""
        features = self.create_features(trials, task, jobs)
        responses = self.response_stage.sample_responses(
            self.compute_decision_input(features).select_trials(rows),
            items=features.target_indices[rows],
            participants=participants,
            seed=seed,
        )
        is_correct = responses.is_yes == task.is_yes_correct(trials)[rows]
        return pd.DataFrame({"rt": responses.rt.round(1), "correct": is_correct.astype(int)})

    def trace(self, trials: pd.DataFrame, task: Task) -> Trace:
        """Return one trial's time course. Its channels hold the cumulative share of sampled Yes and No responses."""
        features = self.create_features(trials, task)
        decision_input = self.compute_decision_input(features)
        sample_indices = np.arange(_TRACE_SAMPLE_COUNT)
        is_yes, rt = self.response_stage.sample_responses(
            decision_input.select_trials(np.zeros_like(sample_indices)),
            items=sample_indices,
            participants=sample_indices,
            seed=1,
        )
        target_onset = sum(int(np.sum(frame.durations)) for frame in task.build_frames(trials))
        times = np.arange(1 - target_onset, np.quantile(rt, _TRACE_END_QUANTILE))
        response_counts = {
            "yes": np.searchsorted(np.sort(rt[is_yes]), times),
            "no": np.searchsorted(np.sort(rt[~is_yes]), times),
        }
        words, stems = trace_network(features, StemPriming.from_parameters(self.parameters), task.mask + task.blank)
        return Trace(
            words=words.rename(columns={features.trials["target"].item(): trials["target"].item()}),
            stems=stems,
            channels=pd.DataFrame(response_counts) / _TRACE_SAMPLE_COUNT,
            word_threshold=self.parameters.mu,
            channel_threshold=None,
            channel_label="Share of responses given",
        )

    def fit(self, training: Training) -> Self:
        """Re-estimate, from `training` only, the parameters that the shipped fits estimate from such data."""
        estimates = estimation.estimate_parameters(self, training)
        return self.with_parameters(estimates) if estimates else self

    def list_unused_parameters(self, task: Task, is_sampled: bool) -> list[str]:
        """List the parameters that change no prediction in `task`."""
        names = list_unused_network_parameters(task)
        if not is_sampled:
            names.append("item_drift_share")
        for mechanism_class in MECHANISMS:
            names += mechanism_class.list_unused_parameters(task)
        return names

"""`scm_rt`: the published network in real time, followed by a diffusion decision."""

import logging
from collections.abc import Mapping
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from scm.errors import InputError, format_suggestion
from scm.letters.similarity import compute_visual_weights
from scm.lexicon.words import Lexicon
from scm.models.base import Context, DataUse, LetterWeights, Trace, Training
from scm.models.prediction import Prediction
from scm.models.published import SpatialCodingModel, prepare_simulation
from scm.models.rt import response
from scm.models.rt.encoding import Encoding, encode_trials
from scm.models.rt.estimation import PRIMING_PRIORS, ItemFit, estimate_priming
from scm.models.rt.parameters import DEFAULT_LANGUAGE, DEFAULT_POPULATION, FITS, WEIGHT_NAMES, RtParameters
from scm.models.spatial.match import compute_spatial_matches
from scm.models.spatial.parameters import Parameters
from scm.models.tasks import Task

log = logging.getLogger(__name__)

MIN_LEXICON_PROJECT_ITEMS = 2000
MIN_PRIMING_STUDIES = 5
_SIMILARITY_COST = 0.6  # the fraction of a Different trial's drift that a perfect match would remove
_TRACE_SAMPLE_COUNT = 20_000
_LETTER_BLOCK_START = 0x4E00  # the first of 20,992 consecutive Unicode letters


class ReactionTimeModel(SpatialCodingModel):
    parameters: Any
    parameter_class = RtParameters
    unit = "ms"
    published_vocabulary = None
    settings = SpatialCodingModel.settings | frozenset({"population", "letter_similarity", "participants"})
    calibration_parameters = frozenset({"nondecision_time", "no_delay", "caution"})
    effect_error = FITS["effect_error"]
    data_use = DataUse(
        fitted=frozenset({"table4", "elp", "flp", "geller-training", "angele-training"}),
        development=frozenset({"table4", "elp", "angele-training", "angele-test"}),
        refitted=frozenset({"table4", "elp", "flp"}),
    )

    @classmethod
    def get_default_parameters(cls, context: Context) -> Mapping[str, Any]:
        population = (context.population or DEFAULT_POPULATION).lower()
        if population not in FITS["populations"]:
            raise InputError(f"unknown population '{population}'. {format_suggestion(population, FITS['populations'])}")
        if context.lexicon.language not in FITS["languages"]:
            log.warning("scm_rt has no fit of its own for this vocabulary, and uses the weights fitted to English.")
        return (
            FITS["languages"].get(context.lexicon.language, FITS["languages"][DEFAULT_LANGUAGE])
            | FITS["populations"][population]
        )

    @cached_property
    def lexicon(self) -> Lexicon:
        return self.context.lexicon.with_names()

    @property
    def _letter_weights(self) -> LetterWeights:
        return self.context.letter_similarity or compute_visual_weights

    def predict(self, trials: pd.DataFrame, task: Task, jobs: int | None = 1, label: str | None = None) -> Prediction:
        encoding = self.encode(trials, task, jobs, label)
        expected = response.compute_expectations(self.parameters, *self.compute_inputs(encoding, trials, task))
        is_yes_correct = task.is_yes_correct(trials)
        return Prediction(
            latency=np.where(is_yes_correct, expected["rt_yes"], expected["rt_no"]),
            latency_sd=np.where(is_yes_correct, expected["sd_yes"], expected["sd_no"]),
            accuracy=np.where(is_yes_correct, expected["p_yes"], 1 - expected["p_yes"]),
            response=np.array(["no", "yes"], dtype=object)[(expected["p_yes"] > 0.5).astype(int)],
            identified=encoding.trials["identified"].to_numpy(dtype=object),
            identified_at=encoding.trials["identified_at"].to_numpy(),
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
        encoding = self.encode(trials, task, jobs)
        inputs = (values[rows] for values in self.compute_inputs(encoding, trials, task))
        items = encoding.trials["target"].to_numpy()[rows]
        is_yes, rt = response.sample_responses(self.parameters, next(inputs), next(inputs), items, participants, seed)
        return pd.DataFrame({"rt": rt.round(1), "correct": (is_yes == task.is_yes_correct(trials)[rows]).astype(int)})

    def list_unused_parameters(self, task: Task, is_sampled: bool) -> list[str]:
        names = super().list_unused_parameters(task, is_sampled) + ([] if is_sampled else ["item_drift_share"])
        if not task.has_reference:
            return [*names, "same_different_drift"]
        weights = [name for group, group_names in WEIGHT_NAMES.items() if group != "word_time" for name in group_names]
        return [*names, "transposition_drift", *weights]

    def trace(self, trials: pd.DataFrame, task: Task) -> Trace:
        """The decision channels hold the cumulative proportion of sampled trials with each response."""
        simulator, encoded = prepare_simulation(self, trials, task, self._letter_weights)
        words, onset = simulator.trace(encoded)[0], encoded.durations[0, :-1].sum()
        inputs = (
            values.repeat(_TRACE_SAMPLE_COUNT)
            for values in self.compute_inputs(self.encode(trials, task), trials, task)
        )
        samples = np.arange(_TRACE_SAMPLE_COUNT)
        is_yes, rt = response.sample_responses(self.parameters, next(inputs), next(inputs), samples, samples, seed=1)
        times = np.arange(1 - onset, np.quantile(rt, 0.95))
        cumulative_proportions = {
            name: np.searchsorted(np.sort(rt[mask]), times) / len(rt)
            for name, mask in (("yes", is_yes), ("no", ~is_yes))
        }
        return Trace(words, pd.DataFrame(cumulative_proportions), self.parameters.mu, None, "Share of responses given")

    def fit(self, training: Training) -> Self:
        """Re-estimate, from `training` only, the parameters that the shipped fits estimate from such data."""
        if training.study_count >= MIN_PRIMING_STUDIES and training.predict_effects and training.effects is not None:
            predict_effects, start = (
                training.predict_effects,
                {name: getattr(self.parameters, name) for name in PRIMING_PRIORS},
            )
            values = estimate_priming(lambda values: predict_effects(self.copy_with(values)), training.effects, start)
            return self.copy_with(values)
        if (items := training.items) is None or "rt" not in items or items["rt"].isna().all():
            return self
        model = self.copy_with({})
        encoding = model.encode(items, training.task, training.jobs)
        item_fit = ItemFit(encoding, items, training.task.is_yes_correct(items))
        is_unprimed = not training.task.has_reference and (items["prime"] == "").all()
        if is_unprimed and len(items) >= MIN_LEXICON_PROJECT_ITEMS:
            model = model if self.context.population else model.copy_with(FITS["populations"]["megastudy"])
            model = model.copy_with(FITS["languages"][DEFAULT_LANGUAGE])
            return model.copy_with(item_fit.estimate_weights(model.parameters, ["nondecision_time"]))
        inputs = self.compute_inputs(encoding, items, training.task)
        return model.copy_with(item_fit.estimate_population(self.parameters, *inputs))

    def compute_inputs(self, encoding: Encoding, trials: pd.DataFrame, task: Task) -> tuple[np.ndarray, np.ndarray]:
        """Each trial's mean drift, and its time before the decision."""
        p = self.parameters
        if not task.has_reference:
            time = response.sum_terms(p, encoding, "time") + response.compute_access_time(p, encoding)
            return response.sum_terms(p, encoding, "drift") + response.compute_transposition_drift(p, encoding), time
        # The target's encoding time uses the word weights; the drift depends only on its match with the reference.
        time = response.sum_terms(p, encoding._replace(terms=encoding.terms.assign(has_node=True)), "time")
        match = _compute_reference_matches(trials["target"].tolist(), trials["reference"].tolist())
        drift = np.where(task.is_yes_correct(trials), 1, _SIMILARITY_COST * match**p.power - 1)
        return p.same_different_drift * drift, time + response.compute_access_time(p, encoding)

    @cached_property
    def _encodings(self) -> dict[Any, tuple[pd.Index, Encoding]]:
        """A cache of encoded trials, by network constants and task. `copy_with` shares it, so folds reuse it."""
        return {}

    def copy_with(self, values: Mapping[str, Any]) -> Self:
        copy = self.with_parameters(values)
        vars(copy)["_encodings"] = self._encodings
        return copy

    def encode(self, trials: pd.DataFrame, task: Task, jobs: int | None = 1, label: str | None = None) -> Encoding:
        if "_encodings" not in vars(self):
            return encode_trials(self, trials, task, self._letter_weights, jobs, label)
        keys = pd.Index(pd.util.hash_pandas_object(trials.filter(["target", "prime", "soa", "reference"]), index=False))
        cache_key = (self.parameters.to_constants(), task)
        cached_keys, cached = self._encodings.get(cache_key, (keys[:0], None))
        is_new = ~keys.isin(cached_keys) & ~keys.duplicated()
        if is_new.any():
            new_encoding = encode_trials(self, trials[is_new], task, self._letter_weights, jobs, label)
            cached_keys, cached = (
                cached_keys.append(keys[is_new]),
                cached.append(new_encoding) if cached else new_encoding,
            )
            self._encodings[cache_key] = cached_keys, cached
        assert cached
        return cached._replace(trials=cached.trials.iloc[cached_keys.get_indexer(keys)].reset_index(drop=True))


def _compute_reference_matches(targets: list[str], references: list[str]) -> np.ndarray:
    """Each symbol is recoded as a letter, since a digit matches nothing in a word but matches itself in a reference."""
    symbols = sorted(set("".join(targets + references)))
    translation = {ord(symbol): _LETTER_BLOCK_START + index for index, symbol in enumerate(symbols)}
    stimuli, templates = ([string.translate(translation) for string in strings] for strings in (targets, references))
    return compute_spatial_matches(stimuli, templates, Parameters()).value

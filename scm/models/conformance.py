"""`scm.check_model`: the rules that every model must follow, tested on a few synthetic trials."""

import pickle
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from typing import NamedTuple

import numpy as np
import pandas as pd

from scm.errors import InputError
from scm.lexicon.vocabulary import VocabularySpec, load_lexicon
from scm.models.base import Context, Model, Training, predict_trials
from scm.models.registry import ModelSource, create_model
from scm.models.tasks import Task
from scm.models.user.errors import ModelError

_TARGETS = {
    "word": ("judge", "chair", "able", "letter", "planet", "cat", "history", "window"),
    "nonword": ("blick", "florp", "zint", "trasken"),
}
_SOAS = (40, 55)
_UNRELATED_PRIME = "qxvqxvqxv"


class _Case(NamedTuple):
    """A model, with the trials of one of its tasks."""

    model: Model
    trials: pd.DataFrame
    task: Task

    def predict(self, jobs: int = 1) -> pd.DataFrame:
        """Tabulate the model's prediction of a copy of the trials."""
        return predict_trials(self.model, self.trials.copy(), self.task, jobs).to_frame()


def check_model(model: ModelSource) -> None:
    """Test that a model follows the rules on which the scores of `scm.compare` rely.

    The model runs on a few English words and nonwords, primed and unprimed. If it has a `fit`, it is first fitted
    to synthetic observations. The check says nothing about how well the model predicts people.

    Parameters
    ----------
    model
        A function, a subclass or an instance of `scm.Model`, "module:object", or a model's name.

    Raises
    ------
    scm.InputError
        If the model fails, or breaks a rule. The message names the model and the rule.

    Examples
    --------
    >>> scm.check_model(lambda trials: trials.target.str.len())
    """
    unfitted_model = create_model(model, Context(load_lexicon(VocabularySpec())))
    if not (unfitted_model.tasks and unfitted_model.measures):
        raise ModelError(f"The model {unfitted_model.name} must have at least one of `tasks` and one of `measures`.")
    for task_name in sorted(unfitted_model.tasks):
        task = Task(task_name)
        trials = _build_trials(task)
        case = _Case(unfitted_model.fit(_build_training(trials, task, seed=1)), trials, task)
        for rule, is_followed in _RULES.items():
            if not is_followed(case):
                raise ModelError(f"The model {unfitted_model.name} breaks a rule in {task_name}: {rule}.")


def _build_trials(task: Task) -> pd.DataFrame:
    rows = []
    for lexicality, targets in _TARGETS.items():
        for target in targets:
            transposed_prime = target[0] + target[2] + target[1] + target[3:]
            primes = (target, transposed_prime, target[:-1], _UNRELATED_PRIME[: len(target)])
            rows.append((target, "", 0, lexicality))
            rows.extend((target, prime, soa, lexicality) for prime in primes for soa in _SOAS)
    trials = pd.DataFrame(rows, columns=["target", "prime", "soa", "lexicality"])
    if task.has_reference:
        trials["reference"] = trials["target"].where(trials.index % 2 == 0, "mound")
    return trials


def _build_training(trials: pd.DataFrame, task: Task, seed: int) -> Training:
    """Build random observations of `trials`: item means, and each prime's effect against no prime."""
    rng = np.random.default_rng(seed)
    items = trials.assign(rt=rng.normal(650, 40, len(trials)), accuracy=rng.uniform(0.85, 0.99, len(trials)))
    is_primed = (trials["prime"] != "").to_numpy()

    def predict_effects(model: Model) -> np.ndarray:
        latencies = pd.Series(predict_trials(model, trials.copy(), task).latency)
        unprimed_latencies = latencies.groupby(trials["target"]).transform("first")
        return (unprimed_latencies - latencies)[is_primed].fillna(0).to_numpy()

    effects = rng.normal(25, 10, is_primed.sum())
    return Training(task, items=items, effects=effects, predict_effects=predict_effects, jobs=1)


def _are_equal(first: pd.DataFrame, second: pd.DataFrame) -> bool:
    try:
        pd.testing.assert_frame_equal(first.reset_index(drop=True), second.reset_index(drop=True), check_dtype=False)
    except AssertionError:
        return False
    return True


def _predicts_each_trial(case: _Case) -> bool:
    latency = case.model.predict(case.trials.copy(), case.task).latency
    return latency.shape == (len(case.trials),) and np.isfinite(latency).any() and not np.isinf(latency).any()


def _preserves_trials(case: _Case) -> bool:
    trials = case.trials.copy()
    predict_trials(case.model, trials, case.task)
    return trials.equals(case.trials)


def _is_repeatable(case: _Case) -> bool:
    return _are_equal(case.predict(), case.predict()) and _are_equal(case.predict(), case.predict(jobs=2))


def _ignores_other_trials(case: _Case) -> bool:
    expected = case.predict()
    indices = np.arange(len(case.trials))
    for selected_indices in (indices[::-1], indices[::4], indices[:1], indices[-1:]):
        selected_trials = case.trials.iloc[selected_indices].reset_index(drop=True)
        if not _are_equal(case._replace(trials=selected_trials).predict(), expected.iloc[selected_indices]):
            return False
    return True


def _isolates_fits(case: _Case) -> bool:
    expected = case.predict()
    case.model.fit(_build_training(case.trials, case.task, seed=2))
    return _are_equal(case.predict(), expected)


def _can_be_sent_to_workers(case: _Case) -> bool:
    if find_spec("cloudpickle") is None:  # it comes with Dask, without which no model is sent anywhere
        return True
    try:
        received_model = pickle.loads(import_module("cloudpickle").dumps(case.model))
        return _are_equal(case._replace(model=received_model).predict(), case.predict())
    except (pickle.PickleError, TypeError, AttributeError, InputError):
        return False


_RULES: dict[str, Callable[[_Case], bool]] = {
    "it must return a latency for each trial": _predicts_each_trial,
    "it must not change the trials": _preserves_trials,
    "the same trials must give the same prediction, so seed any random numbers": _is_repeatable,
    "a trial's prediction must not depend on the other trials or on their order": _ignores_other_trials,
    "`fit` must keep its estimates in the model, not in a class or global variable": _isolates_fits,
    "it must survive pickling, by which Dask sends it to workers": _can_be_sent_to_workers,
}

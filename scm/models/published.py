"""The Spatial Coding Model as Davis (2010) published it: the network, read out by a race of Yes and No channels."""

from typing import ClassVar

import pandas as pd

from scm.models.base import DataUse, LetterWeights, Model, Trace
from scm.models.prediction import Prediction, Unit
from scm.models.spatial.network import Trials, check_masking_field
from scm.models.spatial.parameters import Parameters
from scm.models.spatial.simulator import Simulator
from scm.models.tasks import Task
from scm.models.validated_range import CORPUS_LANGUAGES, ValidatedRange


class SpatialCodingModel(Model[Parameters]):
    parameter_class = Parameters
    measures = frozenset({"rt", "accuracy", "effect"})
    unit: ClassVar[Unit] = "cycles"
    tasks = frozenset({"lexical_decision", "same_different"})
    settings = frozenset({"sandwich", "mask", "blank"})
    validated_range = ValidatedRange(
        sandwich_durations=(33, 40),  # Table 4's Simulations 5, 10 and 13
        priming_languages=CORPUS_LANGUAGES,
        time_languages=frozenset({"en", "fr"}),
    )
    effect_error = 12.0
    data_use = DataUse(fitted=frozenset({"table4"}))
    published_vocabulary: ClassVar[str | None] = "davis2010"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_masking_field(self.parameters.to_constants(), self.lexicon)

    def predict(self, trials: pd.DataFrame, task: Task, jobs: int | None = 1, label: str | None = None) -> Prediction:
        simulator, encoded = prepare_simulation(self, trials, task)
        return simulator.to_prediction(simulator.compute_outcomes(encoded, jobs, label))

    def list_unused_parameters(self, task: Task, is_sampled: bool) -> list[str]:
        return ["w_mf"] if task.has_reference else []

    def trace(self, trials: pd.DataFrame, task: Task) -> Trace:
        simulator, encoded = prepare_simulation(self, trials, task)
        return Trace(
            *simulator.trace(encoded), self.parameters.mu, self.parameters.decision_threshold, "Decision activity"
        )


def prepare_simulation(
    model: Model[Parameters], trials: pd.DataFrame, task: Task, letter_weights: LetterWeights | None = None
) -> tuple[Simulator, Trials]:
    references = task.get_references(trials)
    if references is None:
        simulator = Simulator(model.lexicon, model.parameters, letter_weights, model.context.lexicon)
    else:
        # A single node's masking field weight cancels out, but a one-letter reference would have a negative one.
        parameters = model.parameters.model_copy(update={"w_mf": 0.0})
        simulator = Simulator(Simulator.create_reference_lexicon(references), parameters, letter_weights)
    return simulator, simulator.encode(trials["target"].to_numpy(dtype=object), task.build_frames(trials), references)

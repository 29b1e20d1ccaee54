"""The Spatial Coding Model as Davis (2010) published it: the network, read out by a race of Yes and No channels."""

import pandas as pd

from scm.models.base import DataUse, Model, Trace
from scm.models.prediction import Prediction
from scm.models.simulation import list_unused_network_parameters, prepare_simulation
from scm.models.spatial.network import check_masking_field
from scm.models.spatial.parameters import Parameters
from scm.models.tasks import Task
from scm.models.validated_range import CORPUS_LANGUAGES, ValidatedRange


class SpatialCodingModel(Model[Parameters]):
    """The published model, and the variants of it that differ only in their parameters."""

    parameter_class = Parameters
    measures = frozenset({"rt", "accuracy", "effect"})
    unit = "cycles"
    tasks = frozenset({"lexical_decision", "same_different"})
    settings = frozenset({"sandwich", "mask", "blank"})
    validated_range = ValidatedRange(
        sandwich_durations=(33, 40),  # Table 4's Simulations 5, 10 and 13
        priming_languages=CORPUS_LANGUAGES,
        time_languages=frozenset({"en", "fr"}),
    )
    data_use = DataUse(fitted=frozenset({"table4"}))
    published_vocabulary = "davis2010"

    def __post_init__(self) -> None:
        """Reject a masking field weight that is invalid for the lexicon's word lengths."""
        super().__post_init__()
        check_masking_field(self.parameters.to_constants(), self.lexicon)

    def predict(self, trials: pd.DataFrame, task: Task, jobs: int | None = 1, label: str | None = None) -> Prediction:
        """Predict each trial's response, its latency in cycles, and the identified word."""
        simulator, encoded = prepare_simulation(self.parameters, self.lexicon, trials, task)
        return simulator.to_prediction(simulator.compute_outcomes(encoded, jobs, label))

    def list_unused_parameters(self, task: Task, is_sampled: bool) -> list[str]:
        """List the parameters that change no prediction in `task`."""
        return list_unused_network_parameters(task)

    def trace(self, trials: pd.DataFrame, task: Task) -> Trace:
        """Return the activities of the word nodes and the decision channels in the one trial of `trials`."""
        simulator, encoded = prepare_simulation(self.parameters, self.lexicon, trials, task)
        words, channels = simulator.trace(encoded)
        return Trace(
            words,
            channels,
            word_threshold=self.parameters.mu,
            channel_threshold=self.parameters.decision_threshold,
            channel_label="Decision activity",
        )

"""The translation of a task's trials into the network's input, for every model that holds a network."""

import pandas as pd

from scm.lexicon.words import Lexicon
from scm.models.base import LetterWeights
from scm.models.spatial.network import Trials
from scm.models.spatial.parameters import Parameters
from scm.models.spatial.simulator import Simulator
from scm.models.tasks import Task


def prepare_simulation(
    parameters: Parameters,
    lexicon: Lexicon,
    trials: pd.DataFrame,
    task: Task,
    letter_weights: LetterWeights | None = None,
    competitors: Lexicon | None = None,
) -> tuple[Simulator, Trials]:
    """Return a simulator for `task`, and `trials` encoded for it. In same-different, references replace `lexicon`."""
    references = task.get_references(trials)
    if references is None:
        simulator = Simulator(lexicon, parameters, letter_weights, competitors)
    else:
        # A single node's masking field weight cancels out, but a one-letter reference would have a negative one.
        parameters = parameters.model_copy(update={"w_mf": 0.0})
        simulator = Simulator(Simulator.create_reference_lexicon(references), parameters, letter_weights)
    targets = trials["target"].to_numpy(dtype=object)
    return simulator, simulator.encode(targets, task.build_frames(trials), references)


def list_unused_network_parameters(task: Task) -> list[str]:
    """List the network's parameters that `prepare_simulation` overrides in `task`."""
    return ["w_mf"] if task.has_reference else []

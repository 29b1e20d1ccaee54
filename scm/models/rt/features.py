"""What the mechanisms may know about each trial."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from scm.models.rt.network import LexicalNetwork, NetworkRun
from scm.models.rt.stems import find_shared_stems
from scm.models.rt.terms import compute_network_terms, compute_string_terms
from scm.models.tasks import Task


@dataclass(frozen=True, eq=False)
class TrialFeatures:
    """The features of a table of trials, each computed on first use. Every array has an entry for each trial.

    Attributes
    ----------
    trials
        All the columns that the model was given, except `lexicality`, which no mechanism may use.
    task, network
        The task and the network that `network_run` uses.
    jobs, label
        The number of cores to use, and the name of a progress bar.
    """

    trials: pd.DataFrame
    task: Task
    network: LexicalNetwork
    jobs: int | None = 1
    label: str | None = None

    @cached_property
    def network_run(self) -> NetworkRun:
        """The network's results for the trials as they are displayed."""
        return self.network.run_trials(self.trials, self.task, self.jobs, self.label)

    @cached_property
    def unprimed_latency(self) -> np.ndarray:
        """The network's latency for each trial's target without a prime."""
        if (self.trials["prime"] == "").all():
            return self.network_run.latency
        return self.rerun_network(self.trials.assign(prime="", soa=0)).latency

    @cached_property
    def shared_stems(self) -> pd.DataFrame:
        """The columns of `stems.find_shared_stems` for each trial's prime and target."""
        return self.network.cache.get_rows(
            key="shared_stems",
            inputs=self.trials[["prime", "target"]],
            compute_rows=lambda pairs: find_shared_stems(
                self.network.competitors, pairs["prime"].tolist(), pairs["target"].tolist()
            ),
        )

    def rerun_network(self, trials: pd.DataFrame) -> NetworkRun:
        """Return the network's results for altered `trials`, such as with other primes or none."""
        return self.network.run_trials(trials, self.task, self.jobs)

    @cached_property
    def target_indices(self) -> np.ndarray:
        """Each trial's index into the distinct targets, which are in order of first occurrence."""
        return pd.factorize(self.trials["target"].to_numpy(dtype=object))[0]

    @cached_property
    def target_terms(self) -> pd.DataFrame:
        """`has_node` and the terms of `terms.RANGES`. To save memory, a row serves all trials of one target."""
        network = self.network
        first_rows = np.unique(self.target_indices, return_index=True)[1]
        string_terms = network.cache.get_rows(
            key="string_terms",
            inputs=self.trials[["target"]].iloc[first_rows],
            compute_rows=lambda rows: compute_string_terms(
                network.lexicon, network.competitors, rows["target"].tolist()
            ),
        )
        network_terms = compute_network_terms(self.network_run, first_rows, string_terms["has_node"].to_numpy())
        return string_terms.join(network_terms)

    def get_term(self, name: str) -> np.ndarray:
        """Return each trial's value in the column `name` of `target_terms`."""
        return self.target_terms[name].to_numpy()[self.target_indices]

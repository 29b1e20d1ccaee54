"""The mechanism by which a prime activates the stem that it contains."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from scm.columns.similarity import SIMILARITY
from scm.models.rt.component import Parameter, Prior
from scm.models.rt.features import TrialFeatures
from scm.models.rt.mechanisms.base import Mechanism
from scm.models.rt.response import DecisionInput


@dataclass(frozen=True)
class StemPriming(Mechanism):
    """Head start: (1 - share) * that of the prime's letters + share * that of an identity prime.

    `share` is 0 unless prime and target have a stem in common. It is the product, over those of the two that have
    an affix, of

        clip(productivity_weight * productivity - threshold + transparency, 0, 1)

    `transparency` is similarity_weight * (similarity - 0.5) where the list gives the pair's similarity of meaning.
    Otherwise it is 0.
    """

    productivity_weight: Annotated[
        float,
        Parameter(
            "affix_productivity_weight",
            "Stem's share per unit of its affix's productivity",
            maximum=5,
            prior=Prior(mean=0.0, sd=2.0),
        ),
    ]
    threshold: Annotated[
        float,
        Parameter("stem_threshold", "Subtracted from the stem's share", minimum=-5, maximum=5, prior=Prior(0.0, 1.0)),
    ]
    similarity_weight: Annotated[
        float,
        Parameter(
            "semantic_similarity_weight",
            "Stem's share for a similarity of 1, less that for 0 (not fitted)",
            default=0.35,
            maximum=5,
        ),
    ]

    tasks = frozenset({"lexical_decision"})

    def update_input(self, decision_input: DecisionInput, features: TrialFeatures) -> DecisionInput:
        """Move the head start towards an identity prime's, by the stem's share."""
        shares = self.compute_shares(features)
        rows = np.flatnonzero(shares)
        if not len(rows):
            return decision_input
        identity_trials = features.trials.iloc[rows].assign(prime=lambda trials: trials["target"])
        identity_head_start = features.unprimed_latency[rows] - features.rerun_network(identity_trials).latency
        head_start = decision_input.head_start.copy()
        head_start[rows] += shares[rows] * (identity_head_start - head_start[rows])
        return decision_input._replace(head_start=head_start)

    def compute_shares(self, features: TrialFeatures) -> np.ndarray:
        """Return the stem's share on each trial."""
        trials = features.trials
        if (trials["prime"] == "").all():
            return np.zeros(len(trials))
        stems = features.shared_stems
        similarity = trials[SIMILARITY].to_numpy(float) if SIMILARITY in trials else np.nan
        transparency = np.nan_to_num(self.similarity_weight * (similarity - 0.5))
        shares = ((stems["stem"] != "").to_numpy() & features.get_term("has_node")).astype(float)
        for side in ("prime", "target"):
            productivity = stems[f"{side}_productivity"].to_numpy(float)
            side_share = np.clip(self.productivity_weight * productivity - self.threshold + transparency, 0, 1)
            shares *= np.nan_to_num(side_share, nan=1)  # NaN if this side is the bare stem
        return shares

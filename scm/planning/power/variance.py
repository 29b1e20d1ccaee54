"""The variance components and the rate of lost trials: published defaults, a pilot's, or specified values."""

import logging
from dataclasses import dataclass

import numpy as np
import pandas as pd

from scm.errors import InputError, format_list
from scm.stats.power import Interval
from scm.stats.shrinkage import VariancePrior
from scm.stats.variance_components import MIN_RESIDUAL_DF, RESIDUAL, Term, encode_levels, estimate_variance_components

log = logging.getLogger(__name__)

MAX_PILOT_LEVELS = 3_000  # participants, targets and cells together: the estimator inverts a matrix of this order

DEFAULT_SOURCE = "Angele et al., Experiment 1"
# Angele, Baciero, Gomez and Perea's masked identity priming: 77 participants, 240 words and 240 nonwords, correct
# responses of 250 to 1,800 ms. SDs in ms with 95% limits. The group slope is that of a median split by frequency.
DEFAULT_SDS = {
    "word": {
        "residual": (139.0, 129.6, 149.1),
        "participant": (75.8, 65.3, 90.3),
        "item": (38.6, 34.8, 43.1),
        "participant_slope": (11.8, 4.0, 18.5),
        "item_slope": (6.8, 0.0, 17.7),
        "participant_group_slope": (12.6, 5.4, 19.1),
    },
    "nonword": {
        "residual": (157.2, 147.8, 167.2),
        "participant": (91.1, 78.4, 108.5),
        "item": (47.5, 42.9, 52.9),
        "participant_slope": (9.7, 0.0, 17.9),
        "item_slope": (8.3, 0.0, 20.5),
        "participant_group_slope": (12.6, 5.4, 19.1),  # copied from words, as nonwords have no frequency
    },
}
DEFAULT_LOST_TRIALS = {"word": 0.063, "nonword": 0.080}

# How much each SD is assumed to differ between studies: 95% lie within this factor of the default. The slopes' factor
# spans the item slopes of Angele et al. (6.8 ms) and of Viviani and Crepaldi (33 ms).
_PRIOR_FACTORS = {
    "residual": 1.5,
    "participant": 2.0,
    "item": 2.0,
    "participant_slope": 5.0,
    "item_slope": 5.0,
    "participant_group_slope": 5.0,
}

_TERMS = {
    Term("participant"): "participant",
    Term("target"): "item",
    Term("participant", "condition"): "participant_slope",
    Term("target", "condition"): "item_slope",
    Term("participant", "group"): "participant_group_slope",
}


@dataclass(frozen=True)
class VarianceModel:
    """The variance components with the source of each, and the fraction of trials that are lost."""

    variances: dict[str, Interval]  # in ms^2
    sources: dict[str, str]
    lost_trials: float

    def override(self, variances: dict[str, Interval], source: str, lost_trials: float | None) -> "VarianceModel":
        """Return a copy with the `variances` from `source`, and with `lost_trials` unless it is None."""
        sources = self.sources | dict.fromkeys(variances, source)
        return VarianceModel(
            self.variances | variances, sources, self.lost_trials if lost_trials is None else lost_trials
        )

    def to_frame(self) -> pd.DataFrame:
        """Return a row per component: its SD in ms, the SD's 95% limits, and its source."""
        rows = [(name, *np.sqrt(variance), self.sources[name]) for name, variance in self.variances.items()]
        return pd.DataFrame(rows, columns=["component", "sd", "ci_low", "ci_high", "source"])


def get_default_variance(lexicality: str) -> VarianceModel:
    """Return the published components for targets of `lexicality` (word or nonword)."""
    variances = {name: Interval(*np.square(sds)) for name, sds in DEFAULT_SDS[lexicality].items()}
    return VarianceModel(variances, dict.fromkeys(variances, DEFAULT_SOURCE), DEFAULT_LOST_TRIALS[lexicality])


def estimate_pilot_variance(
    trials: pd.DataFrame, source: object, defaults: VarianceModel | None = None
) -> dict[str, Interval]:
    """Estimate the identifiable variance components from `trials`, with columns participant, target and rt.

    With `defaults`, each estimate is shrunk towards its default: a small pilot's slopes are mostly sampling noise.
    """
    factors = {
        name: pd.factorize(trials[name], use_na_sentinel=False)[0] if name in trials else np.zeros(len(trials), int)
        for name in ("participant", "target", "condition", "group", "soa")
    }
    participant_count = trials["participant"].nunique()
    target_count = trials["target"].nunique()
    counts = f"{len(trials):,} usable trials of {participant_count:,} participants on {target_count:,} targets"
    cells = encode_levels(factors["condition"], factors["group"], factors["soa"])
    if participant_count + target_count + cells.max() >= MAX_PILOT_LEVELS:
        raise InputError(f"{source} has {counts}; the limit is {MAX_PILOT_LEVELS:,} participants, targets and cells.")
    estimates = None
    if min(participant_count, target_count) > 1:
        priors = _build_priors(defaults) if defaults else None
        times = trials["rt"].to_numpy(dtype=float)
        estimates = estimate_variance_components(times, cells, factors, list(_TERMS), priors)
    if estimates is None:
        raise InputError(
            f"{source} has {counts}, from which no residual variance can be estimated. It needs single trials of "
            f"several participants on the same targets, with at least {MIN_RESIDUAL_DF} residual degrees of freedom."
        )
    residual, terms = estimates
    variances = {
        _TERMS[term]: Interval(*np.multiply(interval, _get_variance_scale(term))) for term, interval in terms.items()
    }
    if "participant_slope" in variances and "item_slope" not in variances:  # the conditions are groups of items
        variances.setdefault("participant_group_slope", variances["participant_slope"])
    return {"residual": residual} | variances


def _get_variance_scale(term: Term) -> int:
    """Return 2 for a slope, and else 1: a difference of two levels has twice the variance of each level's deviation."""
    return 2 if term.factor else 1


def _build_priors(defaults: VarianceModel) -> dict[Term, VariancePrior]:
    priors = {}
    for term, name in (_TERMS | {RESIDUAL: "residual"}).items():
        median = defaults.variances[name].estimate / _get_variance_scale(term)
        # A variance's factor is the square of its SD's, and the 95% limit is 1.96 SDs from the median.
        priors[term] = VariancePrior(median, log_sd=np.log(_PRIOR_FACTORS[name] ** 2) / 1.96)
    return priors


def report_default_components(variance: VarianceModel, used_names: set[str]) -> None:
    """Warn of the components among `used_names` that the pilot left at their defaults."""
    names = [name for name, source in variance.sources.items() if source == DEFAULT_SOURCE and name in used_names]
    if names:
        log.warning("The pilot's design does not identify %s; the default is used.", format_list(names))

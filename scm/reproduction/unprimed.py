"""The benchmark effects of unprimed lexical decision."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from scm.experiment.design import load_design
from scm.experiment.priming import compute_difference
from scm.experiment.simulation import simulate_trials
from scm.experiment.starter import get_bundled_path
from scm.models.base import Model

PHONOLOGY_NOTE = "The pseudohomophone effect needs phonology, and is outside the model."
NEGLIGIBLE_CYCLES = 5
NONWORD_N = (0, 1, 2, 4)

_RARE_GROUPS = ("rare_small_n", "rare_large_n")
_FREQUENT_GROUPS = ("frequent_small_n", "frequent_large_n")


class _Benchmark(NamedTuple):
    name: str
    slower_groups: tuple[str, ...]  # groups of experiments/unprimed.yaml
    faster_groups: tuple[str, ...]
    published_effect: float  # the difference in the paper's simulation; NaN if it is not reported
    is_effect_expected: bool = True


_BENCHMARKS = (
    _Benchmark("Word frequency: rare - frequent", _RARE_GROUPS, _FREQUENT_GROUPS, 113.4 - 95.7),
    _Benchmark("Lexical status: No - Yes", ("nonword",), _RARE_GROUPS + _FREQUENT_GROUPS, 129 - (113.4 + 95.7) / 2),
    _Benchmark(
        "N on Yes: small - large",
        (_RARE_GROUPS[0], _FREQUENT_GROUPS[0]),
        (_RARE_GROUPS[1], _FREQUENT_GROUPS[1]),
        0,
        is_effect_expected=False,
    ),
    _Benchmark("N on No: 4 - 0 neighbours", ("nonword_n4",), ("nonword_n0",), np.nan),
    _Benchmark("Legality: legal - illegal", ("legal",), ("illegal",), 124.1 - 102.3),
    _Benchmark("Higher-frequency neighbour - none", ("stronger_neighbour",), ("no_neighbour",), np.nan),
)


def run_unprimed(model: Model, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Simulate the benchmarks, and return their table and that of No latency by N (Figure 7)."""
    design = load_design(get_bundled_path("experiments/unprimed.yaml"), seed=seed)
    prediction = simulate_trials(design, model)
    latencies = pd.Series(prediction.correct_latency)

    def select_latencies(groups: tuple[str, ...]) -> np.ndarray:
        return latencies[design.trials["group"].isin(groups)].to_numpy()

    rows = []
    for name, slower_groups, faster_groups, published_effect, is_effect_expected in _BENCHMARKS:
        _, fast_mean, slow_mean, effect, ci_low, ci_high = compute_difference(
            select_latencies(faster_groups), select_latencies(slower_groups), paired=False
        )
        is_reproduced = ci_low > 0 if is_effect_expected else abs(effect) < NEGLIGIBLE_CYCLES
        rows.append((name, slow_mean, fast_mean, effect, ci_low, ci_high, published_effect, is_reproduced))
    columns = ["benchmark", "first", "second", "effect", "ci_low", "ci_high", "paper", "holds"]
    cells = (
        design.analysis.summarize_conditions(prediction).set_index("group").loc[[f"nonword_n{n}" for n in NONWORD_N]]
    )
    latency_by_n = cells[["n", "latency", "sd", "errors"]].set_axis(NONWORD_N).rename_axis("neighbours").reset_index()
    return pd.DataFrame(rows, columns=columns), latency_by_n

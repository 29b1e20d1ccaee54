"""LTRS, Letters in Time and Retinotopic Space (Adelman, 2011): priming as a head start, without a lexicon.

Each letter of the prime goes independently from unseen to identified to placed. The target is processed for as long
as the letters' joint state is consistent with it. The rules were inferred from the output of Adelman's simulator;
docs/compare.md states which stimuli that output covers.
"""

from itertools import combinations, pairwise, product

import numpy as np
import pandas as pd
from pydantic import Field
from scipy.special import exprel, ndtr

from scm.io.specs import Spec
from scm.jit import jit_function, jit_kernel
from scm.lexicon.words import to_code_points
from scm.models.base import DataUse, Model
from scm.models.prediction import Prediction
from scm.models.tasks import Task
from scm.models.validated_range import CORPUS_LANGUAGES, ValidatedRange
from scm.parallel import WorkerPool

UNSEEN, IDENTIFIED, PLACED = range(3)
_NODES_PER_INTERVAL = 8
_BATCH_SIZE = 5000
# The state of the last perceived letter, which constrains the target position of the next placed letter.
_AFTER_IDENTIFIED, _AFTER_ADJACENT_PLACED, _AFTER_DISTANT_PLACED = range(3)


class LtrsParameters(Spec):
    alpha: float = Field(21.2971, ge=0, le=1000, description="Delay before the prime's letters are processed, ms")
    sigma: float = Field(12.2624, gt=0, le=1000, description="SD of the effective exposure, ms")
    omega: float = Field(31.0849, ge=0, le=1000, description="Extra head start if still consistent at offset, ms")
    b: float = Field(0.197944, gt=0, le=100, description="Total rate of letter identification, per ms")
    eta: float = Field(0.3619, ge=0, le=100, description="Extra share of that rate for the first letter")
    lambda_: float = Field(3.5033, ge=0, le=100, alias="lambda", description="Rate of placing over that of identifying")


class LtrsModel(Model[LtrsParameters]):
    parameter_class = LtrsParameters
    measures = frozenset({"effect"})
    settings = frozenset({"mask", "blank"})  # they shorten the prime
    validated_range = ValidatedRange(priming_languages=CORPUS_LANGUAGES)
    effect_error = 11.7
    # Adelman fitted the parameters to published form priming effects, which overlap Table 4.
    data_use = DataUse(fitted=frozenset({"table4"}))

    def predict(self, trials: pd.DataFrame, task: Task, jobs: int | None = 1, label: str | None = None) -> Prediction:
        primes, targets = (to_code_points(trials[name].tolist()) for name in ("prime", "target"))
        displays = pd.DataFrame({"length": np.count_nonzero(primes, axis=1), "soa": task.get_prime_durations(trials)})
        batches = [
            (length, duration, rows[start : start + _BATCH_SIZE])
            for (length, duration), rows in displays.groupby(["length", "soa"]).indices.items()
            for start in range(0, len(rows) * bool(length and duration), _BATCH_SIZE)
        ]
        head_starts = np.zeros(len(trials))

        def compute_batch(batch: tuple[int, int, np.ndarray]) -> None:
            length, duration, rows = batch
            times, weights = build_quadrature(self.parameters, duration)
            probabilities = compute_letter_probabilities(self.parameters, length, times)
            head_starts[rows] = _compute_head_starts(primes[rows], targets[rows], probabilities, weights)

        list(WorkerPool(jobs).map(compute_batch, batches, label))
        # Rounding keeps the order of summation from breaking ties between equivalent primes.
        return Prediction.from_head_starts(head_starts)


def compute_letter_probabilities(p: LtrsParameters, length: int, times: np.ndarray) -> np.ndarray:
    """Letters x (unseen, identified, placed) x `times`, for a prime of `length` letters."""
    rates = p.b / (length + p.eta) * np.append(1 + p.eta, np.ones(length - 1))
    x = np.outer(rates, times)
    unseen = np.exp(-x)
    identified = x * np.exp(-min(p.lambda_, 1) * x) * exprel(-abs(p.lambda_ - 1) * x)  # also valid at lambda = 1
    return np.stack([unseen, identified, 1 - unseen - identified], axis=1)


def build_quadrature(p: LtrsParameters, duration: float) -> tuple[np.ndarray, np.ndarray]:
    """Times t and weights for the integral of S(t) [P(L > t) + omega f(t)], with L ~ N(duration - alpha, sigma)."""
    mean = duration - p.alpha
    edges = np.concatenate([[0], mean + p.sigma * np.array([-6, -2, 2, 6]), 4.0 ** np.arange(6) / p.b])
    edges = np.unique(edges.clip(0, max(mean + 6 * p.sigma, 0)))
    nodes, weights = np.polynomial.legendre.leggauss(_NODES_PER_INTERVAL)
    half_widths = np.diff(edges)[:, None] / 2
    times = (edges[:-1, None] + half_widths * (nodes + 1)).ravel()
    z = (times - mean) / p.sigma
    density = np.exp(-(z**2) / 2) / (p.sigma * np.sqrt(2 * np.pi))
    return times, (half_widths * weights).ravel() * (ndtr(-z) + p.omega * density)


def compute_head_start_literally(p: LtrsParameters, prime: str, target: str, duration: float) -> float:
    """The reference implementation: enumerates all 3^n joint states."""
    times, weights = build_quadrature(p, duration)
    probabilities = compute_letter_probabilities(p, len(prime), times)
    return sum(
        float(probabilities[range(len(prime)), states].prod(axis=0) @ weights)
        for states in product((UNSEEN, IDENTIFIED, PLACED), repeat=len(prime))
        if _is_consistent(prime, target, states)
    )


def _is_consistent(prime: str, target: str, states: tuple[int, ...]) -> bool:
    """Whether any order-preserving assignment of the seen letters to the target's positions satisfies the rules."""
    seen = [index for index, state in enumerate(states) if state != UNSEEN]
    for positions in combinations(range(len(target)), len(seen)):
        assignment = list(zip(seen, positions, strict=True))
        if any(prime[i] != target[j] for i, j in assignment):
            continue
        placed = [(i, j) for i, j in assignment if states[i] == PLACED]
        edges = [pair for i, j in placed for pair in ((i == 0, j == 0), (i == len(prime) - 1, j == len(target) - 1))]
        if all((i + 1 == next_i) == (j + 1 == next_j) for (i, j), (next_i, next_j) in pairwise(placed)) and all(
            in_prime == in_target if len(placed) > 1 else in_prime <= in_target for in_prime, in_target in edges
        ):
            return True
    return False


@jit_kernel
def _compute_head_starts(
    primes: np.ndarray, targets: np.ndarray, probabilities: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """The forward algorithm over the prime's letters, on an automaton that tracks all assignments at once.

    Joint states with fewer than two placed letters, and those with more, follow different edge rules and are summed
    in separate passes. Bit j + 1 of a mask stands for the target's position j; bit 0 precedes the target.
    """
    length, capacity = len(probabilities), 64
    head_starts = np.zeros(len(primes))
    keys, masses = np.empty((2, capacity), np.int64), np.empty((2, capacity, len(weights)))
    for trial in range(len(primes)):
        target_length = int(np.count_nonzero(targets[trial]))
        for is_strict in range(2):
            keys[0, 0], masses[0, 0], count = _pack_state(1, _AFTER_IDENTIFIED, 0), 1.0, 1
            for i in range(length):
                if 3 * count > capacity:
                    keys, masses = np.concatenate((keys, keys, keys), 1), np.concatenate((masses, masses, masses), 1)
                    capacity *= 3
                occurrences = 0
                for j in range(target_length):
                    occurrences |= int(targets[trial, j] == primes[trial, i]) << (j + 1)
                placeable = occurrences
                for is_prime_edge, edge in ((i == 0, 2), (i == length - 1, 1 << target_length)):
                    placeable &= edge if is_prime_edge else ~(edge * is_strict)
                old, new, new_count = i % 2, 1 - i % 2, 0
                for source in range(count):
                    for letter_state in range(3):
                        key = _advance_state(keys[old, source], letter_state, occurrences, placeable)
                        if key >> 4 == 0 or (key & 3 == 2 and not is_strict):
                            continue
                        index = 0
                        while index < new_count and keys[new, index] != key:
                            index += 1
                        if index == new_count:
                            keys[new, index], masses[new, index] = key, 0.0
                            new_count += 1
                        for t in range(len(weights)):
                            masses[new, index, t] += masses[old, source, t] * probabilities[i, letter_state, t]
                count = new_count
            for index in range(count):
                if keys[length % 2, index] & 3 == 2 or not is_strict:
                    for t in range(len(weights)):
                        head_starts[trial] += masses[length % 2, index, t] * weights[t]
    return head_starts


@jit_function
def _pack_state(mask: int, context: int, placed_count: int) -> int:
    """`mask` has the positions that the last seen letter may have; 0 is inconsistent. `placed_count` stops at 2."""
    return mask << 4 | context << 2 | min(placed_count, 2)


@jit_function
def _advance_state(key: int, letter_state: int, occurrences: int, placeable: int) -> int:
    """`occurrences` masks the next letter's target positions, and `placeable` those that the edge rules allow."""
    mask, context, placed_count = key >> 4, key >> 2 & 3, key & 3
    lowest_bit = mask & -mask
    later_mask = -2 * lowest_bit
    if letter_state == UNSEEN:
        return key if context == _AFTER_IDENTIFIED else _pack_state(lowest_bit, _AFTER_DISTANT_PLACED, placed_count)
    if letter_state == IDENTIFIED:
        allowed_mask = occurrences & later_mask
        return _pack_state(allowed_mask & -allowed_mask, _AFTER_IDENTIFIED, placed_count)
    allowed_mask = (later_mask, mask << 1, later_mask << 1)[context]
    return _pack_state(placeable & allowed_mask, _AFTER_ADJACENT_PLACED, placed_count + 1)

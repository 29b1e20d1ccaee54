"""LTRS, Letters in Time and Retinotopic Space (Adelman, 2011): priming as a head start, without a lexicon.

Each letter of the prime goes independently from unseen to identified to placed. The target is processed for as long
as the letters' joint state is consistent with it. The rules were inferred from the output of Adelman's simulator;
docs/compare.md states which stimuli that output covers.
"""

from itertools import combinations, pairwise, product
from typing import NamedTuple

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
    """The parameters of LTRS, with the values that Adelman fitted."""

    alpha: float = Field(21.2971, ge=0, le=1000, description="Delay before the prime's letters are processed, ms")
    sigma: float = Field(12.2624, gt=0, le=1000, description="SD of the effective exposure, ms")
    omega: float = Field(31.0849, ge=0, le=1000, description="Extra head start if still consistent at offset, ms")
    b: float = Field(0.197944, gt=0, le=100, description="Total rate of letter identification, per ms")
    eta: float = Field(0.3619, ge=0, le=100, description="Extra share of that rate for the first letter")
    lambda_: float = Field(3.5033, ge=0, le=100, alias="lambda", description="Rate of placing over that of identifying")


class LtrsModel(Model[LtrsParameters]):
    """Priming as the expected time for which the prime's perceived letters are consistent with the target."""

    parameter_class = LtrsParameters
    measures = frozenset({"effect"})
    settings = frozenset({"mask", "blank"})  # they shorten the prime
    validated_range = ValidatedRange(priming_languages=CORPUS_LANGUAGES)
    # Adelman fitted the parameters to published form priming effects, which overlap Table 4.
    data_use = DataUse(fitted=frozenset({"table4"}))

    def predict(self, trials: pd.DataFrame, task: Task, jobs: int | None = 1, label: str | None = None) -> Prediction:
        """Predict each trial's head start in ms."""
        primes = to_code_points(trials["prime"].tolist())
        targets = to_code_points(trials["target"].tolist())
        batches = _split_into_batches(np.count_nonzero(primes, axis=1), task.get_prime_durations(trials))
        head_starts = np.zeros(len(trials))

        def compute_batch(batch: _Batch) -> None:
            times, weights = build_quadrature(self.parameters, batch.prime_duration)
            probabilities = compute_letter_probabilities(self.parameters, batch.prime_length, times)
            rows = batch.rows
            head_starts[rows] = _compute_head_starts(primes[rows], targets[rows], probabilities, weights)

        list(WorkerPool(jobs).map(compute_batch, batches, label))
        return Prediction.from_head_starts(head_starts)


class _Batch(NamedTuple):
    """Trials that share their letters' state probabilities."""

    prime_length: int
    prime_duration: int
    rows: np.ndarray


def _split_into_batches(prime_lengths: np.ndarray, prime_durations: np.ndarray) -> list[_Batch]:
    """Group the primed trials by their prime's length and duration, with at most `_BATCH_SIZE` in a batch."""
    displays = pd.DataFrame({"length": prime_lengths, "duration": prime_durations})
    return [
        _Batch(length, duration, rows[start : start + _BATCH_SIZE])
        for (length, duration), rows in displays.groupby(["length", "duration"]).indices.items()
        if length and duration
        for start in range(0, len(rows), _BATCH_SIZE)
    ]


def compute_letter_probabilities(parameters: LtrsParameters, length: int, times: np.ndarray) -> np.ndarray:
    """Return the state probabilities of a prime of `length` letters, as letters x states x `times`."""
    rates = parameters.b / (length + parameters.eta) * np.append(1 + parameters.eta, np.ones(length - 1))
    hazards = np.outer(rates, times)  # cumulative
    unseen = np.exp(-hazards)
    # This form is also valid at lambda = 1.
    identified = (
        hazards * np.exp(-min(parameters.lambda_, 1) * hazards) * exprel(-abs(parameters.lambda_ - 1) * hazards)
    )
    return np.stack([unseen, identified, 1 - unseen - identified], axis=1)


def build_quadrature(parameters: LtrsParameters, duration: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the times t and the weights for the integral of S(t) [P(L > t) + omega f(t)].

    S(t) is the probability that the prime is still consistent with the target. The effective exposure L is normal,
    with mean `duration` - alpha, SD sigma and density f.
    """
    mean = duration - parameters.alpha
    edges = np.concatenate(
        [[0], mean + parameters.sigma * np.array([-6, -2, 2, 6]), 4.0 ** np.arange(6) / parameters.b]
    )
    edges = np.unique(edges.clip(0, max(mean + 6 * parameters.sigma, 0)))
    nodes, weights = np.polynomial.legendre.leggauss(_NODES_PER_INTERVAL)
    half_widths = np.diff(edges)[:, None] / 2
    times = (edges[:-1, None] + half_widths * (nodes + 1)).ravel()
    z = (times - mean) / parameters.sigma
    density = np.exp(-(z**2) / 2) / (parameters.sigma * np.sqrt(2 * np.pi))
    return times, (half_widths * weights).ravel() * (ndtr(-z) + parameters.omega * density)


def compute_head_start_literally(parameters: LtrsParameters, prime: str, target: str, duration: float) -> float:
    """Return one head start by enumerating all 3^n joint states, as the reference implementation."""
    times, weights = build_quadrature(parameters, duration)
    probabilities = compute_letter_probabilities(parameters, len(prime), times)
    return sum(
        float(probabilities[range(len(prime)), states].prod(axis=0) @ weights)
        for states in product((UNSEEN, IDENTIFIED, PLACED), repeat=len(prime))
        if _is_consistent(prime, target, states)
    )


def _is_consistent(prime: str, target: str, states: tuple[int, ...]) -> bool:
    """Return whether any order-preserving assignment of the seen letters to target positions satisfies the rules."""
    seen = [index for index, state in enumerate(states) if state != UNSEEN]
    for positions in combinations(range(len(target)), len(seen)):
        assignment = list(zip(seen, positions, strict=True))
        if any(prime[i] != target[j] for i, j in assignment):
            continue
        placed = [(i, j) for i, j in assignment if states[i] == PLACED]
        edges = [pair for i, j in placed for pair in ((i == 0, j == 0), (i == len(prime) - 1, j == len(target) - 1))]
        keeps_adjacency = all((i + 1 == next_i) == (j + 1 == next_j) for (i, j), (next_i, next_j) in pairwise(placed))
        if len(placed) > 1:
            keeps_edges = all(in_prime == in_target for in_prime, in_target in edges)
        else:
            keeps_edges = all(in_target for in_prime, in_target in edges if in_prime)
        if keeps_adjacency and keeps_edges:
            return True
    return False


@jit_kernel
def _compute_head_starts(
    primes: np.ndarray, targets: np.ndarray, probabilities: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Return each head start by the forward algorithm, on an automaton that tracks all assignments at once.

    Joint states with fewer than two placed letters, and those with more, follow different edge rules and are summed
    in separate passes. Bit j + 1 of a mask stands for the target's position j; bit 0 precedes the target.
    """
    length = len(probabilities)
    capacity = 64
    head_starts = np.zeros(len(primes))
    # The automaton's states and their probabilities by time. The two rows alternate as `old` and `new`.
    keys = np.empty((2, capacity), np.int64)
    masses = np.empty((2, capacity, len(weights)))
    for trial in range(len(primes)):
        target_length = int(np.count_nonzero(targets[trial]))
        for is_strict in range(2):
            keys[0, 0] = _pack_state(1, _AFTER_IDENTIFIED, 0)
            masses[0, 0] = 1.0
            count = 1
            for i in range(length):
                if 3 * count > capacity:
                    keys = np.concatenate((keys, keys, keys), 1)
                    masses = np.concatenate((masses, masses, masses), 1)
                    capacity *= 3
                occurrences = 0
                for j in range(target_length):
                    occurrences |= int(targets[trial, j] == primes[trial, i]) << (j + 1)
                placeable = occurrences
                for is_prime_edge, edge in ((i == 0, 2), (i == length - 1, 1 << target_length)):
                    if is_prime_edge:
                        placeable &= edge
                    elif is_strict:
                        placeable &= ~edge
                old = i % 2
                new = 1 - old
                new_count = 0
                for source in range(count):
                    for letter_state in range(3):
                        key = _advance_state(keys[old, source], letter_state, occurrences, placeable)
                        mask, _, placed_count = _unpack_state(key)
                        if mask == 0 or (placed_count == 2 and not is_strict):
                            continue
                        index = 0
                        while index < new_count and keys[new, index] != key:
                            index += 1
                        if index == new_count:
                            keys[new, index] = key
                            masses[new, index] = 0.0
                            new_count += 1
                        for t in range(len(weights)):
                            masses[new, index, t] += masses[old, source, t] * probabilities[i, letter_state, t]
                count = new_count
            for index in range(count):
                _, _, placed_count = _unpack_state(keys[length % 2, index])
                if placed_count == 2 or not is_strict:
                    for t in range(len(weights)):
                        head_starts[trial] += masses[length % 2, index, t] * weights[t]
    return head_starts


@jit_function
def _pack_state(mask: int, context: int, placed_count: int) -> int:
    """Encode a state of the automaton as one key.

    `mask` has the positions that the last seen letter may have; 0 is inconsistent. `placed_count` stops at 2.
    """
    return mask << 4 | context << 2 | min(placed_count, 2)


@jit_function
def _unpack_state(key: int) -> tuple[int, int, int]:
    """Return the arguments of `_pack_state` that give `key`."""
    return key >> 4, key >> 2 & 3, key & 3


@jit_function
def _advance_state(key: int, letter_state: int, occurrences: int, placeable: int) -> int:
    """Return the key after one more letter of the prime, which is in `letter_state`.

    `occurrences` masks that letter's target positions, and `placeable` those that the edge rules allow.
    """
    mask, context, placed_count = _unpack_state(key)
    lowest_bit = mask & -mask
    later_mask = -2 * lowest_bit
    if letter_state == UNSEEN:
        return key if context == _AFTER_IDENTIFIED else _pack_state(lowest_bit, _AFTER_DISTANT_PLACED, placed_count)
    if letter_state == IDENTIFIED:
        allowed_mask = occurrences & later_mask
        return _pack_state(allowed_mask & -allowed_mask, _AFTER_IDENTIFIED, placed_count)
    allowed_mask = (later_mask, mask << 1, later_mask << 1)[context]
    return _pack_state(placeable & allowed_mask, _AFTER_ADJACENT_PLACED, placed_count + 1)

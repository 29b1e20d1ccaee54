"""Match values (Equation 14) between any two strings, with their letters fully active."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scm.jit import jit_kernel
from scm.lexicon.words import is_letters, to_code_points
from scm.models.spatial import equations
from scm.models.spatial.coding import MAX_OFFSET_COUNT, align_strings, build_closeness_table, count_shared_ends
from scm.models.spatial.parameters import Constants, Parameters


class Matches(NamedTuple):
    """The match value and the alignment of each pair of strings."""

    value: np.ndarray
    phase: np.ndarray
    receivers: np.ndarray  # by pair and template letter: the assigned stimulus position


def compute_spatial_matches(
    stimuli: Sequence[str], templates: Sequence[str], parameters: Parameters, cutoff: float = 0
) -> Matches:
    """Match each of `stimuli` to its template. Receiver signals below `cutoff` are discarded."""
    p = parameters.to_constants()
    count = len(stimuli)
    # The fill values differ, so that a symbol does not match itself.
    displayed = encode_letters(stimuli, -1)
    expected = encode_letters(templates, -2)
    matches = Matches(np.empty(count), np.empty(count, np.int64), np.empty(expected.shape, np.int8))
    displayed_lengths = np.fromiter(map(len, stimuli), np.int64)
    lengths = np.fromiter(map(len, templates), np.int64)
    _match_pairs(
        p,
        build_closeness_table(p, cutoff),
        displayed,
        expected,
        displayed_lengths,
        lengths,
        np.empty(MAX_OFFSET_COUNT, np.int64),
        matches,
    )
    return matches


def encode_letters(strings: Sequence[str], fill_value: int) -> np.ndarray:
    """Encode `strings` as code points, with `fill_value` for padding and for symbols such as #, which match nothing."""
    points = to_code_points(strings).astype(np.int32)
    symbols = [ord(symbol) for symbol in set("".join(strings)) if not is_letters(symbol)]
    return np.where(np.isin(points, [0, *symbols]), np.int32(fill_value), points)


@jit_kernel
def _match_pairs(
    p: Constants,
    closeness: np.ndarray,
    stimuli: np.ndarray,
    templates: np.ndarray,
    stimulus_lengths: np.ndarray,
    template_lengths: np.ndarray,
    pairs: np.ndarray,
    matches: Matches,
) -> None:
    """Fill `matches` with the alignment of each row of `stimuli` to that row of `templates`."""
    for row in range(len(stimuli)):
        stimulus = stimuli[row, : stimulus_lengths[row]]
        template = templates[row, : template_lengths[row]]
        alignment = align_strings(
            template, stimulus, closeness[len(stimulus)], p.position_invariance, pairs, matches.receivers[row]
        )
        matches.phase[row] = alignment.phase
        matches.value[row] = equations.compute_word_match(
            p, len(template), alignment.superposition.signal, count_shared_ends(template, stimulus)
        )

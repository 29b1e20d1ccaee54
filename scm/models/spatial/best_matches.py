"""The words that best match a string, or both strings of a pair."""

from collections.abc import Sequence

import numpy as np

from scm.jit import jit_inline, jit_kernel, jit_routine
from scm.lexicon.shared_letters import (
    MAX_SHARED_COUNT,
    VECTOR_WIDTH,
    build_feature_index,
    compute_features,
    count_shared_features,
    select_indices,
)
from scm.lexicon.words import Lexicon
from scm.models.spatial import equations
from scm.models.spatial.coding import MAX_OFFSET_COUNT, align_strings, build_closeness_table, count_shared_ends
from scm.models.spatial.network import NO_WORD
from scm.models.spatial.parameters import Constants, Parameters
from scm.parallel import WorkerPool

_BATCH_SIZE = 500
_SIGNAL_SCALE = 512  # fixed point, such that 48 signals fit in 15 bits
_LANE_MASK, _LANE_SIGN, _LANE_ONES = 0xFFFF, 0x8000, 0x0001_0001_0001_0001


def find_best_matches(
    lexicon: Lexicon,
    parameters: Parameters,
    rows: Sequence[Sequence[str]],
    max_count: int,
    min_match: float = 0,
    jobs: int | None = None,
) -> list[list[tuple[str, float]]]:
    """Per row of one or two strings, the other words with the highest minimum match above `min_match`.

    Ties go to the shorter word, and then to the more frequent.
    """
    constants, index, shape = parameters.to_constants(), build_feature_index(lexicon), (len(rows), -1)
    strings = [string for row in rows for string in row]
    letters = lexicon.encode(strings)
    stimuli = (
        letters.reshape(len(rows), len(rows[0]), -1),
        np.fromiter(map(len, strings), np.int64).reshape(shape),
        compute_features(letters).reshape(len(rows), len(rows[0]), -1),
        np.array([lexicon.index.get(string, NO_WORD) for string in strings]).reshape(shape),
    )
    end_letters = np.stack([lexicon.letters[:, 0], lexicon.letters[np.arange(len(lexicon)), lexicon.lengths - 1]])
    templates, max_length = (lexicon.letters, end_letters, *index), lexicon.letters.shape[1]
    words, matches = np.full((len(rows), max_count), NO_WORD), np.full((len(rows), max_count), float(min_match))
    closeness = build_closeness_table(constants, 0)

    def search_batch(start: int) -> None:
        batch = slice(start, start + _BATCH_SIZE)
        buffers = (
            np.empty(MAX_OFFSET_COUNT, np.int64),
            np.empty(max_length, np.int8),
            np.empty((2, len(lexicon) + VECTOR_WIDTH), np.uint8),
            np.empty(len(lexicon), np.int64),
            np.empty((len(rows[0]), len(lexicon.alphabet), 2 * max_length + letters.shape[1]), np.int64),
        )
        batch_stimuli = tuple(array[batch] for array in stimuli)
        _search_matches(constants, closeness, templates, batch_stimuli, buffers, words[batch], matches[batch])

    list(WorkerPool(jobs).map(search_batch, range(0, len(rows), _BATCH_SIZE), "Best matches"))
    return [
        [(lexicon.words[word], match) for word, match in zip(*row, strict=True) if word != NO_WORD]
        for row in zip(words.tolist(), matches.tolist(), strict=True)
    ]


@jit_kernel
def _search_matches(
    p: Constants,
    closeness: np.ndarray,
    templates: tuple,
    stimuli: tuple,
    buffers: tuple,
    words: np.ndarray,
    matches: np.ndarray,
) -> None:
    """Aligns only the words that pass two upper bounds on their match with every string of the row."""
    letters, end_letters, has_feature, length_starts = templates
    stimulus_letters, stimulus_lengths, stimulus_features, stimulus_words = stimuli
    pairs, receivers, bounds, candidates, signal_tables = buffers
    max_length, side_count = letters.shape[1], stimulus_letters.shape[1]
    for row in range(len(words)):
        min_stimulus_length = min(stimulus_lengths[row, 0], stimulus_lengths[row, -1])
        if not min_stimulus_length:  # an empty prime matches no word
            continue
        for side in range(side_count):
            stimulus = stimulus_letters[row, side, : stimulus_lengths[row, side]]
            _fill_signal_table(signal_tables[side], stimulus, closeness[len(stimulus)], max_length)
        for length in range(1, max_length + 1):
            start, stop = length_starts[length], length_starts[length + 1]
            denominator = length + 2 * p.end_letter_marking
            if min_stimulus_length + 2 < matches[row, -1] * denominator:
                break
            # The first bound on a match's numerator: the shared letters plus the shared end letters.
            for side in range(side_count):
                count_shared_features(has_feature, stimulus_features[row, side], start, bounds[side, start:stop])
                for end in range(2 * p.end_letter_marking):
                    end_letter = stimulus_letters[row, side, end * (stimulus_lengths[row, side] - 1)]
                    _increment_where_equal(bounds[side, start:stop], end_letters[end, start:stop], end_letter)
            if side_count == 2:
                _minimize_in_place(bounds[0, start:stop], bounds[1, start:stop])
            min_bound = _compute_min_bound(p, length, matches[row, -1])
            for word in candidates[: select_indices(bounds[0], start, stop, min_bound, MAX_SHARED_COUNT, candidates)]:
                template, match = letters[word, :length], 1.0
                for side in range(side_count):
                    stimulus = stimulus_letters[row, side, : stimulus_lengths[row, side]]
                    min_signal = (
                        matches[row, -1] * denominator - count_shared_ends(template, stimulus) * p.end_letter_marking
                    )
                    if word == stimulus_words[row, side] or not _can_reach_signal(
                        signal_tables[side], template, len(stimulus), max_length, min_signal
                    ):
                        break
                else:
                    for side in range(side_count):
                        stimulus = stimulus_letters[row, side, : stimulus_lengths[row, side]]
                        signal = align_strings(
                            template, stimulus, closeness[len(stimulus)], p.position_invariance, pairs, receivers
                        )[1]
                        match = min(
                            match,
                            equations.compute_word_match(p, length, signal, count_shared_ends(template, stimulus)),
                        )
                    if match > matches[row, -1]:
                        _insert_match(words[row], matches[row], word, match)


@jit_routine
def _fill_signal_table(table: np.ndarray, stimulus: np.ndarray, closeness: np.ndarray, origin: int) -> None:
    """`table[letter, origin + position]`: the best signals at `position` and the next three, in 16-bit lanes."""
    for letter in range(len(table)):
        for column in range(table.shape[1]):
            table[letter, column] = 0
    for position, letter in enumerate(stimulus):
        if letter >= 0:
            for column in range(table.shape[1]):
                signal = closeness[min(abs(column - origin - position), MAX_OFFSET_COUNT - 1)]
                table[letter, column] = max(table[letter, column] & _LANE_MASK, int(signal * _SIGNAL_SCALE) + 1)
            for column in range(table.shape[1] - 2, -1, -1):
                table[letter, column] |= table[letter, column + 1] << 16


@jit_inline
def _can_reach_signal(
    table: np.ndarray, template: np.ndarray, stimulus_length: int, origin: int, min_signal: float
) -> bool:
    """Whether the superposition could reach `min_signal` at any phase, if banks did not compete for letters."""
    bias = (
        _LANE_SIGN - int(max(min_signal, 0) * _SIGNAL_SCALE)
    ) * _LANE_ONES  # a lane that reaches it sets its top bit
    for column in range(origin + 1 - len(template), origin + stimulus_length, 4):
        totals = bias
        for bank in range(len(template)):
            totals += table[np.uint16(template[bank]), np.uint16(column + bank)]
        if totals >> 15 & _LANE_ONES:
            return True
    return False


@jit_routine
def _increment_where_equal(counts: np.ndarray, letters: np.ndarray, letter: int) -> None:
    for index in range(len(counts)):
        counts[index] += letters[index] == letter


@jit_routine
def _minimize_in_place(values: np.ndarray, others: np.ndarray) -> None:
    for index in range(len(values)):
        values[index] = min(values[index], others[index])


@jit_inline
def _compute_min_bound(p: Constants, length: int, match: float) -> int:
    """The smallest integer numerator that gives a word of `length` letters more than `match`."""
    numerator = 0
    while equations.compute_word_match(p, length, numerator, 0) <= match:
        numerator += 1
    return numerator


@jit_inline
def _insert_match(words: np.ndarray, matches: np.ndarray, word: int, match: float) -> None:
    index = len(matches) - 1
    while index and matches[index - 1] < match:
        words[index], matches[index] = words[index - 1], matches[index - 1]
        index -= 1
    words[index], matches[index] = word, match

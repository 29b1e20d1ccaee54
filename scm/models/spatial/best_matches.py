"""The words that best match a string, or both strings of a pair."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scm.jit import jit_inline, jit_kernel, jit_routine
from scm.lexicon.shared_letters import (
    MAX_SHARED_COUNT,
    VECTOR_WIDTH,
    FeatureIndex,
    build_feature_index,
    compute_features,
    count_shared_features,
    select_indices,
)
from scm.lexicon.words import Lexicon
from scm.models.spatial import equations
from scm.models.spatial.coding import MAX_OFFSET_COUNT, align_strings, build_closeness_table, count_shared_ends
from scm.models.spatial.network import END_BANK_COUNT, NO_WORD
from scm.models.spatial.parameters import Constants, Parameters
from scm.parallel import WorkerPool

_BATCH_SIZE = 500
_SIGNAL_SCALE = 512  # fixed point, such that 48 signals fit in 15 bits
# A 64-bit integer holds four sums, in lanes of 16 bits.
_LANE_MASK = 0xFFFF
_LANE_SIGN = 0x8000
_LANE_ONES = 0x0001_0001_0001_0001


class _Templates(NamedTuple):
    """The words that are searched."""

    letters: np.ndarray
    end_letters: np.ndarray  # by end (first, last) and word
    features: FeatureIndex


class _Stimuli(NamedTuple):
    """The strings that are searched for, by row and side. A row has one side, or two for a pair."""

    letters: np.ndarray
    lengths: np.ndarray
    features: np.ndarray
    words: np.ndarray  # the string's own index in the lexicon, or NO_WORD


class _Buffers(NamedTuple):
    """Scratch space for one batch."""

    pairs: np.ndarray
    receivers: np.ndarray
    bounds: np.ndarray  # by side and word: an upper bound on the numerator of the match
    candidates: np.ndarray
    signal_tables: np.ndarray  # by side; see `_fill_signal_table`


def find_best_matches(
    lexicon: Lexicon,
    parameters: Parameters,
    rows: Sequence[Sequence[str]],
    max_count: int,
    min_match: float = 0,
    jobs: int | None = None,
) -> list[list[tuple[str, float]]]:
    """Find the other words that best match each row of one or two strings, with their match values.

    A pair is scored by the lower of its two matches. A row gets at most `max_count` words, all above `min_match`. Ties
    go to the shorter word, and then to the more frequent.
    """
    constants = parameters.to_constants()
    closeness = build_closeness_table(constants, 0)
    strings = [string for row in rows for string in row]
    letters = lexicon.encode(strings)
    side_count = len(rows[0])
    shape = (len(rows), side_count)
    stimuli = _Stimuli(
        letters=letters.reshape(*shape, -1),
        lengths=np.fromiter(map(len, strings), np.int64).reshape(shape),
        features=compute_features(letters).reshape(*shape, -1),
        words=np.array([lexicon.index.get(string, NO_WORD) for string in strings]).reshape(shape),
    )
    last_letters = lexicon.letters[np.arange(len(lexicon)), lexicon.lengths - 1]
    end_letters = np.stack([lexicon.letters[:, 0], last_letters])
    templates = _Templates(lexicon.letters, end_letters, build_feature_index(lexicon))
    max_length = lexicon.letters.shape[1]
    words = np.full((len(rows), max_count), NO_WORD)
    matches = np.full((len(rows), max_count), float(min_match))

    def search_batch(start: int) -> None:
        batch = slice(start, start + _BATCH_SIZE)
        buffers = _Buffers(
            pairs=np.empty(MAX_OFFSET_COUNT, np.int64),
            receivers=np.empty(max_length, np.int8),
            bounds=np.empty((2, len(lexicon) + VECTOR_WIDTH), np.uint8),
            candidates=np.empty(len(lexicon), np.int64),
            signal_tables=np.empty((side_count, len(lexicon.alphabet), 2 * max_length + letters.shape[1]), np.int64),
        )
        batch_stimuli = _Stimuli(*(array[batch] for array in stimuli))
        _search_matches(constants, closeness, templates, batch_stimuli, buffers, words[batch], matches[batch])

    list(WorkerPool(jobs).map(search_batch, range(0, len(rows), _BATCH_SIZE), "Best matches"))
    return [
        [(lexicon.words[word], match) for word, match in zip(row_words, row_matches, strict=True) if word != NO_WORD]
        for row_words, row_matches in zip(words.tolist(), matches.tolist(), strict=True)
    ]


@jit_kernel
def _search_matches(
    p: Constants,
    closeness: np.ndarray,
    templates: _Templates,
    stimuli: _Stimuli,
    buffers: _Buffers,
    words: np.ndarray,
    matches: np.ndarray,
) -> None:
    """Fill each row of `words` and `matches` with the best matches, in descending order.

    A word is aligned only if two upper bounds on its match exceed the last match of the row: one from its shared
    letters, and one from their positions.
    """
    has_feature, length_starts = templates.features
    pairs, receivers, bounds, candidates, signal_tables = buffers
    max_length = templates.letters.shape[1]
    side_count = stimuli.letters.shape[1]
    end_count = END_BANK_COUNT if p.end_letter_marking else 0
    for row in range(len(words)):
        min_stimulus_length = min(stimuli.lengths[row, 0], stimuli.lengths[row, -1])
        if not min_stimulus_length:  # an empty prime matches no word
            continue
        for side in range(side_count):
            stimulus = stimuli.letters[row, side, : stimuli.lengths[row, side]]
            _fill_signal_table(signal_tables[side], stimulus, closeness[len(stimulus)], max_length)
        for length in range(1, max_length + 1):
            start = length_starts[length]
            stop = length_starts[length + 1]
            denominator = length + end_count
            if min_stimulus_length + END_BANK_COUNT < matches[row, -1] * denominator:
                break

            # The first bound on a match's numerator: the shared letters plus the shared end letters.
            for side in range(side_count):
                count_shared_features(has_feature, stimuli.features[row, side], start, bounds[side, start:stop])
                for end in range(end_count):
                    end_letter = stimuli.letters[row, side, end * (stimuli.lengths[row, side] - 1)]
                    _increment_where_equal(bounds[side, start:stop], templates.end_letters[end, start:stop], end_letter)
            if side_count == 2:
                _minimize_in_place(bounds[0, start:stop], bounds[1, start:stop])
            min_bound = _compute_min_bound(p, length, matches[row, -1])
            candidate_count = select_indices(bounds[0], start, stop, min_bound, MAX_SHARED_COUNT, candidates)

            for word in candidates[:candidate_count]:
                template = templates.letters[word, :length]
                # The second bound: each bank takes its best signal.
                for side in range(side_count):
                    if word == stimuli.words[row, side]:
                        break
                    stimulus = stimuli.letters[row, side, : stimuli.lengths[row, side]]
                    end_signal = count_shared_ends(template, stimulus) if p.end_letter_marking else 0
                    min_signal = matches[row, -1] * denominator - end_signal
                    if not _can_reach_signal(signal_tables[side], template, len(stimulus), max_length, min_signal):
                        break
                else:
                    match = 1.0
                    for side in range(side_count):
                        stimulus = stimuli.letters[row, side, : stimuli.lengths[row, side]]
                        alignment = align_strings(
                            template, stimulus, closeness[len(stimulus)], p.position_invariance, pairs, receivers
                        )
                        signal = alignment.superposition.signal
                        end_signal = count_shared_ends(template, stimulus)
                        match = min(match, equations.compute_word_match(p, length, signal, end_signal))
                    if match > matches[row, -1]:
                        _insert_match(words[row], matches[row], word, match)


@jit_routine
def _fill_signal_table(table: np.ndarray, stimulus: np.ndarray, closeness: np.ndarray, origin: int) -> None:
    """Fill `table[letter, origin + position]` with the best signals at `position` and the next three, in lanes."""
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
    """Return whether the superposition could reach `min_signal` at any phase, if banks did not compete for letters."""
    # With this bias, a lane that reaches `min_signal` sets its top bit.
    bias = (_LANE_SIGN - int(max(min_signal, 0) * _SIGNAL_SCALE)) * _LANE_ONES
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
    """Compute the smallest integer numerator that gives a word of `length` letters more than `match`."""
    numerator = 0
    while equations.compute_word_match(p, length, numerator, 0) <= match:
        numerator += 1
    return numerator


@jit_inline
def _insert_match(words: np.ndarray, matches: np.ndarray, word: int, match: float) -> None:
    """Insert `word` into a row that is sorted by descending match, and drop the last entry."""
    index = len(matches) - 1
    while index and matches[index - 1] < match:
        words[index] = words[index - 1]
        matches[index] = matches[index - 1]
        index -= 1
    words[index] = word
    matches[index] = match

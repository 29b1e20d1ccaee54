"""Count the letters that each word shares with a stimulus, a page of words at a time."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from scm.bits import count_trailing_zeros
from scm.jit import jit_inline
from scm.lexicon.words import Lexicon

PAGE_SIZE = 256
BUCKET_COUNT = 64  # a larger alphabet is hashed; collisions can only raise the shared-letter count
LETTER_SCORE = 4  # for a shared letter; a look-alike scores this times its weight
LAST_POSITION = -1
FIRST_END = 1
LAST_END = 2  # flags for shared end letters
LOOKALIKE_POSITION, LOOKALIKE_BUCKET, LOOKALIKE_SCORE = range(3)  # the columns of `Scan.lookalikes`


class LetterIndex(NamedTuple):
    """The words that can compete, in pages of one length, the most frequent first."""

    words: np.ndarray  # indices into the lexicon
    starts: np.ndarray  # each page's start index in `words`
    letter_scores: np.ndarray  # by bucket, page and slot, so that a search reads a few contiguous rows
    buckets: np.ndarray  # by position, page and slot; position LAST_POSITION holds the last letter


@lru_cache(maxsize=4)
def index_letters(lexicon: Lexicon, competitors: Lexicon, min_zipf: float) -> LetterIndex:
    """Build the index of the words that are in `competitors` and have a Zipf frequency of at least `min_zipf`."""
    can_compete = lexicon.per_million >= 10 ** (min_zipf - 3)
    if competitors is not lexicon:
        rows = np.flatnonzero(can_compete)
        can_compete[rows] = [lexicon.words[row] in competitors.index for row in rows.tolist()]
    words = np.flatnonzero(can_compete)
    lengths = lexicon.lengths[words]
    letters = lexicon.letters[words]
    length_starts = np.searchsorted(lengths, np.arange(letters.shape[1] + 2))
    slots = (np.arange(len(words)) - length_starts[lengths]) % PAGE_SIZE
    pages = np.cumsum(slots == 0) - 1
    cells = pages * PAGE_SIZE + slots
    page_count = pages.max(initial=0) + 1
    scores = np.zeros((min(len(lexicon.alphabet), BUCKET_COUNT), page_count * PAGE_SIZE), np.uint8)
    buckets = np.zeros((letters.shape[1] + 1, page_count * PAGE_SIZE), np.uint8)
    for position in range(letters.shape[1]):
        longer = slice(length_starts[position + 1], None)
        column = (letters[longer, position] & (BUCKET_COUNT - 1)).astype(int)
        scores.reshape(-1)[column * scores.shape[1] + cells[longer]] += LETTER_SCORE
        buckets[position, cells[longer]] = column
    buckets[LAST_POSITION, cells] = buckets[lengths - 1, cells]
    starts = np.append(np.flatnonzero(slots == 0), len(words))
    return LetterIndex(
        words, starts, scores.reshape(-1, page_count, PAGE_SIZE), buckets.reshape(-1, page_count, PAGE_SIZE)
    )


class Scan(NamedTuple):
    """Scratch space for one page."""

    max_scores: np.ndarray  # by bucket: its maximum contribution to a word's score
    scores: np.ndarray
    ends: np.ndarray  # by slot: FIRST_END and LAST_END, where shared
    passes: np.ndarray  # by slot: 1 if the word reaches its minimum score
    packed_passes: np.ndarray  # a uint64 view of `passes`
    slots: np.ndarray
    lookalikes: np.ndarray  # rows of position, bucket and score


class Query(NamedTuple):
    """A bit for each bucket that the stimulus can supply: anywhere, as a first letter, and as a last letter."""

    buckets: int
    first_buckets: int
    last_buckets: int
    lookalike_count: int


def create_scan(max_lookalike_count: int) -> Scan:
    """Allocate the scratch space of `scan_page`."""
    scores, ends, passes = np.zeros((3, PAGE_SIZE), np.uint8)
    return Scan(
        max_scores=np.zeros(BUCKET_COUNT, np.int64),
        scores=scores,
        ends=ends,
        passes=passes,
        packed_passes=passes.view("<u8"),
        slots=np.empty(PAGE_SIZE, np.int64),
        lookalikes=np.empty((max_lookalike_count, 3), np.int64),
    )


@jit_inline
def scan_page(index: LetterIndex, page: int, length: int, query: Query, scan: Scan, min_scores: np.ndarray) -> int:
    """Fill `scan.slots` with the words that reach the `min_scores` entry for their shared ends; return their count.

    The loops over a page have no branches, so that they compile to vector instructions. They take no array
    views, whose reference counts Numba would update for every page.
    """
    scores = scan.scores
    ends = scan.ends
    for slot in range(PAGE_SIZE):
        scores[slot] = 0
    for slot in range(PAGE_SIZE):
        ends[slot] = 0
    buckets = query.buckets
    while buckets:
        bucket = count_trailing_zeros(buckets)
        buckets &= buckets - 1
        max_score = np.uint8(min(scan.max_scores[bucket], 255))
        for slot in range(PAGE_SIZE):
            scores[slot] += min(index.letter_scores[bucket, page, slot], max_score)
    for row in range(query.lookalike_count):
        position = scan.lookalikes[row, LOOKALIKE_POSITION]
        if position < length:
            bucket_byte = np.uint8(scan.lookalikes[row, LOOKALIKE_BUCKET])
            score = np.uint8(scan.lookalikes[row, LOOKALIKE_SCORE])
            limit = np.uint8(255 - score)
            for slot in range(PAGE_SIZE):  # a saturating add
                is_lookalike = index.buckets[position, page, slot] == bucket_byte
                scores[slot] = min(scores[slot], limit) + (score if is_lookalike else np.uint8(0))

    min_no_end = min_scores[0]
    min_first = min_scores[FIRST_END]
    min_last = min_scores[LAST_END]
    min_both_ends = min_scores[FIRST_END | LAST_END]
    _flag_ends(index.buckets, 0, page, query.first_buckets, ends, np.uint8(FIRST_END))
    _flag_ends(index.buckets, LAST_POSITION, page, query.last_buckets, ends, np.uint8(LAST_END))
    for slot in range(PAGE_SIZE):
        has_first = np.uint8(ends[slot] & FIRST_END) != 0
        has_last = np.uint8(ends[slot] & LAST_END) != 0
        with_last = min_both_ends if has_first else min_last
        without_last = min_first if has_first else min_no_end
        scan.passes[slot] = scores[slot] >= (with_last if has_last else without_last)
    return _collect_passing_slots(scan, index.starts[page + 1] - index.starts[page])


@jit_inline
def _collect_passing_slots(scan: Scan, word_count: int) -> int:
    """Fill `scan.slots` with the slots below `word_count` that are set in `scan.passes`; return their count."""
    count = 0
    for chunk in range(PAGE_SIZE // 64):
        bits = np.uint64(0)
        for byte in range(8):  # the product gathers the low bits of eight bytes into the top byte
            gathered = scan.packed_passes[8 * chunk + byte] * np.uint64(0x0102040810204080) >> np.uint64(56)
            bits |= gathered << np.uint64(8 * byte)
        while bits:
            slot = 64 * chunk + int(np.int64(count_trailing_zeros(bits)))
            scan.slots[np.uint64(count)] = slot
            count += slot < word_count
            bits &= bits - np.uint64(1)
    return count


@jit_inline
def _flag_ends(
    word_buckets: np.ndarray, position: int, page: int, buckets: int, ends: np.ndarray, flag: np.uint8
) -> None:
    """Set `flag` in `ends` for each word of `page` whose letter at `position` is in one of `buckets`."""
    while buckets:
        bucket = np.uint8(count_trailing_zeros(buckets))
        buckets &= buckets - 1
        for slot in range(PAGE_SIZE):
            ends[slot] |= flag if word_buckets[position, page, slot] == bucket else np.uint8(0)

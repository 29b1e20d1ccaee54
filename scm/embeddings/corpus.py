"""Read a corpus in one pass into the count tables and spools for a grid of models."""

import hashlib
import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from scm.embeddings import limits
from scm.embeddings.alphabet import Alphabet, remove_spaces
from scm.embeddings.counting import CooccurrenceCounter
from scm.embeddings.spec import Model
from scm.embeddings.spool import Spool
from scm.errors import InputError, format_list
from scm.parallel import create_progress_bar

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Corpus:
    """A corpus with or without word boundaries. Arrays have one row per character of `alphabet`."""

    alphabet: list[str]  # sorted by code point, so that counts do not depend on document order
    document_count: int
    occurrences: np.ndarray
    has_context: np.ndarray
    pairs: np.ndarray  # indexed by [later character, distance - 1, earlier character]
    spool: Spool | None  # None unless a model uses method sgd
    digest: str

    def get_count_table(self, radius: int) -> np.ndarray:
        """Return n[focus, offset, context] for the offsets -radius, ..., -1, 1, ..., radius."""
        preceding = self.pairs[:, :radius]
        following = preceding.transpose(2, 1, 0)
        return np.concatenate([preceding[:, ::-1], following], axis=1)


def read_corpus(blocks: Iterable[str], models: Sequence[Model], source: object) -> dict[bool, Corpus]:
    """Return a corpus for each value of `word_boundaries` in `models`. `source` names it in messages."""
    alphabet = Alphabet()
    digest = hashlib.sha256()
    counters: dict[bool, CooccurrenceCounter] = {}
    spools: dict[bool, Spool] = {}
    for word_boundaries in sorted({model.word_boundaries for model in models}):
        matching_models = [model for model in models if model.word_boundaries == word_boundaries]
        radii = [model.radius for model in matching_models if model.method == "counts"]
        counters[word_boundaries] = CooccurrenceCounter(max(radii, default=0))
        if any(model.method == "sgd" for model in matching_models):
            spools[word_boundaries] = Spool()

    with create_progress_bar("Reading", None) as progress_bar:
        progress_bar.unit = " characters"
        progress_bar.unit_scale = True
        for block in blocks:
            spaced_codes = alphabet.encode(block)
            alphabet_size = len(alphabet.characters)
            _check_alphabet_size(source, alphabet_size, max(counter.radius for counter in counters.values()))
            digest.update(spaced_codes.data)
            for word_boundaries, counter in counters.items():
                codes = spaced_codes if word_boundaries else remove_spaces(spaced_codes)
                counter.add_block(codes, alphabet_size)
                if word_boundaries in spools:
                    spools[word_boundaries].append(codes)
            progress_bar.update(len(block))

    if alphabet.ignored_characters:
        names = format_list(f"U+{ord(character):04X}" for character in sorted(alphabet.ignored_characters))
        log.warning("%s: control characters are ignored: %s.", source, names)
    digest.update("".join(alphabet.characters).encode())
    return {
        word_boundaries: _build_corpus(alphabet, counter, spools.get(word_boundaries), digest.hexdigest(), source)
        for word_boundaries, counter in counters.items()
    }


def _build_corpus(
    alphabet: Alphabet, counter: CooccurrenceCounter, spool: Spool | None, digest: str, source: object
) -> Corpus:
    """Return the counts in `counter` for the characters that occur, renumbered in code point order."""
    if not counter.document_count:
        raise InputError(f"{source} contains no text.")
    order = sorted(np.flatnonzero(counter.occurrences).tolist(), key=alphabet.characters.__getitem__)
    has_context = (counter.occurrences > counter.singleton_counts)[order]
    if has_context.sum() < 2:
        raise InputError(f"{source} has too little text: no document contains two different characters.")
    if spool:
        spool.renumber(order)
    characters = [alphabet.characters[code] for code in order]
    return Corpus(
        alphabet=characters,
        document_count=counter.document_count,
        occurrences=counter.occurrences[order],
        has_context=has_context,
        pairs=counter.pairs[order][:, :, order],
        spool=spool,
        digest=digest,
    )


def _check_alphabet_size(source: object, alphabet_size: int, radius: int) -> None:
    if alphabet_size > limits.MAX_ALPHABET_SIZE:
        raise InputError(f"{source} has more than the limit of {limits.MAX_ALPHABET_SIZE:,} different characters.")
    if alphabet_size**2 * radius > limits.MAX_COUNT_CELLS:
        max_size = int((limits.MAX_COUNT_CELLS / radius) ** 0.5)
        raise InputError(
            f"{source} has more than {max_size:,} different characters, too many for the count table at radius "
            f"{radius}. Use a smaller radius, or a neural model with method sgd, which needs no table."
        )

"""Interpret the `corpus` argument of `train_embeddings`: a path, a string of text, or a sequence of either."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from scm.embeddings.corpus_files import BLOCK_SIZE, list_corpus_files, read_text_blocks
from scm.errors import InputError
from scm.io.text import normalize_text

_MAX_NAME_LENGTH = 255  # of a file name on every common file system
_MAX_SUFFIX_LENGTH = 8  # limits the search in a long text
_FILE_SUFFIX = re.compile(r"\.(txt|text|csv|tsv|gz|bz2|xz|zip|tar|tgz)\Z", re.IGNORECASE)
_SURROGATE = re.compile("[\ud800-\udfff]")


class CorpusStream(NamedTuple):
    """A corpus as blocks of text, which can be read once."""

    name: str  # for messages
    files: list[Path]
    blocks: Iterator[str]  # in which `\n` ends each document


def open_corpus(corpus: object, documents: str | None, encoding: str | None) -> CorpusStream:
    """Return the text of `corpus`. By default, each line of a string and each item of a sequence is a document."""
    if isinstance(corpus, str) and not _is_path(corpus):
        if "\n" in corpus or len(corpus) > _MAX_NAME_LENGTH:
            return _open_texts([corpus], documents or "lines", encoding)
        if not os.path.isdir(corpus):  # noqa: PTH112
            raise InputError(
                f"corpus {corpus!r}: no such file or directory. To train on this string as text, pass it in a list."
            )
    if isinstance(corpus, str | os.PathLike):
        path = Path(corpus)
        files = list_corpus_files(path)
        return CorpusStream(str(path), files, read_text_blocks(path, files, documents, encoding))
    if isinstance(corpus, bytes) or not isinstance(corpus, Sequence | Iterator | pd.Series | np.ndarray):
        raise InputError(f"corpus must be a path, a string or a list of either, not {type(corpus).__name__}.")
    return _open_items(list(corpus), documents, encoding)


def _open_items(items: list[Any], documents: str | None, encoding: str | None) -> CorpusStream:
    """Validate a user's list, and open it as paths if the first item names a file or any is a Path, else as texts."""
    for index, item in enumerate(items):
        if not isinstance(item, str | os.PathLike):
            raise InputError(f"corpus[{index}] must be a string or a path, not {type(item).__name__}.")
    are_paths = bool(items) and (_is_path(items[0]) or any(isinstance(item, os.PathLike) for item in items))
    if not are_paths:
        return _open_texts(items, documents or "files", encoding)
    documents = documents or ("files" if len(items) > 1 else None)
    streams = [open_corpus(Path(item), documents, encoding) for item in items]
    files = [path for stream in streams for path in stream.files]
    return CorpusStream("corpus", files, (block for stream in streams for block in stream.blocks))


def _is_path(value: str | os.PathLike[str]) -> bool:
    """Return whether `value` names a file, or is probably a mistyped file name."""
    # Unlike Path.is_file, os.path.isfile returns False for a string that is too long to be a path.
    if not isinstance(value, str) or os.path.isfile(value):  # noqa: PTH113
        return True
    return "\n" not in value and bool(_FILE_SUFFIX.search(value[-_MAX_SUFFIX_LENGTH:]))


def _open_texts(texts: list[str], documents: str, encoding: str | None) -> CorpusStream:
    if encoding:
        raise InputError(f"encoding {encoding} has no effect on a corpus that is passed as text.")
    line_end = "\n" if documents == "lines" else " "
    text = "".join(normalize_text(item).replace("\n", line_end) + "\n" for item in texts)
    if surrogate := _SURROGATE.search(text):
        raise InputError(f"corpus contains U+{ord(surrogate[0]):04X}, an unpaired surrogate. Decode the text again.")
    blocks = (text[start : start + BLOCK_SIZE] for start in range(0, len(text), BLOCK_SIZE))
    return CorpusStream("corpus", [], blocks)

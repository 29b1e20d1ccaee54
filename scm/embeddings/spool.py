"""An encoded corpus in a temporary file, from which `sgd` reads documents in random order."""

import mmap
import os
import tempfile
import weakref
from array import array
from collections.abc import Sequence
from contextlib import suppress
from typing import IO, NamedTuple

import numpy as np

from scm.embeddings.alphabet import CODE_DTYPE, END_OF_DOCUMENT
from scm.errors import InputError

_CHUNK_BYTES = 1 << 20


class DocumentSpans(NamedTuple):
    """The location of each document in a spool, in codes."""

    starts: np.ndarray
    lengths: np.ndarray  # without END_OF_DOCUMENT


class Spool:
    """A temporary file of character codes, and the offset at which each document starts."""

    def __init__(self, codes: np.ndarray | None = None) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, _close_file, self._file)
        self._length = 0
        self._starts = array("q", [0])
        if codes is not None:
            self.append(codes)

    def append(self, codes: np.ndarray) -> None:
        """Write `codes` at the end of the file, and record where the documents in them end."""
        self._write(codes)
        self._starts.extend((self._length + np.flatnonzero(codes == END_OF_DOCUMENT) + 1).tolist())
        self._length += len(codes)

    def renumber(self, order: Sequence[int]) -> None:
        """Replace each code with its index in `order`."""
        new_codes = np.full(END_OF_DOCUMENT + 1, END_OF_DOCUMENT, CODE_DTYPE)
        new_codes[order] = range(len(order))
        self._file.seek(0)
        while chunk := self._file.read(_CHUNK_BYTES):
            self._file.seek(-len(chunk), os.SEEK_CUR)
            self._write(new_codes[np.frombuffer(chunk, CODE_DTYPE)])

    def get_document_spans(self) -> DocumentSpans:
        """Return each document's start offset and length, in codes."""
        starts = np.frombuffer(self._starts, np.int64)
        return DocumentSpans(starts=starts[:-1], lengths=np.diff(starts) - 1)

    def map_codes(self) -> np.ndarray:
        """Return a memory-mapped view of the file. Pages use memory only when read, and while the view exists."""
        return np.frombuffer(mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ), CODE_DTYPE)

    def _write(self, codes: np.ndarray) -> None:
        try:
            self._file.write(codes.data)
            self._file.flush()
        except OSError as error:
            raise InputError(
                f"Cannot write the temporary copy of the corpus in {tempfile.gettempdir()}: {error.strerror}."
            ) from None

    def __reduce__(self) -> tuple[type["Spool"], tuple[np.ndarray]]:
        return Spool, (self.map_codes(),)  # remote workers cannot open a local temporary file


def _close_file(file: IO[bytes]) -> None:
    with suppress(OSError):  # on a full disk, close() retries the failed write
        file.close()

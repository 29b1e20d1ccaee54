"""Stream the text of a file, compressed file, archive or directory in constant memory."""

import bz2
import gzip
import io
import logging
import lzma
import os
import re
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePath
from typing import IO, NamedTuple, cast

from scm.errors import InputError, format_list
from scm.io.text import ENCODINGS, detect_encoding, normalize_text, require_file

log = logging.getLogger(__name__)

BLOCK_SIZE = 1 << 18  # characters; fits in the CPU cache

_SAMPLE_BYTES = 1 << 20  # used to detect a file's encoding
# Unlike a word list, running text is long enough to tell legacy encodings apart.
_CORPUS_ENCODINGS = (*ENCODINGS, "mac-roman", "cp1251", "cp1253", "cp1255", "cp1256")
_DECOMPRESSORS: dict[bytes, Callable[..., io.BufferedIOBase]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ\0": lzma.open,
}
_TAR_SUFFIX = re.compile(r"\.(tar(\.\w+)?|tgz|tbz2?|txz)$", re.IGNORECASE)
_SYSTEM_FILE = re.compile(r"\.(?!\.?$).*|__MACOSX|Thumbs\.db|desktop\.ini", re.IGNORECASE)
_CONTROL_CHARACTER = re.compile(r"[\x01-\x08\x0e-\x1f]")
_MAX_CONTROL_COUNT = 50  # in a block's first 1,000 characters; random bytes have twice as many
_MAX_COMBINING_MARKS = 30  # on one letter, as in Unicode's stream-safe format
_READ_ERRORS = (OSError, EOFError, RuntimeError, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile, zlib.error)


class _Source(NamedTuple):
    """One text of a corpus: a file, or a member of an archive."""

    name: str
    open_stream: Callable[[], IO[bytes]]


def list_corpus_files(corpus: Path) -> list[Path]:
    """Return the files to read, in the same order on every platform."""
    if not corpus.is_dir():
        require_file(corpus)
        return [corpus]
    names = []
    for directory, subdirectories, files in os.walk(corpus, onerror=_raise_read_error):
        # Linked directories are listed as files, so that opening them raises InputError and none is skipped.
        symlinks = [name for name in subdirectories if Path(directory, name).is_symlink()]
        names += [Path(directory, name).relative_to(corpus).as_posix() for name in files + symlinks]
    return [corpus / name for name in _exclude_hidden(sorted(names, key=normalize_text), corpus)]


def read_text_blocks(
    corpus: Path, files: list[Path], documents: str | None = None, encoding: str | None = None
) -> Iterator[str]:
    """Yield blocks of text in which a line feed ends each document.

    `documents` is `lines` or `files`. The default is `files` for a directory or an archive of several files.
    """
    with _translate_read_errors(corpus), _open_sources(corpus, files) as sources:
        file_is_document = documents == "files" if documents else corpus.is_dir() or len(sources) > 1
        for name, open_stream in sources:
            with _translate_read_errors(name), open_stream() as stream:
                blocks = _decode_blocks(_decompress_stream(stream), name, encoding)
                for block in _normalize_blocks(blocks):
                    yield block.replace("\n", " ") if file_is_document else block
            yield "\n"


def _raise_read_error(error: OSError) -> None:
    raise InputError(f"{error.filename} cannot be read: {error.strerror}.")


def _exclude_hidden(names: list[str], corpus: Path) -> list[str]:
    hidden_names = {name for name in names if any(map(_SYSTEM_FILE.fullmatch, PurePath(name).parts))}
    if hidden_names:
        log.warning(
            "%s: hidden and system files are not read: %s.", corpus, format_list(sorted(hidden_names), max_count=3)
        )
    return [name for name in names if name not in hidden_names]


@contextmanager
def _open_sources(corpus: Path, files: list[Path]) -> Iterator[list[_Source]]:
    """Yield each text's name and opener. Archives are detected by suffix, because .docx is also a zip file."""
    if corpus.is_file() and corpus.suffix.lower() == ".zip":
        with zipfile.ZipFile(corpus) as archive:
            names = sorted(
                (member.filename for member in archive.infolist() if not member.is_dir()), key=normalize_text
            )
            yield [_Source(f"{corpus}/{name}", partial(archive.open, name)) for name in _exclude_hidden(names, corpus)]
    elif corpus.is_file() and _TAR_SUFFIX.search(corpus.name):
        with tarfile.open(corpus) as tar:  # archive order: seeking backwards would decompress again
            members = {member.name: member for member in tar if not member.isdir()}
            names = _exclude_hidden(list(members), corpus)
            if links := [name for name in names if not members[name].isfile()]:
                raise InputError(f"{corpus} contains links or devices ({format_list(links)}). Extract it first.")
            extract_file = cast(Callable[[tarfile.TarInfo], IO[bytes]], tar.extractfile)  # None only for non-files
            yield [_Source(f"{corpus}/{name}", partial(extract_file, members[name])) for name in names]
    else:
        yield [_Source(str(path), partial(io.FileIO, path)) for path in files]


@contextmanager
def _translate_read_errors(name: object) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise InputError(
            f"{name} is not {getattr(error, 'encoding', 'Unicode')} text throughout. "
            "Specify its encoding, as in --encoding cp1252, or save all of it as UTF-8."
        ) from None
    except _READ_ERRORS as error:
        reason = str(getattr(error, "strerror", None) or error).partition("\n")[0].rstrip(":")
        raise InputError(f"{name} cannot be read: {reason}.") from None


def _decompress_stream(stream: IO[bytes]) -> io.BufferedReader:
    """Return a buffered reader of `stream`, which decompresses it if it starts with a known signature."""
    buffered: io.BufferedReader = io.BufferedReader(cast(io.RawIOBase, stream), 2 * _SAMPLE_BYTES)
    for signature, decompress in _DECOMPRESSORS.items():
        if re.match(signature, buffered.peek()):
            return io.BufferedReader(cast(io.RawIOBase, decompress(buffered)), 2 * _SAMPLE_BYTES)
    return buffered


def _decode_blocks(stream: io.BufferedReader, name: str, encoding: str | None) -> Iterator[str]:
    # The buffer is longer than the sample, which tells the detector that the sample may end inside a character.
    encoding = encoding or detect_encoding(stream.peek(), name, _CORPUS_ENCODINGS, _SAMPLE_BYTES)
    # Text after an ASCII sample may have other letters.
    with io.TextIOWrapper(stream, "utf-8" if encoding == "ascii" else encoding) as file:
        while block := file.read(BLOCK_SIZE):
            if "\0" in block or len(_CONTROL_CHARACTER.findall(block, 0, 1000)) > _MAX_CONTROL_COUNT:
                raise InputError(f"{name} is not a text file that can be read. Save it as UTF-8 text.")
            yield block


def _normalize_blocks(blocks: Iterable[str]) -> Iterator[str]:
    pending = ""  # the last base character, since the next block may start with its combining marks
    for block in blocks:
        text = normalize_text(pending + block)
        split_index = _find_last_base_character(text)
        pending = text[split_index:]
        yield text[:split_index]
    yield pending


def _find_last_base_character(text: str) -> int:
    """Return the index of the last character that is not a combining mark, or `len(text)` if none is near the end."""
    first_index = max(len(text) - _MAX_COMBINING_MARKS - 1, 0)
    for index in reversed(range(first_index, len(text))):
        if not unicodedata.combining(text[index]):
            return index
    return len(text)

"""Read a user's file and decode it."""

import hashlib
import logging
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from scm import limits
from scm.errors import InputError, format_suggestion

log = logging.getLogger(__name__)

# Windows-1252 is the only legacy encoding: a short word list has too few accents to tell it from another.
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_INVISIBLE = r"[\p{Format}\p{Default_Ignorable_Code_Point}\N{BRAILLE PATTERN BLANK}]"


def require_file(path: Path) -> None:
    """Raise InputError unless `path` is a file, suggesting a similar name from its directory."""
    if path.is_dir():
        raise InputError(f"{path} is a directory, where a file is needed.")
    if not path.exists():
        sibling_names = sorted(other.name for other in path.parent.glob("*")) if path.parent.is_dir() else []
        hint = format_suggestion(path.name, sibling_names)
        has_close_match = hint.endswith("?")
        raise InputError(f"{path}: no such file. {hint}" if has_close_match else f"{path}: no such file.")


def read_bytes(path: Path, limit: int) -> bytes:
    """Return the content of `path`. Raise InputError if it is unreadable or larger than `limit` bytes."""
    require_file(path)
    try:
        if path.stat().st_size > limit:
            raise InputError(f"{path} is larger than the limit of {limit // 10**6:,} MB.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


def decode_text(content: bytes, source: object) -> str:
    """Decode `content` to NFC-normalized text with LF line endings. `source` names the file in messages."""
    try:
        text = content.decode(detect_encoding(content, source))
    except UnicodeError:
        raise _create_encoding_error(source) from None
    if "\0" in text:
        raise _create_encoding_error(source)
    return normalize_text(text)


def detect_encoding(
    content: bytes, source: object, encodings: Sequence[str] = ENCODINGS, sample_size: int = limits.TABLE_BYTES
) -> str:
    """Return which of `encodings` the first `sample_size` bytes of `content` are in, with a note if not Unicode."""
    import chardet

    detection = chardet.detect(content, include_encodings=encodings, max_bytes=sample_size, compat_names=False)
    encoding = detection["encoding"]
    if encoding is None:
        raise _create_encoding_error(source)
    if not encoding.startswith(("ascii", "utf")):
        log.warning(
            "%s is not Unicode, and was read as %s. If its letters come out wrong, save it as UTF-8.",
            source,
            encoding.replace("cp", "windows-"),
        )
    return encoding


def _create_encoding_error(source: object) -> InputError:
    return InputError(
        f"{source} is not a text file in Unicode or Windows-1252, so its letters could be misread. "
        "Save it as UTF-8 (in Excel, as CSV UTF-8 or xlsx)."
    )


def normalize_text(text: str) -> str:
    """Return `text` in NFC, with LF line endings and without byte-order marks."""
    text = text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", text)


def remove_invisible(text: str) -> str:
    """Remove zero-width characters such as soft hyphens, joiners and direction marks, and normalize to NFC."""
    if text.isascii():
        return text
    import regex

    return unicodedata.normalize("NFC", regex.sub(_INVISIBLE, "", text))


def compute_sha256(path: Path) -> str:
    """Return the hexadecimal SHA-256 digest of the file `path`."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()

"""A checksummed disk cache. A missing or corrupt entry is a cache miss, and write errors are ignored."""

import hashlib
import os
import uuid
from contextlib import suppress
from pathlib import Path

import platformdirs

_DIGEST_BYTES = 32


def get_cache_directory() -> Path:
    """Return `SCM_CACHE_DIR`, or scm's directory in the user's cache directory."""
    return Path(os.environ.get("SCM_CACHE_DIR") or platformdirs.user_cache_dir("spatial-coding-model", False))


def read_entry(key: str, directory: Path | None = None) -> bytes | None:
    """Return the content stored under `key`, or None if the entry is missing or corrupt."""
    try:
        stored = ((directory or get_cache_directory()) / key).read_bytes()
    except OSError:
        return None
    digest, content = stored[:_DIGEST_BYTES], stored[_DIGEST_BYTES:]
    return content if hashlib.sha256(content).digest() == digest else None


def write_entry(key: str, content: bytes, directory: Path | None = None) -> None:
    """Store `content` under `key` atomically, unless the directory cannot be written."""
    path = (directory or get_cache_directory()) / key
    temporary_path = path.with_name(f"{key}.{uuid.uuid4().hex}")
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            temporary_path.write_bytes(hashlib.sha256(content).digest() + content)
            temporary_path.replace(path)
        finally:
            temporary_path.unlink(missing_ok=True)

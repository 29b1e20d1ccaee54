"""Percent-encoding of table cells that PsychoPy or OpenSesame would convert or evaluate.

Both read `nan` and `infinity` as numbers; PsychoPy reads `null` as missing and evaluates `[...]`; OpenSesame
evaluates `{...}`, `[...]` and `=...`. The exported experiments decode each cell with `urllib.parse.unquote`.
"""

import re
from urllib.parse import quote

import pandas as pd

_SPECIAL_CHARACTER = re.compile(r"[^\w #.+-]")
_CONVERTED_PREFIX = re.compile(r"[\d.+-]|#n|(nan?|null|none|inf|infinity|true|false)$", re.IGNORECASE)


def encode_cell(text: str) -> str:
    """Percent-encode the special characters of `text`, and its first character if it would be read as another type."""
    prefix = text[0] if _CONVERTED_PREFIX.match(text) else ""
    remainder = text.removeprefix(prefix)
    encoded_prefix = "".join(f"%{byte:02X}" for byte in prefix.encode())
    return encoded_prefix + _SPECIAL_CHARACTER.sub(lambda match: quote(match[0], safe=""), remainder)


def encode_text_columns(trials: pd.DataFrame) -> pd.DataFrame:
    """Apply `encode_cell` to each non-numeric column of `trials`."""
    return trials.assign(**{name: trials[name].map(encode_cell) for name in trials.select_dtypes(exclude="number")})

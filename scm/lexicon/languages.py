"""The built-in languages: their alphabets, spelling conventions and `wordfreq` tokens."""

import hashlib
import unicodedata
from importlib.metadata import version
from pathlib import Path

DATA_DIRECTORY = Path(__file__).parent / "data"

# By `wordfreq` code: the letters besides a to z.
ACCENTED_LETTERS = {
    "en": "",
    "nl": "àáçéèêëíîïñóôöúûü",
    "fr": "àâæçéèêëîïôöùûüÿ",
    "de": "äöüé",
    "es": "áéíñóúü",
    "it": "àèéìòù",
    "pt": "àáâãçéêíóôõú",
}
# `wordfreq` spells ß as ss, and French stimulus lists commonly spell œ as oe.
LIGATURES: dict[str | None, tuple[str, str]] = {"de": ("ß", "ss"), "fr": ("œ", "oe")}


def expand_ligatures(string: str, language: str | None) -> str:
    return string.replace(*LIGATURES[language]) if language in LIGATURES else string


def apply_ligatures(token: str, mask: int, language: str) -> str:
    """Write the i-th digraph of `token` as its ligature (ss as ß, oe as œ) if bit i of `mask` is set."""
    ligature, digraph = LIGATURES[language]
    first_part, *other_parts = token.split(digraph)
    return first_part + "".join(
        (ligature if mask >> index & 1 else digraph) + part for index, part in enumerate(other_parts)
    )


def strip_accents(string: str) -> str:
    if string.isascii():
        return string
    return "".join(
        character for character in unicodedata.normalize("NFD", string) if not "\u0300" <= character <= "\u036f"
    )


def read_token_frequencies(language: str) -> dict[str, float]:
    """Occurrences per million of each `wordfreq` token, by descending frequency and then alphabetically."""
    import wordfreq

    per_million: dict[str, float] = {}
    for centibels, tokens in enumerate(wordfreq.get_frequency_list(language, "large")):
        frequency = 10 ** (6 - centibels / 100)
        for token in sorted(tokens):
            spelling = expand_ligatures(token, language)
            per_million[spelling] = per_million.get(spelling, 0) + frequency
    return per_million


def compute_token_checksum(per_million: dict[str, float]) -> str:
    """Identifies the token order to which a shipped bit mask refers."""
    return hashlib.sha256("\n".join(per_million).encode()).hexdigest()


def compute_cache_key(prefix: str, *inputs: bytes) -> str:
    """A key that changes with `inputs`, this package's source and the version of `wordfreq`."""
    digest = hashlib.sha256(version("wordfreq").encode())
    for content in (*inputs, *(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))):
        digest.update(content)
    return f"{prefix}-{digest.hexdigest()[:24]}"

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
    """Write the ligature of `language` as its digraph (ß as ss, œ as oe)."""
    return string.replace(*LIGATURES[language]) if language in LIGATURES else string


def apply_ligatures(token: str, mask: int, language: str) -> str:
    """Write the i-th digraph of `token` as its ligature (ss as ß, oe as œ) if bit i of `mask` is set."""
    ligature, digraph = LIGATURES[language]
    first_part, *other_parts = token.split(digraph)
    spelling = first_part
    for index, part in enumerate(other_parts):
        is_ligature = (mask >> index) & 1
        spelling += (ligature if is_ligature else digraph) + part
    return spelling


def strip_accents(string: str) -> str:
    """Remove the combining diacritics (U+0300 to U+036F) from the decomposed `string`."""
    if string.isascii():
        return string
    return "".join(
        character for character in unicodedata.normalize("NFD", string) if not "\u0300" <= character <= "\u036f"
    )


def read_token_frequencies(language: str) -> dict[str, float]:
    """Return occurrences per million of each `wordfreq` token, by descending frequency and then alphabetically."""
    import wordfreq

    per_million: dict[str, float] = {}
    for centibels, tokens in enumerate(wordfreq.get_frequency_list(language, "large")):
        frequency = 10 ** (6 - centibels / 100)
        for token in sorted(tokens):
            spelling = expand_ligatures(token, language)
            per_million[spelling] = per_million.get(spelling, 0) + frequency
    return per_million


def compute_token_checksum(per_million: dict[str, float]) -> str:
    """Return a digest of the token order, to which a shipped bit mask refers."""
    return hashlib.sha256("\n".join(per_million).encode()).hexdigest()


def compute_cache_key(prefix: str, *inputs: bytes) -> str:
    """Return a key that changes with `inputs`, this package's source and the version of `wordfreq`."""
    digest = hashlib.sha256(version("wordfreq").encode())
    sources = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]
    for content in (*inputs, *sources):
        digest.update(content)
    return f"{prefix}-{digest.hexdigest()[:24]}"

"""Rebuilds scm/lexicon/data: `python tools/build_spelling_data.py [LANGUAGE]...`.

Needs `spylls`, libhunspell 1.7, and the Debian 12 packages that scm/lexicon/NOTICE lists.
"""

import json
import lzma
import re
import sys
from collections import Counter
from functools import cache
from pathlib import Path
from statistics import median

import numpy as np
from hunspell_dictionary import SpellChecker, expand_forms

from scm import limits
from scm.lexicon.builtin import DAVIS_VOCABULARY
from scm.lexicon.hash_set import HashSet
from scm.lexicon.languages import (
    ACCENTED_LETTERS,
    DATA_DIRECTORY,
    LIGATURES,
    apply_ligatures,
    compute_token_checksum,
    expand_ligatures,
    read_token_frequencies,
    strip_accents,
)
from scm.lexicon.screening import MAX_FORM_LENGTHS, to_marginal_key

SCOWL_DIRECTORY = Path("/usr/share/dict/scowl")
SCOWL_CATEGORIES = {
    "shared": "english",
    "british": "british|british_z|british_variant_1",
    "american": "american|variant_1",
}
SCOWL_MAX_SIZE = 70
SCOWL_MAX_SIZE_WITHOUT_FREQUENCY = 60  # a rarer word must also occur in `wordfreq`
SCOWL_MAX_NAME_SIZE = 50

DICTIONARIES = {
    "nl": ["nl"],
    "fr": ["fr"],
    "de": ["de_DE"],
    "es": ["es_ES"],
    "it": ["it_IT"],
    "pt": ["pt_PT", "pt_BR"],
}
LOWER_CASE, CAPITALIZED = 1, 2
# Accepted by the dictionaries, but not words: elisions, Roman numerals, abbreviations and unit symbols.
FRAGMENT_PATTERN = re.compile(".*qu|(?!vi$)[ivx]{2,}|etc|av|y[dglms]")
# Compounds with ß that the dictionary also accepts with ss, by a wrong split (Bahnhofs-trasse, Geld-busse).
SHARP_S_COMPOUND_PATTERN = re.compile(".*(strasse|einbusse|geldbusse)n?")
# German frequency over the median of the other languages, for a token that their dictionaries list as a name, or omit.
MAX_LISTED_NAME_RATIO = 200
MAX_UNLISTED_NAME_RATIO = 5
MIN_NOUN_COMPOUND_COUNT = 2
# Frequent common nouns that those criteria misclassify (model-labelled).
GERMAN_NOUNS = {"april", "bundestag", "christ", "geisel", "jungfrau", "maurer", "silvester", "zorn"}


def read_scowl(categories: str = r"\w+", kinds: str = r"[\w-]+", max_size: int = 95) -> set[str]:
    """Return the entries of the SCOWL files whose category and kind match these regular expressions."""
    paths = (path for path in SCOWL_DIRECTORY.iterdir() if re.fullmatch(f"({categories})-({kinds})", path.stem))
    return {word for path in paths if int(path.suffix[1:]) <= max_size for word in path.read_text("utf-8").split()}


def has_vowel(word: str) -> bool:
    return bool(re.search("[aeiouy]", strip_accents(word)))


def save_hashes(language: str, strings: set[str]) -> None:
    np.save(DATA_DIRECTORY / f"{language}-hashes.npy", HashSet.from_strings(strings).deltas)


def build_english_words() -> None:
    path = DATA_DIRECTORY / "en-words.json.xz"
    tokens = read_token_frequencies("en")
    sections = {}
    for section, categories in SCOWL_CATEGORIES.items():
        words = set(map(strip_accents, read_scowl(categories, "words", SCOWL_MAX_SIZE))) & tokens.keys()
        words |= set(map(strip_accents, read_scowl(categories, "words", SCOWL_MAX_SIZE_WITHOUT_FREQUENCY)))
        # SCOWL's words include each letter, its plural, and unit symbols.
        sections[section] = {word for word in words if re.fullmatch("[ai]|[a-z]{2,}", word)}
        sections[section] -= {word for word in words if len(word) == 2 and not has_vowel(word)} | {"es"}
    all_words = set().union(*sections.values()) | {"i"}
    sections["shared"].add("i")
    categories = "|".join(SCOWL_CATEGORIES.values())
    entries = read_scowl(categories, "words|upper|proper-names|contractions", SCOWL_MAX_NAME_SIZE)
    names = {strip_accents(entry.lower()) for entry in entries if entry[1:] == entry[1:].lower() or "'" in entry}
    names = {name for name in names - all_words if re.fullmatch("[a-z']{3,}", name) and has_vowel(name)}
    sections["names"] = names & tokens.keys()
    sections["accented"] = {word for word in read_scowl(categories, "words", SCOWL_MAX_SIZE) if not word.isascii()}
    # Frozen, because the stored reproduction depends on it.
    sections[DAVIS_VOCABULARY] = json.loads(lzma.decompress(path.read_bytes()))[DAVIS_VOCABULARY]
    path.write_bytes(lzma.compress(json.dumps({key: sorted(words) for key, words in sections.items()}).encode()))


def build_english_hashes() -> None:
    def normalize_entries(entries: set[str]) -> set[str]:
        spellings = {entry.lower().replace("'", "") for entry in entries if not entry.endswith("'s")}
        return spellings | set(map(strip_accents, spellings))

    words = read_scowl(kinds="words|contractions") | read_scowl(kinds="upper|proper-names", max_size=SCOWL_MAX_SIZE)
    listed = normalize_entries(words)
    save_hashes("en", listed | {to_marginal_key(entry, "en") for entry in normalize_entries(read_scowl()) - listed})


@cache
def classify_tokens(language: str) -> dict[str, int]:
    """Map each well-formed token that the spell checker accepts to LOWER_CASE or CAPITALIZED."""
    checkers = [SpellChecker(name) for name in DICTIONARIES[language]]
    ligature, digraph = LIGATURES.get(language, ("#", "#"))
    case_classes = {}
    for token in filter(compile_token_pattern(language).fullmatch, read_token_frequencies(language)):
        spellings = {token, token.replace(digraph, ligature), token.replace(digraph, ligature, 1)}
        spellings.add(ligature.join(token.rsplit(digraph, 1)))
        for case_class, set_case in ((LOWER_CASE, str.lower), (CAPITALIZED, str.capitalize)):
            if any(checker.is_correct(set_case(spelling)) for checker in checkers for spelling in spellings):
                case_classes[token] = case_class
                break
    return case_classes


def compile_token_pattern(language: str) -> re.Pattern:
    letters = f"[a-z{ACCENTED_LETTERS[language]}]{{1,{limits.STRING_LETTERS}}}"
    return re.compile(f"{letters}('{letters})?")


def find_german_names(capitalized: set[str]) -> set[str]:
    """Return the proper names in `capitalized`, distinguished from nouns by case and frequency in other languages."""
    languages = [code for code in ACCENTED_LETTERS if code != "de"]
    case_classes = [classify_tokens(code) for code in languages if code != "en"]
    english = dict.fromkeys(map(str.lower, read_scowl(kinds="upper|proper-names", max_size=70)), CAPITALIZED)
    case_classes.append(english | dict.fromkeys(read_scowl(kinds="words", max_size=SCOWL_MAX_NAME_SIZE), LOWER_CASE))
    german, frequencies = read_token_frequencies("de"), [read_token_frequencies(code) for code in languages]
    # A common noun is the last element of several compounds (Stein, Blume); a name is not.
    compound_counts = Counter(
        token[start:]
        for token in capitalized
        for start in range(4, len(token))
        if token[:start] in classify_tokens("de")
    )
    names = set()
    for token in capitalized:
        foreign_classes = [classes.get(token) for classes in case_classes]
        foreign_frequency = median(per_million.get(token, 0) for per_million in frequencies)
        if foreign_classes.count(CAPITALIZED) > foreign_classes.count(LOWER_CASE):
            max_ratio = MAX_LISTED_NAME_RATIO
        else:
            max_ratio = 0 if LOWER_CASE in foreign_classes else MAX_UNLISTED_NAME_RATIO
        if german[token] < max_ratio * foreign_frequency and compound_counts[token] < MIN_NOUN_COMPOUND_COUNT:
            names.add(token)
    return names - GERMAN_NOUNS


def find_ligature_masks(language: str) -> np.ndarray:
    """Return, for each token, the `apply_ligatures` mask of its spelling. A token that is valid as it is gets 0."""
    checker = SpellChecker(DICTIONARIES[language][0])
    _, digraph = LIGATURES[language]

    def find_mask(token: str) -> int:
        if digraph not in token:
            return 0
        first_mask = 1 if SHARP_S_COMPOUND_PATTERN.fullmatch(token) else 0
        masks = range(first_mask, 2 ** min(token.count(digraph), 8))
        # Lower case first, so that weiß takes precedence over the name Weiss.
        for set_case in (str.lower, str.capitalize):
            for mask in masks:
                if checker.is_correct(set_case(apply_ligatures(token, mask, language))):
                    return mask
        return 0

    return np.array(list(map(find_mask, read_token_frequencies(language))), np.uint8)


def build_masks(language: str) -> None:
    tokens, case_classes = read_token_frequencies(language), classify_tokens(language)
    accepted = {token for token in case_classes if has_vowel(token) and not FRAGMENT_PATTERN.fullmatch(token)}
    names = {token for token in accepted if case_classes[token] == CAPITALIZED}
    if language == "de":
        names = find_german_names(names)
    words = {token for token in accepted - names if "'" not in token}
    names = {token for token in accepted - words if len(token) > 2}
    np.savez_compressed(
        DATA_DIRECTORY / f"{language}-masks.npz",
        words=np.packbits([token in words for token in tokens]),
        names=np.packbits([token in names for token in tokens]),
        checksum=compute_token_checksum(tokens),
        **({"ligatures": find_ligature_masks(language)} if language in LIGATURES else {}),
    )


def build_hashes(language: str) -> None:
    forms = {form.lower() for name in DICTIONARIES[language] for form in expand_forms(name)}
    max_length = MAX_FORM_LENGTHS.get(language, limits.STRING_LETTERS)
    save_hashes(
        language,
        {
            expand_ligatures(form, language) if len(form) <= max_length else to_marginal_key(form, language)
            for form in forms
        },
    )


if __name__ == "__main__":
    for code in sys.argv[1:] or ACCENTED_LETTERS:
        if code == "en":
            build_english_words()
            build_english_hashes()
        else:
            build_masks(code)
            build_hashes(code)

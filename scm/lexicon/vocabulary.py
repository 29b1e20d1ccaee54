"""The `vocabulary` setting: the source of the lexicon and the filters on it."""

import logging
import re
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any

from pydantic import Field, field_validator, model_validator

from scm import limits
from scm.errors import InputError, format_list, format_suggestion
from scm.io.specs import OneOrMore, resolve_spec_path
from scm.lexicon.builtin import DAVIS_LENGTHS, DAVIS_VOCABULARY, VOCABULARIES, load_builtin_lexicon
from scm.lexicon.frequency_file import FileOptions, SettingFormatter, load_frequency_file
from scm.lexicon.words import Lexicon, is_letters
from scm.remedies import format_setting, use_syntax

log = logging.getLogger(__name__)

Length = Annotated[int, Field(ge=1, le=limits.STRING_LETTERS)]

# A file's keys may follow its name, as in `words.txt,frequency=Count`, since an option takes one string.
_INLINE_KEY = re.compile(rf",\s*({'|'.join(FileOptions.model_fields)})=")


class VocabularySpec(FileOptions):
    """The `vocabulary` setting: a built-in name or a file, a range of lengths, and words to add or remove."""

    source: str = "english"
    min_length: Length = 2
    max_length: Length | None = None
    add: dict[str, Annotated[float, Field(gt=0, le=1e6)] | None] = Field(default_factory=dict)
    remove: OneOrMore[str] = Field(default_factory=list)

    @model_validator(mode="before")
    @classmethod
    def _parse_source(cls, value: object) -> object:
        """Expand the short form, `SOURCE` or `SOURCE,key=value`, to a mapping."""
        if not isinstance(value, str | Path):
            return value
        source, *parts = _INLINE_KEY.split(str(value))
        return {"source": source, **dict(zip(parts[::2], parts[1::2], strict=True))}

    @field_validator("add", mode="before")
    @classmethod
    def _parse_added_words(cls, value: object) -> object:
        """Expand one word or a list of words to a mapping of words to unspecified frequencies."""
        words = [value] if isinstance(value, str) else value
        return dict.fromkeys(map(str, words)) if isinstance(words, list | tuple) else value

    def resolve_path(self, base_directory: Path) -> Path | None:
        """Return the user's file, or None for a built-in vocabulary."""
        return None if self.source.lower() in VOCABULARIES else resolve_spec_path(base_directory, self.source)

    def to_record(self) -> dict[str, Any]:
        """Return the setting for a run record, with a file's name in place of its path."""
        return self.model_dump() | {"source": PureWindowsPath(self.source).name}


def load_lexicon(
    vocabulary: VocabularySpec | str | Path | dict[str, Any] = "english",
    base_directory: Path | None = None,
    key: str = "vocabulary",
) -> Lexicon:
    """Load the lexicon for a built-in name, a file's path, or the full setting.

    `base_directory` is that of the YAML file that holds the setting, if any. `key` is the setting's name.
    """
    spec = VocabularySpec.parse(vocabulary, key)
    path = spec.resolve_path(base_directory or Path())
    if path is None:
        return _load_builtin(spec.model_dump_json())
    format_key = partial(_format_yaml_key, spec, key) if base_directory else partial(_format_inline_key, spec, key)
    return _apply_spec(_load_file(spec, path, format_key), spec, path)


def _format_yaml_key(spec: VocabularySpec, setting: str, key: str, value: str) -> str:
    with use_syntax("yaml"):
        return format_setting(setting, {"source": spec.source, **_get_file_keys(spec), key: value})


def _format_inline_key(spec: VocabularySpec, setting: str, key: str, value: str) -> str:
    assignments = [f"{name}={text}" for name, text in (_get_file_keys(spec) | {key: value}).items()]
    return format_setting(setting, ",".join([spec.source, *assignments]))


def _get_file_keys(spec: VocabularySpec) -> dict[str, Any]:
    return spec.model_dump(include=set(FileOptions.model_fields), exclude_none=True)


@lru_cache(maxsize=8)
def _load_builtin(spec_json: str, include_names: bool = False) -> Lexicon:
    """Load a built-in vocabulary. Cached, so that equal settings share one lexicon and its indexes."""
    spec = VocabularySpec.model_validate_json(spec_json)
    for key in FileOptions.model_fields:
        if getattr(spec, key):
            raise InputError(f"vocabulary.{key} describes a file, but {spec.source} is built in.")
    lexicon = load_builtin_lexicon(spec.source.lower(), include_names)
    if not include_names and lexicon.name != DAVIS_VOCABULARY:
        lexicon = replace(lexicon, load_with_names=partial(_load_builtin, spec_json, True))
    return _apply_spec(lexicon, spec)


def _load_file(spec: VocabularySpec, path: Path, format_key: SettingFormatter) -> Lexicon:
    if not path.suffix and not path.exists():
        suggestion = format_suggestion(spec.source, VOCABULARIES)
        raise InputError(f"vocabulary: '{spec.source}' is neither built in nor a file. {suggestion}")
    return load_frequency_file(path, spec, format_key)


def _apply_spec(lexicon: Lexicon, spec: VocabularySpec, path: Path | None = None) -> Lexicon:
    """Apply the length limits and edits of `spec`. `path` is the user's file, for which exclusions are logged."""
    max_length = spec.max_length or (DAVIS_LENGTHS[-1] if lexicon.name == DAVIS_VOCABULARY else limits.STRING_LETTERS)
    length_slice = slice(lexicon.get_length_slice(spec.min_length).start, lexicon.get_length_slice(max_length).stop)
    excluded = lexicon.words[: length_slice.start] + lexicon.words[length_slice.stop :]
    if path and excluded:
        log.warning(
            "%s: left out %s words outside %d to %d letters: %s.",
            path,
            f"{len(excluded):,}",
            spec.min_length,
            max_length,
            format_list(excluded, 3),
        )
    lexicon = lexicon.replace_words(lexicon.words[length_slice], lexicon.per_million[length_slice], excluded)
    lexicon = _apply_edits(lexicon, spec)
    if not len(lexicon):
        raise InputError(f"vocabulary: {spec.source} has no words of {spec.min_length} to {max_length} letters.")
    if len(lexicon.alphabet) > limits.VOCABULARY_ALPHABET:
        raise InputError(
            f"vocabulary: {spec.source} uses {len(lexicon.alphabet):,} different letters; "
            f"the limit is {limits.VOCABULARY_ALPHABET:,}."
        )
    return lexicon


def _apply_edits(lexicon: Lexicon, spec: VocabularySpec) -> Lexicon:
    """Apply `spec.add` and `spec.remove`. A new word without a frequency gets the lexicon's lowest."""
    if not (spec.add or spec.remove):
        return lexicon
    per_million = dict(zip(lexicon.words, lexicon.per_million.tolist(), strict=True))
    min_frequency = min(per_million.values(), default=1.0)
    for text, frequency in spec.add.items():
        word = lexicon.normalize_string(text)
        if not is_letters(word) or len(word) > limits.STRING_LETTERS:
            raise InputError(f"vocabulary.add: '{text}' is not a word of up to {limits.STRING_LETTERS} letters.")
        per_million[word] = frequency or per_million.get(word, min_frequency)
    removed_words = list(dict.fromkeys(map(lexicon.normalize_string, spec.remove)))
    missing_words = []
    for word in removed_words:
        if word in per_million:
            del per_million[word]
        # A name has a word node only in `with_names()`, to which `remove` applies too.
        elif not (lexicon.uses_spelling_lists and lexicon.is_word(word)):
            missing_words.append(word)
    if missing_words:
        raise InputError(f"vocabulary.remove: {spec.source} does not have {format_list(missing_words)}.")
    edited = Lexicon.from_frequencies(per_million)
    return lexicon.replace_words(edited.words, edited.per_million, removed_words)

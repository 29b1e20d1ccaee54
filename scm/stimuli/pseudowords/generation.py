"""Sample candidates with a source's structure, screen them, and select those that match it best."""

import hashlib
from bisect import insort
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import islice
from math import hypot, inf, isnan
from typing import NamedTuple

import numpy as np
import pandas as pd

from scm.lexicon.distance import compute_neighbourhood_statistics
from scm.lexicon.words import Lexicon
from scm.stimuli.pseudowords.spelling_model import Chain, SpellingModel
from scm.stimuli.suitability import is_offensive


class _Round(NamedTuple):
    """The settings of one round of sampling."""

    chain: Chain
    max_cost: float = inf  # a source with enough candidates up to this cost skips the round
    is_strict: bool = True  # rejects rare triples and clusters
    similar_structure_index: int | None = None  # replaces the source's structure


# Rounds with `is_strict=False` run only for sources with fewer than `required_count` candidates.
_ROUNDS = (
    *(_Round(Chain(context_length, 4), max_cost=1) for context_length in (3, 4, 2, 3, 4)),
    *[_Round(Chain(2, 3, is_weighted=False), max_cost=1)] * 2,
    *[_Round(Chain(4, 4), max_cost=3)] * 8,
    *[_Round(Chain(2, lookahead_length, is_weighted=False), is_strict=False) for lookahead_length in (4, 2)] * 4,
    *(_Round(Chain(2, 4), is_strict=False, similar_structure_index=index // 2) for index in range(12)),
)
_SAMPLES_PER_ROUND = 40  # for each requested pseudoword
_CANDIDATES_PER_ROUND = 3  # per requested pseudoword: the samples nearest in `log_probability`, which are scored
_MAX_BATCH_SAMPLES = 50_000
# The differences in OLD20, N and log probability that each cost 1.
_OLD20_SCALE = 0.2
_N_SCALE = 1.5
_LOG_PROBABILITY_SCALE = 0.25
# The causes of rejection, as a failure's note words them.
_ILLEGAL = "had an illegal letter sequence"
_ATTESTED = "were words, names, inflections or compounds"
_RESERVED = "were excluded, offensive or already used"


class _Statistics(NamedTuple):
    """The variables on which a pseudoword is matched to its source."""

    old20: float
    n: int
    log_probability: float


class _Sample(NamedTuple):
    """A sampled string, before it is screened."""

    string: str
    structure: str
    log_probability: float
    min_triple_count: int


class _Candidate(NamedTuple):
    """A screened string. Candidates sort by `cost`, their distance from the source's statistics."""

    cost: float
    string: str
    structure: str
    statistics: _Statistics


@dataclass
class _Search:
    """The state of the search for one distinct source."""

    source: str
    structure: str
    statistics: _Statistics
    required_count: int
    outcomes: dict[str, str] = field(default_factory=dict)  # by screened string
    candidates: list[_Candidate] = field(default_factory=list)  # by ascending cost

    def is_complete(self, max_cost: float) -> bool:
        return len(self.candidates) == self.required_count and self.candidates[-1].cost <= max_cost


def generate_pseudowords(
    lexicon: Lexicon,
    sources: Sequence[str],
    count: int = 1,
    seed: int = 1,
    exclude: Iterable[str] = (),
    screen: Sequence[Lexicon] = (),
    jobs: int | None = None,
) -> pd.DataFrame:
    """Generate `count` pseudowords for each entry of `sources`, in order, as a row each.

    No pseudoword repeats, is in `exclude` or is attested in `screen`. Where none exists, `pseudoword` is empty and
    `note` says why.
    """
    generator = _Generator(lexicon, screen, {*exclude, *sources}, seed, jobs)
    searches = generator.create_searches({source: total * count for source, total in Counter(sources).items()})
    results = {search.source: iter(generator.select_rows(search)) for search in generator.run_searches(searches)}
    rows = [row for source in sources for row in islice(results[source], count)]
    columns = ["source", "pseudoword", *_Statistics._fields, *(f"source_{name}" for name in _Statistics._fields)]
    return pd.DataFrame(rows, columns=[*columns, "note"]).astype({"n": "Int64"})


_load_spelling_model = lru_cache(maxsize=2)(SpellingModel)


class _Generator:
    """Runs the searches of one call, and keeps their pseudowords distinct."""

    def __init__(
        self, lexicon: Lexicon, screen: Sequence[Lexicon], excluded: set[str], seed: int, jobs: int | None
    ) -> None:
        self._lexicon = lexicon
        self._excluded = excluded
        self._seed = seed
        self._jobs = jobs
        self._model = _load_spelling_model(lexicon)
        # `davis2010` screens primes against its own short list only, which is insufficient for pseudowords.
        self._screens = [
            other if other.uses_spelling_lists else replace(other, uses_spelling_lists=True)
            for other in (lexicon, *screen)
        ]

    def create_searches(self, required_counts: dict[str, int]) -> list[_Search]:
        sources = list(required_counts)
        structures = self._model.compute_structures(sources)
        statistics = self._compute_statistics(sources)
        return list(map(_Search, sources, structures, statistics, required_counts.values()))

    def run_searches(self, searches: list[_Search]) -> list[_Search]:
        for round_index, settings in enumerate(_ROUNDS):
            pending = [search for search in searches if not search.is_complete(settings.max_cost)]
            for required_count in sorted({search.required_count for search in pending}):
                group = [search for search in pending if search.required_count == required_count]
                batch_size = max(_MAX_BATCH_SAMPLES // (_SAMPLES_PER_ROUND * required_count), 1)
                for start in range(0, len(group), batch_size):
                    self._run_round(group[start : start + batch_size], round_index)
        return searches

    def select_rows(self, search: _Search) -> list[tuple]:
        rows = [
            (search.source, string, *statistics, *search.statistics, _format_structure_note(search, structure))
            for _, string, structure, statistics in search.candidates
        ]
        failure = (search.source, "", np.nan, None, np.nan, *search.statistics, _format_failure_note(search))
        return rows + [failure] * (search.required_count - len(rows))

    def _run_round(self, searches: list[_Search], round_index: int) -> None:
        """Sample and evaluate new candidates for `searches`, which have the same `required_count`."""
        settings = _ROUNDS[round_index]
        structures = [self._choose_structure(search, settings) for search in searches]
        uniforms = self._draw_round_uniforms(searches, round_index)
        groups = self._model.sample_strings(structures, uniforms, settings.chain)
        strings = [string for group in groups for string in group]
        if not strings:
            return
        scores = self._model.score_strings(strings)
        samples = map(
            _Sample,
            strings,
            self._model.compute_structures(strings),
            scores.log_probabilities.tolist(),
            scores.min_triple_counts.tolist(),
        )
        min_count = self._model.min_count if settings.is_strict else 1
        shortlist = []
        for search, structure, group in zip(searches, structures, groups, strict=True):
            # A letter's class depends on its context, so a sample may have another structure than was requested.
            valid_samples = [sample for sample in islice(samples, len(group)) if sample.structure == structure]
            valid_samples.sort(key=lambda sample: abs(sample.log_probability - search.statistics.log_probability))
            accepted_samples = (sample for sample in valid_samples if self._screen_sample(search, sample, min_count))
            shortlist += [
                (search, sample) for sample in islice(accepted_samples, _CANDIDATES_PER_ROUND * search.required_count)
            ]
        statistics = self._compute_statistics([sample.string for _, sample in shortlist])
        for (search, sample), values in zip(shortlist, statistics, strict=True):
            self._insert_candidate(search, sample, values)

    def _choose_structure(self, search: _Search, settings: _Round) -> str:
        """Return the similar structure that the round asks for, if there is one, or else the source's own."""
        index = settings.similar_structure_index
        if index is None:
            return search.structure
        similar_structures = self._model.find_similar_structures(search.structure)
        return similar_structures[index] if index < len(similar_structures) else search.structure

    def _draw_round_uniforms(self, searches: list[_Search], round_index: int) -> np.ndarray:
        """Draw a value per search, sample and position. A search's values do not depend on the other searches."""
        sample_count = _SAMPLES_PER_ROUND * searches[0].required_count
        max_length = max(len(search.structure) for search in searches)
        uniforms = np.zeros((len(searches), sample_count, max_length))
        for block, search in zip(uniforms, searches, strict=True):
            length = len(search.source)
            block[:, :length] = _draw_uniforms(f"{self._seed} {round_index} {search.source}", (sample_count, length))
        return uniforms

    def _screen_sample(self, search: _Search, sample: _Sample, min_count: int) -> bool:
        """Return whether `sample` is a new, usable candidate; otherwise record the cause of its rejection."""
        string = sample.string
        if string in search.outcomes and search.outcomes[string] != _ILLEGAL:
            return False
        has_legal_triples = sample.min_triple_count >= min_count
        if not (has_legal_triples and self._model.has_legal_clusters(string, sample.structure, min_count)):
            search.outcomes[string] = _ILLEGAL
        elif self._is_word_like(string):
            search.outcomes[string] = _ATTESTED
        else:
            search.outcomes[string] = _RESERVED
            return string not in self._excluded and not is_offensive(string, self._lexicon)
        return False

    def _is_word_like(self, string: str) -> bool:
        is_attested = any(other.is_attested(string) for other in self._screens)
        return is_attested or self._model.is_affixed_word(string) or self._model.is_compound(string)

    def _insert_candidate(self, search: _Search, sample: _Sample, statistics: _Statistics) -> None:
        """Keep the `required_count` best candidates, and reserve them so that no other source takes them."""
        if sample.string in self._excluded:
            return
        self._excluded.add(sample.string)
        cost = _compute_cost(statistics, search.statistics)
        insort(search.candidates, _Candidate(cost, sample.string, sample.structure, statistics))
        if len(search.candidates) > search.required_count:
            self._excluded.remove(search.candidates.pop().string)

    def _compute_statistics(self, strings: list[str]) -> list[_Statistics]:
        if not strings:
            return []
        table = compute_neighbourhood_statistics(self._lexicon, strings, self._jobs)
        log_probabilities = self._model.score_strings(strings).log_probabilities
        return list(map(_Statistics, table["old20"].tolist(), table["n"].tolist(), log_probabilities.tolist()))


def _draw_uniforms(key: str, shape: tuple[int, int]) -> np.ndarray:
    """Draw uniform values in [0, 1) from PCG64's raw bit stream, which NumPy keeps stable across versions."""
    generator = np.random.PCG64(int.from_bytes(hashlib.sha256(key.encode()).digest()))
    return (generator.random_raw(shape) >> 11) * 2.0**-53


def _compute_cost(candidate: _Statistics, source: _Statistics) -> float:
    old20_difference = 0 if isnan(candidate.old20 - source.old20) else candidate.old20 - source.old20
    return round(
        hypot(
            old20_difference / _OLD20_SCALE,
            (candidate.n - source.n) / (_N_SCALE + source.n / 10),
            (candidate.log_probability - source.log_probability) / _LOG_PROBABILITY_SCALE,
        ),
        9,
    )


def _format_structure_note(search: _Search, structure: str) -> str:
    if structure == search.structure:
        return ""
    return f"Has the structure {structure}, as none was found with {search.structure}."


def _format_failure_note(search: _Search) -> str:
    if not search.outcomes:
        return f"No string with the structure {search.structure} can be built from the vocabulary's letter sequences."
    counts = ", ".join(f"{count:,} {cause}" for cause, count in Counter(search.outcomes.values()).most_common())
    return f"Of the strings sampled for the structure {search.structure}, {counts}."

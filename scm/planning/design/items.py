"""The matched targets, their yoked foils, and the practice items."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from scm.errors import InputError, format_list
from scm.lexicon.words import Lexicon
from scm.planning.design.counterbalancing import assign_sublists
from scm.planning.design.foils import FoilGenerator
from scm.planning.design.matching import Method, Problem, Selection, select_matched
from scm.planning.design.pools import Pool, collect_strings, find_conflicts, partition_pools
from scm.planning.design.spec import DesignSpec, GroupSpec
from scm.planning.design.spelling import Spellings
from scm.planning.design.word_tables import WordTables
from scm.stimuli.variables import VARIABLES


class _PoolSize(NamedTuple):
    """How many candidates to sample for a group, in one attempt to select its targets."""

    per_target: int
    minimum: int


_STANDARD_VARIABLES = ("length", "zipf", "n", "old20")
_UNMATCHED_POOL_SIZE = _PoolSize(per_target=2, minimum=16)
_POOL_SIZES = (_PoolSize(per_target=5, minimum=400), _PoolSize(per_target=12, minimum=4000))
_PRACTICE_CANDIDATES_PER_WORD = 3
_EXTRA_PRACTICE_CANDIDATES = 12
_SELECTION_ATTEMPTS = 10  # each attempt excludes the words without a foil
_ATTEMPTS_BEFORE_SCREENING = 2


class ItemBuilder:
    """Selects a design's targets, foils and practice items.

    They are returned as item tables, which have the columns `target`, `group`, `lexicality`, `source` (a foil's
    word, or else ""), `primes` (by condition) and `sublist`.

    Attributes
    ----------
    matched
        The variables on which the groups are matched.
    variables
        All variables that are reported for the items.
    method
        The matching method that `build_items` used.
    """

    def __init__(self, spec: DesignSpec, tables: WordTables, screen: list[Lexicon]) -> None:
        self._spec = spec
        self._tables = tables
        self._rng = np.random.default_rng(spec.seed)
        # All tables are read first, because `match` and any group may name their columns.
        tables.read_words(spec.norms, "norms")
        tables.read_words(spec.candidates, "candidates")
        for group in spec.groups:
            tables.read_words(group.candidates, "candidates")
        self.spellings = Spellings(spec, tables.lexicon, tables.paths)
        self._foil_generator = FoilGenerator(tables.lexicon, self.spellings, screen, spec.seed, spec.tolerance)
        self._excluded = set(tables.read_words(spec.exclude, "exclude", has_norms=False))
        self.matched = list(dict.fromkeys(tables.resolve_name(name, "match") for name in spec.match))
        self._reject_unused_tables()
        self.method: Method = "distribution"
        self._pools = [Pool(group, spec, tables, self.spellings, self._excluded, self.matched) for group in spec.groups]
        criteria = [name for name in VARIABLES if self._is_criterion(name)]
        reported_variables = [name for name in criteria if name != "frequency"]  # reported as zipf
        norms = [name for pool in self._pools for name in pool.norm_names]
        self.variables = list(dict.fromkeys([*_STANDARD_VARIABLES, *self.matched, *reported_variables, *norms]))
        tables.warn_shadowed_columns([*self.matched, *criteria])
        self._value_cache: dict[str, dict[str, float]] = {name: {} for name in self.variables}

    def _is_criterion(self, variable: str) -> bool:
        return any(getattr(group, variable, None) for group in self._spec.groups)

    def build_items(self) -> pd.DataFrame:
        """Select the targets and their foils, and return them as an item table with a column per variable."""
        items = self._select_targets(set())
        if self._spec.foil_count:
            items = self._add_foils(items)
        items[self.variables] = self._get_values(items["target"], self.variables)
        return self._drop_surplus_foils(self._assign_sublists(items))

    def _reject_unused_tables(self) -> None:
        spec = self._spec
        if any(group.norms for group in spec.groups) or set(self.matched) - set(VARIABLES):
            return
        if spec.norms:
            raise InputError(
                "`norms` has no effect, because none of its columns is a criterion or in `match`. Use one, or remove "
                "it. A column with a built-in variable's name is called file_NAME, as in file_frequency."
            )
        if spec.candidates and all(group.candidates for group in spec.groups):
            raise InputError("`candidates` has no effect, because every group has its own. Remove it.")

    def _drop_surplus_foils(self, items: pd.DataFrame) -> pd.DataFrame:
        """Keep `foil_count` foils, in proportion to the groups' sizes and equally many in each sublist of a group."""
        foils = items[items["source"] != ""]
        if len(foils) == self._spec.foil_count:
            return items
        foils = foils.iloc[self._rng.permutation(len(foils))]
        cells = foils.groupby(["group", "sublist"])["target"]
        quantiles = (cells.cumcount() + 0.5) / cells.transform("size")
        ranked_foils = foils.assign(quantile=quantiles).sort_values(["quantile", "group", "sublist"])
        return items.drop(index=ranked_foils.index[self._spec.foil_count :]).reset_index(drop=True)

    def _add_foils(self, targets: pd.DataFrame) -> pd.DataFrame:
        """Append a foil per word. Words without a foil are rejected, and the selection is repeated."""
        rejected_words: set[str] = set()
        for attempt in range(_SELECTION_ATTEMPTS):
            foils, unpaired_words = self._foil_generator.generate_foils(
                targets, self._pools, self._excluded, self.matched
            )
            if not unpaired_words:
                return pd.concat([targets, foils], ignore_index=True)
            rejected_words.update(unpaired_words)
            if attempt == _ATTEMPTS_BEFORE_SCREENING:  # screen the whole pool, as such words are frequent
                for pool in self._pools:
                    words = pool.create_items([word for word in pool.primes if word not in rejected_words])
                    generated = self._foil_generator.generate_foils(words, [pool], self._excluded)
                    rejected_words.update(generated.unpaired_words)
            targets = self._select_targets(rejected_words)
        raise InputError(f"foils: no pseudoword with every prime was found for {format_list(unpaired_words)}.")

    def build_practice(self, items: pd.DataFrame) -> pd.DataFrame:
        """Select practice words of the targets' lengths, and their foils, excluding all strings in `items`."""
        spec = self._spec
        if not spec.practice:
            return items.iloc[:0]
        used_strings = collect_strings(items)
        first_group = spec.groups[0]
        has_nonwords = (items["lexicality"] == "nonword").any()
        lengths = items["length"][items["group"] == first_group.group]
        count = (spec.practice + 1) // 2 if has_nonwords else spec.practice
        group = GroupSpec(
            group="practice", count=count, length=(lengths.min(), lengths.max()), primes=first_group.primes
        )
        excluded = self._excluded | set(items["target"])
        spec_without_candidates = spec.model_copy(update={"candidates": []})
        pool = Pool(group, spec_without_candidates, self._tables, self.spellings, excluded, matched=[])
        pool.extend_sample(_PRACTICE_CANDIDATES_PER_WORD * count + _EXTRA_PRACTICE_CANDIDATES)
        conflicts = find_conflicts(list(pool.primes), list(pool.primes.values()), stem_exempt=())
        words = pool.create_items(list(pool.primes)).drop(index=conflicts[:, 0])
        words = words[~words["target"].isin(used_strings)]
        foil_sources = words if has_nonwords else words.iloc[:0]
        foils, unpaired_words = self._foil_generator.generate_foils(foil_sources, [pool], excluded | used_strings)
        words = words[~words["target"].isin(unpaired_words)].head(count)
        if len(words) < count:
            raise InputError(f"practice: only {len(words)} unused words were found, not {count}. Lower `practice`.")
        foils = foils[foils["source"].isin(words["target"])]
        practice = pd.concat([words, foils]).head(spec.practice)
        return practice.assign(sublist=np.arange(len(practice)) % len(spec.cells) + 1).reset_index(drop=True)

    def _get_values(self, strings: Iterable[str], names: list[str]) -> pd.DataFrame:
        """Return a row per string and a column per variable of `names`. Length counts the displayed letters."""
        strings = list(strings)
        columns = {}
        for name in names:
            cache = self._value_cache[name]
            missing = [string for string in strings if string not in cache]
            spelled = list(map(self.spellings.get_spelling, missing)) if name == "length" else missing
            cache.update(zip(missing, self._tables.get_values(name, spelled).tolist(), strict=True))
            columns[name] = [cache[string] for string in strings]
        return pd.DataFrame(columns, index=range(len(strings)))

    def _select_targets(self, rejected_words: set[str]) -> pd.DataFrame:
        """Select each group's targets, trying each matching method on ever larger pools until one succeeds."""
        matched = self.matched if len(self._pools) > 1 else []
        pool_sizes = _POOL_SIZES if matched else (_UNMATCHED_POOL_SIZE, *_POOL_SIZES)
        for method in self._list_methods(matched):
            for pool_size in pool_sizes:
                candidates = self._sample_candidates(pool_size, rejected_words)
                if candidates is None:
                    continue
                problem = self._create_problem(candidates, matched)
                selection = select_matched(problem, method, self._spec.tolerance, self._rng)
                if selection and (selection.differences < self._spec.tolerance).all():
                    self.method = method
                    return _extract_targets(candidates, selection, method)
                if self._are_pools_exhausted():
                    break
        raise self._create_matching_error(problem, selection, method)

    def _list_methods(self, matched: list[str]) -> list[Method]:
        """List the matching methods to try, in order."""
        if not (matched and self._spec.has_equal_counts):
            return ["distribution"]
        return [self._spec.matching] if self._spec.matching else ["item", "distribution"]

    def _are_pools_exhausted(self) -> bool:
        return all(pool.is_exhausted for pool in self._pools)

    def _sample_candidates(self, pool_size: _PoolSize, rejected_words: set[str]) -> pd.DataFrame | None:
        """Extend the pools to `pool_size`, and return their candidates as an item table.

        If a group has too few, return None where a larger size may help, and otherwise raise InputError.
        """
        for pool in self._pools:
            pool.extend_sample(max(pool_size.per_target * pool.group.count, pool_size.minimum))
        can_extend = pool_size != _POOL_SIZES[-1] and not self._are_pools_exhausted()
        item_tables = []
        for pool, words in zip(self._pools, partition_pools(self._pools, rejected_words), strict=True):
            if len(words) < pool.group.count:
                if can_extend:
                    return None
                raise self._create_shortage_error(pool, len(words), rejected_words)
            item_tables.append(pool.create_items(words))
        return pd.concat(item_tables, ignore_index=True)

    def _create_problem(self, rows: pd.DataFrame, matched: list[str]) -> Problem:
        values = self._get_values(rows["target"], matched)
        undefined = values.columns[values.isna().any()]
        if len(undefined):
            raise InputError(f"match: {undefined[0]} is undefined, because the vocabulary is too small.")
        custom_groups = [pool.name for pool in self._pools if pool.group.candidates or self._spec.candidates]
        custom_words = set(rows["target"][rows["group"].isin(custom_groups)])
        return Problem(
            values.to_numpy(dtype=float),
            rows["group"].map(self._spec.group_names.index).to_numpy(dtype=int),
            [pool.group.count for pool in self._pools],
            find_conflicts(rows["target"].tolist(), rows["primes"].tolist(), custom_words),
        )

    def _create_shortage_error(self, pool: Pool, match_count: int, rejected_words: set[str]) -> InputError:
        if unpaired_words := [word for word in pool.primes if word in rejected_words]:
            return InputError(
                f"foils: group {pool.name} has {match_count} words with a foil, not {pool.group.count}. "
                f"No pseudoword with every prime was found for {format_list(unpaired_words)}."
            )
        return pool.search.create_shortage_error("groups", pool.name, match_count)

    def _create_matching_error(self, problem: Problem, selection: Selection | None, method: Method) -> InputError:
        if selection is None:
            return InputError(
                "groups: too few candidates remain if no target may be another's prime, or another plus a suffix. "
                "Widen the criteria, or lower `count`."
            )
        differences = selection.differences
        alternative_remedy = ", or use `matching: distribution`" if method == "item" else ""
        worst_index = int(differences.argmax())
        samples = [problem.values[problem.groups == index, worst_index] for index in range(len(self._pools))]
        pools = "; ".join(
            f"{pool.name}: {len(values):,} with mean {values.mean():.3g}, from {values.min():.3g} to {values.max():.3g}"
            for pool, values in zip(self._pools, samples, strict=True)
        )
        return InputError(
            f"match: the groups cannot be matched on {self.matched[worst_index]}. The closest selection found has a "
            f"standardised difference of {differences[worst_index]:.2f}, and `tolerance` is {self._spec.tolerance:g}. "
            f"Candidates tried were {pools}. Widen the criteria, or lower `count`{alternative_remedy}."
        )

    def _assign_sublists(self, items: pd.DataFrame) -> pd.DataFrame:
        """Add the `sublist` column. A foil has its source word's sublist, so both are balanced together."""
        values = items.set_index("target")[self.variables]
        foil_values = items[items["source"] != ""].set_index("source")[self.variables]
        sublists: dict[str, int] = {}
        for _, targets in items[items["source"] == ""].groupby("group", sort=False)["target"]:
            features = pd.concat([values.loc[targets], foil_values.reindex(targets)], axis=1).astype(float)
            indices = assign_sublists(features.dropna(axis=1).to_numpy(), len(self._spec.cells), self._rng)
            sublists.update(zip(targets, indices + 1, strict=True))
        source_words = items["source"].where(items["source"] != "", items["target"])
        return items.assign(sublist=source_words.map(sublists))


def _extract_targets(candidates: pd.DataFrame, selection: Selection, method: Method) -> pd.DataFrame:
    """Return the selected rows of `candidates`, by group. With item matching, `set` numbers the matched sets."""
    groups = [candidates.iloc[indices] for indices in selection.indices]
    if method == "item":
        groups = [group.assign(set=range(1, len(group) + 1)) for group in groups]
    return pd.concat(groups, ignore_index=True)

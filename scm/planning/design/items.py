"""The matched targets, their yoked foils, and the practice items."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from scm.errors import InputError, format_list
from scm.lexicon.words import Lexicon
from scm.planning.design.counterbalancing import assign_sublists
from scm.planning.design.foils import FoilGenerator
from scm.planning.design.matching import Method, Problem, select_matched
from scm.planning.design.pools import Pool, collect_strings, find_conflicts, partition_pools
from scm.planning.design.spec import DesignSpec, GroupSpec
from scm.planning.design.spelling import Spellings
from scm.planning.design.word_tables import WordTables
from scm.stimuli.variables import VARIABLES

_STANDARD_VARIABLES = ("length", "zipf", "n", "old20")
_POOL_SIZES = ((5, 400), (12, 4000))  # per attempt: candidates per target, and the minimum per group
_UNMATCHED_POOL_SIZE = (2, 16)
_SELECTION_ATTEMPTS = 10  # each attempt excludes the words without a foil
_ATTEMPTS_BEFORE_SCREENING = 2


class ItemBuilder:
    """Item tables have `target`, `group`, `lexicality`, `source`, `primes` (by condition) and `sublist`."""

    def __init__(self, spec: DesignSpec, tables: WordTables, screen: list[Lexicon]) -> None:
        self._spec, self._tables = spec, tables
        self._rng = np.random.default_rng(spec.seed)
        tables.read_words(spec.norms, "norms")
        for sources in (spec.candidates, *(group.candidates for group in spec.groups)):
            tables.read_words(sources, "candidates")
        self.spellings = Spellings(spec, tables.lexicon, tables.paths)
        foil_generator = FoilGenerator(tables.lexicon, self.spellings, screen, spec.seed, spec.tolerance)
        self._generate_foils = foil_generator.generate_foils
        self._excluded = set(tables.read_words(spec.exclude, "exclude", has_norms=False))
        self.matched = list(dict.fromkeys(tables.resolve_name(name, "match") for name in spec.match))
        self._reject_unused_tables()
        self.method: Method = "distribution"
        self._pools = [Pool(group, spec, tables, self.spellings, self._excluded, self.matched) for group in spec.groups]
        criteria = [name for name in VARIABLES if any(getattr(group, name, None) for group in spec.groups)]
        reported_variables = [name for name in criteria if name != "frequency"]  # reported as zipf
        norms = [name for pool in self._pools for name in pool.norm_names]
        self.variables = list(dict.fromkeys([*_STANDARD_VARIABLES, *self.matched, *reported_variables, *norms]))
        tables.warn_shadowed_columns([*self.matched, *criteria])
        self._values: dict[str, dict[str, float]] = {name: {} for name in self.variables}

    def build_items(self) -> pd.DataFrame:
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
            foils, unpaired_words = self._generate_foils(targets, self._pools, self._excluded, self.matched)
            if not unpaired_words:
                return pd.concat([targets, foils], ignore_index=True)
            rejected_words.update(unpaired_words)
            if attempt == _ATTEMPTS_BEFORE_SCREENING:  # screen the whole pool, as such words are frequent
                for pool in self._pools:
                    words = pool.create_items([word for word in pool.primes if word not in rejected_words])
                    rejected_words.update(self._generate_foils(words, [pool], self._excluded)[1])
            targets = self._select_targets(rejected_words)
        raise InputError(f"foils: no pseudoword with every prime was found for {format_list(unpaired_words)}.")

    def build_practice(self, items: pd.DataFrame) -> pd.DataFrame:
        """Select practice words of the targets' lengths, and their foils, excluding all strings in `items`."""
        spec, used_strings = self._spec, collect_strings(items)
        if not spec.practice:
            return items.iloc[:0]
        first_group, has_nonwords = spec.groups[0], (items["lexicality"] == "nonword").any()
        lengths = items["length"][items["group"] == first_group.group]
        count = (spec.practice + 1) // 2 if has_nonwords else spec.practice
        group = GroupSpec(
            group="practice", count=count, length=(lengths.min(), lengths.max()), primes=first_group.primes
        )
        excluded = self._excluded | set(items["target"])
        pool = Pool(group, spec.model_copy(update={"candidates": []}), self._tables, self.spellings, excluded, [])
        pool.extend_sample(3 * count + 12)
        words = pool.create_items(list(pool.primes))
        words = words.drop(index=find_conflicts(list(pool.primes), list(pool.primes.values()), ())[:, 0])
        words = words[~words["target"].isin(used_strings)]
        foils, unpaired_words = self._generate_foils(
            words if has_nonwords else words.iloc[:0], [pool], excluded | used_strings
        )
        words = words[~words["target"].isin(unpaired_words)].head(count)
        if len(words) < count:
            raise InputError(f"practice: only {len(words)} unused words were found, not {count}. Lower `practice`.")
        practice = pd.concat([words, foils[foils["source"].isin(words["target"])]]).head(spec.practice)
        return practice.assign(sublist=np.arange(len(practice)) % len(spec.cells) + 1).reset_index(drop=True)

    def _get_values(self, strings: Iterable[str], names: list[str]) -> pd.DataFrame:
        strings = list(strings)
        for name in names:
            missing = [string for string in strings if string not in self._values[name]]
            spelled = list(map(self.spellings.get_spelling, missing)) if name == "length" else missing
            self._values[name].update(zip(missing, self._tables.get_values(name, spelled).tolist(), strict=True))
        columns = {name: list(map(self._values[name].get, strings)) for name in names}
        return pd.DataFrame(columns, index=range(len(strings)))

    def _select_targets(self, rejected_words: set[str]) -> pd.DataFrame:
        spec, pools = self._spec, self._pools
        matched = self.matched if len(pools) > 1 else []
        methods: list[Method] = [spec.matching] if spec.matching else ["item", "distribution"]
        methods = methods if matched and spec.has_equal_counts else ["distribution"]
        for method in methods:
            for candidates_per_target, min_size in _POOL_SIZES if matched else (_UNMATCHED_POOL_SIZE, *_POOL_SIZES):
                for pool in pools:
                    pool.extend_sample(max(candidates_per_target * pool.group.count, min_size))
                candidates = partition_pools(pools, rejected_words)
                undersized_pools = [
                    (pool, len(words))
                    for pool, words in zip(pools, candidates, strict=True)
                    if len(words) < pool.group.count
                ]
                if undersized_pools and min_size < _POOL_SIZES[-1][1] and not all(pool.is_exhausted for pool in pools):
                    continue
                if undersized_pools:
                    raise self._create_shortage_error(*undersized_pools[0], rejected_words)
                rows = pd.concat(map(Pool.create_items, pools, candidates), ignore_index=True)
                problem = self._create_problem(rows, matched)
                selection = select_matched(problem, method, spec.tolerance, self._rng)
                if selection and (selection[1] < spec.tolerance).all():
                    self.method = method
                    parts = [rows.iloc[indices] for indices in selection[0]]
                    if method == "item":
                        parts = [part.assign(set=range(1, len(part) + 1)) for part in parts]
                    return pd.concat(parts, ignore_index=True)
                if all(pool.is_exhausted for pool in pools):
                    break
        raise self._create_matching_error(problem, selection and selection[1], method)

    def _create_problem(self, rows: pd.DataFrame, matched: list[str]) -> Problem:
        values = self._get_values(rows["target"], matched)
        if len(undefined := values.columns[values.isna().any()]):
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

    def _create_matching_error(self, problem: Problem, differences: np.ndarray | None, method: Method) -> InputError:
        if differences is None:
            return InputError(
                "groups: too few candidates remain if no target may be another's prime, or another plus a suffix. "
                "Widen the criteria, or lower `count`."
            )
        worst_index = int(differences.argmax())
        samples = [problem.values[problem.groups == index, worst_index] for index in range(len(self._pools))]
        pools = "; ".join(
            f"{pool.name}: {len(values):,} with mean {values.mean():.3g}, from {values.min():.3g} to {values.max():.3g}"
            for pool, values in zip(self._pools, samples, strict=True)
        )
        return InputError(
            f"match: the groups cannot be matched on {self.matched[worst_index]}. The closest selection found has a "
            f"standardised difference of {differences[worst_index]:.2f}, and `tolerance` is {self._spec.tolerance:g}. "
            f"Candidates tried were {pools}. Widen the criteria, or lower `count`"
            f"{', or use `matching: distribution`' * (method == 'item')}."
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
        return items.assign(sublist=items["source"].where(items["source"] != "", items["target"]).map(sublists))

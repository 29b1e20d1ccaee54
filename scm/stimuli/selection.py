"""Draw a stimulus list: each group's targets, with a prime of every type."""

import pandas as pd

from scm.lexicon.words import Lexicon
from scm.stimuli.criteria import DrawMethod, SelectionSpec
from scm.stimuli.primes import Item, PrimeMaker, PrimeTypes
from scm.stimuli.search import CandidateSearch


def draw_stimuli(
    groups: list[SelectionSpec],
    primes: PrimeTypes,
    lexicon: Lexicon,
    maker: PrimeMaker,
    seed: int,
    draw_method: DrawMethod = "screened",
) -> pd.DataFrame:
    """Draw a wide list: `target`, `group` and a column per prime type. A target that lacks a prime is skipped."""
    rows: list[dict[str, str]] = []
    used_targets: set[str] = set()
    used_primes: set[str] = set()
    for number, group in enumerate(groups, start=1):
        name = group.group or str(number)
        search = CandidateSearch(group, lexicon, f"{seed} {number}", draw_method=draw_method)
        drawn_count = 0
        for items in search:
            targets = {item.target for item in items}
            if targets & used_targets or targets & used_primes:
                continue
            attempts = [make_primes(item, primes | group.primes, maker, search) for item in items]
            prime_sets = [prime_set for prime_set in attempts if prime_set is not None]
            if len(prime_sets) < len(items):
                continue
            if draw_method == "screened":
                new_primes = {prime for prime_set in prime_sets for prime in prime_set.values()}
                if new_primes & used_targets:
                    continue
                used_primes |= new_primes
            used_targets |= targets
            for item, label, prime_set in zip(items, (name, "partner"), prime_sets, strict=False):
                rows.append({"target": item.target, "group": label} | prime_set)
            drawn_count += 1
            if drawn_count == group.count:
                break
        if drawn_count < group.count:
            raise search.create_shortage_error("stimuli", name, drawn_count)
    return pd.DataFrame(rows, dtype=object).fillna("")


def make_primes(item: Item, recipes: PrimeTypes, maker: PrimeMaker, search: CandidateSearch) -> dict[str, str] | None:
    """Return the item's prime in each condition, or None if one is missing or cannot be displayed."""
    primes = {}
    for condition, recipe in recipes.items():
        prime = maker.make_prime(condition, recipe, item)
        if prime is None or not (prime == item.target or search.is_presentable(prime)):
            return None
        primes[condition] = prime
    return primes

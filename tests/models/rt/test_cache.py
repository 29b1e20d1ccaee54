import pickle
from dataclasses import replace

import pandas as pd
import pytest

from scm.models.rt.cache import RowCache
from scm.models.tasks import Task

TRIALS = pd.DataFrame(
    {
        "target": ["judge", "blorf", "judge", "a", "0729", "chair"],
        "prime": ["jugde", "blorf", "jud9e", "xyz", "0729", "cháir"],
        "reference": ["judge", "judge", "judge", "a", "0729", "chain"],
        "lexicality": ["word", "nonword", "word", "word", "nonword", "word"],
        "soa": 50,
    }
)


def list_computed_values(cache, key, values):
    computed_values = []

    def compute_rows(inputs):
        computed_values.extend(inputs["value"])
        return inputs * 2

    results = cache.get_rows(key, pd.DataFrame({"value": values}), compute_rows)
    assert results["value"].tolist() == [2 * value for value in values]
    return computed_values


def test_only_distinct_missing_rows_are_computed():
    cache = RowCache()
    assert list_computed_values(cache, "first", [1, 2, 1]) == [1, 2]
    assert list_computed_values(cache, "first", [3, 2, 1]) == [3]
    assert list_computed_values(cache, "second", [1]) == [1]
    assert list_computed_values(pickle.loads(pickle.dumps(cache)), "first", [1]) == [1]


def test_least_recently_used_table_is_evicted():
    cache = RowCache(max_row_count=4)
    for key in ("first", "second", "first", "third"):
        list_computed_values(cache, key, [1, 2])
    assert list_computed_values(cache, "first", [1, 2]) == []
    assert list_computed_values(cache, "second", [1, 2]) == [1, 2]


@pytest.mark.parametrize("task", [Task(), Task("same_different"), Task(mask=10)])
@pytest.mark.parametrize("overrides", [{"power": 3}, {"prime_rate": 1}, {"shared_letter_priming": 1}])
def test_predictions_do_not_depend_on_cache_contents(model, task, overrides):
    copy = model.with_parameters(overrides)
    uncached_copy = replace(copy)
    assert copy.cache is model.cache is not uncached_copy.cache
    model.predict(TRIALS, task)
    copy.predict(TRIALS, Task(blank=20))
    for index in range(len(TRIALS) - 1):
        copy.predict(TRIALS.iloc[[index]], task)
    pd.testing.assert_frame_equal(
        copy.predict(TRIALS, task).to_frame(), uncached_copy.predict(TRIALS, task).to_frame(), check_exact=True
    )

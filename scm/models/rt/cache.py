"""A cache of results by row, so that the folds and the steps of a fit do not simulate a trial twice."""

from collections.abc import Callable, Hashable
from threading import Lock
from typing import Self

import pandas as pd

_MAX_ROW_COUNT = 500_000
_MAX_TABLE_COUNT = 64


class RowCache:
    """Tables of results, each indexed by the hashes of its input rows. The least recently used are evicted first.

    Threads may share a cache. A pickled cache is restored empty.
    """

    def __init__(self, max_row_count: int = _MAX_ROW_COUNT) -> None:
        self._max_row_count = max_row_count
        self._tables: dict[Hashable, pd.DataFrame] = {}
        self._lock = Lock()

    def __reduce__(self) -> tuple[type[Self], tuple[int]]:
        return type(self), (self._max_row_count,)

    def get_rows(
        self, key: Hashable, inputs: pd.DataFrame, compute_rows: Callable[[pd.DataFrame], pd.DataFrame]
    ) -> pd.DataFrame:
        """Return a row of results for each row of `inputs`, and compute only those that are not cached.

        Parameters
        ----------
        key
            Identifies the computation, and every setting that its results depend on.
        inputs
            The columns that the results depend on.
        compute_rows
            Maps distinct rows of `inputs` to a row of results each.
        """
        hashes = pd.Index(pd.util.hash_pandas_object(inputs, index=False))
        table = self._tables.get(key)
        is_missing = ~hashes.duplicated()
        if table is not None:
            is_missing &= ~hashes.isin(table.index)
        if table is None or is_missing.any():
            new_rows = compute_rows(inputs[is_missing]).set_axis(hashes[is_missing])
            table = pd.concat([table, new_rows])
        self._store_table(key, table)
        return table.iloc[table.index.get_indexer(hashes)].reset_index(drop=True)

    def _store_table(self, key: Hashable, table: pd.DataFrame) -> None:
        with self._lock:
            self._tables.pop(key, None)  # reinsertion keeps the keys in order of last use
            self._tables[key] = table
            for oldest_key in list(self._tables):
                row_count = sum(map(len, self._tables.values()))
                if row_count <= self._max_row_count and len(self._tables) <= _MAX_TABLE_COUNT:
                    break
                del self._tables[oldest_key]

"""Keeps what has been read of the curated data, for as long as that data cannot change."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from functools import cache
from threading import Event
from typing import Any

import polars as pl

from markerhouse.warehouse.matrices import StoredMatrix
from markerhouse.warehouse.store import Store


class CuratedCache:
    """The first matrices that fit into `room_bytes` keep their values in memory, for the next stage.

    Without `keeps_reads`, they keep only what `filling` has read ahead.
    """

    def __init__(self, store: Store, room_bytes: int = 0, *, keeps_reads: bool = True) -> None:
        self._store = store
        self._room = room_bytes
        self._keeps_reads = keeps_reads
        self._whole = cache(store.select)
        self._matrices: dict[int, StoredMatrix] = {}

    def select(self, table: str, /, **key: Any) -> pl.DataFrame:
        """`Store.select` for a table of a row a sample at most. One query serves every cohort."""
        return self._whole(table).filter(**key)

    def matrix(self, matrix_id: int) -> StoredMatrix:
        if matrix_id not in self._matrices:
            width = self.select("_matrix_columns", matrix_id=matrix_id).height
            self._matrices[matrix_id] = matrix = StoredMatrix(self._store, matrix_id, width)
            if matrix.bytes <= self._room:
                self._room -= matrix.bytes
                matrix.make_room(keeps_reads=self._keeps_reads)
        return self._matrices[matrix_id]

    @contextmanager
    def filling(self, cohorts: Iterable[str], threads: Executor | None) -> Iterator[None]:
        """Read the cohorts' expression on another thread, for as long as the block leaves the store alone."""
        ended = Event()

        def fill() -> None:
            roots = self.select("_cohorts").filter(pl.col("cohort").is_in(list(cohorts)))["root"]
            matrices = self.select("_matrices", kind="expression").filter(
                pl.col("cohort").is_in(roots.implode())
            )
            for matrix_id in matrices.sort("cohort")["matrix_id"]:
                while not ended.is_set() and self.matrix(matrix_id).read_ahead():
                    pass

        filled = threads.submit(fill) if threads else None
        try:
            yield
        finally:
            ended.set()
            if filled:
                filled.result()

"""A warehouse as it is at one moment, read from memory wherever it has been read before."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from markerhouse.warehouse.caching.bounded_memory import BoundedMemory, frame_bytes
from markerhouse.warehouse.caching.brief_reader import BriefReader, FileState
from markerhouse.warehouse.caching.curated_cache import CuratedCache
from markerhouse.warehouse.matrices import StoredMatrix
from markerhouse.warehouse.store import Store

Result = TypeVar("Result")

_BYTES_A_CELL = 100
# Reading this many genes at once is a scan, whose values stay with their matrix.
_MANY_ROWS = 32
_MOST_NUMBERS_KEPT = 50_000


class RememberingStore(Store):
    """Has no connection of its own, and so cannot write. Threads may share it."""

    def __init__(self, reader: BriefReader, state: FileState, memory: BoundedMemory) -> None:
        self._reader, self._state, self._memory = reader, state, memory

    def frame(self, statement: str, /, **given: Any) -> pl.DataFrame:
        return self._recall(Store.frame, statement, given, frame_bytes).clone()

    def rows(self, statement: str, /, **given: Any) -> list[tuple[Any, ...]]:
        return list(
            self._recall(Store.rows, statement, given, lambda rows: _BYTES_A_CELL * sum(map(len, rows)))
        )

    def numbers(self, statement: str, expected: int, /, **given: int) -> NDArray[Any]:
        def read(store: Store, statement: str, **given: int) -> NDArray[Any]:
            return store.numbers(statement, expected, **given)

        if expected > _MOST_NUMBERS_KEPT:
            return self._reader.read(self._state, lambda store: read(store, statement, **given))
        return self._recall(read, statement, given, lambda numbers: numbers.nbytes)

    @contextmanager
    def scanning(self, threads: int) -> Iterator[None]:
        yield

    def _recall(
        self,
        read: Callable[..., Result],
        statement: str,
        given: dict[str, Any],
        size: Callable[[Result], int],
    ) -> Result:
        # A frame cannot be part of a key, so what is joined to one is read again.
        has_frame = any(isinstance(value, pl.DataFrame | pl.Series) for value in given.values())
        key = None if has_frame else (read.__name__, statement, repr(given))
        found: Result | None = self._memory.get(key)
        if found is None:
            found = self._reader.read(self._state, lambda store: read(store, statement, **given))
            if key:
                self._memory.put(key, found, size(found))
        return found


class RecentMatrices(CuratedCache):
    """Keeps the values of the matrices that were scanned last, rather than first."""

    def __init__(self, store: Store, memory: BoundedMemory) -> None:
        super().__init__(store)
        self._memory = memory

    def matrix(self, matrix_id: int) -> StoredMatrix:
        if matrix_id not in self._matrices:
            width = self.select("_matrix_columns", matrix_id=matrix_id).height
            self._matrices[matrix_id] = _RecentMatrix(self._store, matrix_id, width, self._memory)
        return self._matrices[matrix_id]


class _RecentMatrix(StoredMatrix):
    def __init__(self, store: Store, matrix_id: int, width: int, memory: BoundedMemory) -> None:
        super().__init__(store, matrix_id, width)
        self._memory = memory

    def read(self, rows: NDArray[np.int64]) -> NDArray[np.float32]:
        kept: StoredMatrix | None = self._memory.get(self._id)
        if kept is None and len(rows) >= _MANY_ROWS and self._memory.would_keep(self.bytes):
            kept = StoredMatrix(self._store, self._id, self.width)
            kept.make_room(keeps_reads=True)
            self._memory.put(self._id, kept, self.bytes)
        return kept.read(rows) if kept else super().read(rows)

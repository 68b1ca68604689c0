"""Connections on which several threads read matrices at once, beside the warehouse's own."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from queue import SimpleQueue
from threading import Lock

import duckdb

Connection = duckdb.DuckDBPyConnection


class Readers:
    """With little memory, DuckDB reads into the same buffers again, which is much faster than into new ones.

    So it has little while only readers are at work, and its usual memory for every other statement.
    """

    def __init__(self, connection: Connection, count: int) -> None:
        self._connection, self._lock, self._statements = connection, Lock(), 0
        # DuckDB's own threads would only add copying and waiting, but on many cores commits need some.
        settings = {"threads": str(max(1, count // 4)), "read_ahead_depth": "0"}
        self._usual = {
            name: connection.sql(f"SELECT current_setting('{name}')::VARCHAR").fetchall()[0][0]
            for name in (*settings, "memory_limit")
        }
        self._little, self._memory = f"{24 + 4 * count}MB", self._usual["memory_limit"]
        self._all = [connection.cursor() for _ in range(count)]
        self._idle: SimpleQueue[Connection] = SimpleQueue()
        for reader in self._all:
            self._idle.put(reader)
        self._set(settings)

    @contextmanager
    def one(self) -> Iterator[Connection]:
        reader = self._idle.get()
        try:
            with self._lock:
                if not self._statements:
                    self._limit_memory(reader, self._little)
            yield reader
        finally:
            self._idle.put(reader)

    @contextmanager
    def leaving_room(self) -> Iterator[None]:
        """For a statement or a transaction on the warehouse's own connection."""
        try:
            with self._lock:
                self._statements += 1
                self._limit_memory(self._connection, self._usual["memory_limit"])
            yield
        finally:
            self._statements -= 1

    def close(self) -> None:
        # After a fatal error there is nothing to restore, and that error is the one to show.
        with suppress(duckdb.Error):
            for reader in self._all:
                reader.close()
            self._set(self._usual)

    def _limit_memory(self, connection: Connection, limit: str) -> None:
        if limit != self._memory:
            connection.execute(f"SET memory_limit = '{limit}'")
            self._memory = limit

    def _set(self, settings: dict[str, str]) -> None:
        self._connection.execute(";".join(f"SET {name} = '{value}'" for name, value in settings.items()))

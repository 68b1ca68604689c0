"""A cache that is limited in bytes, for threads to share."""

import threading
from collections import OrderedDict
from collections.abc import Hashable
from typing import Any

import polars as pl

# What an entry costs beside its value, so that countless empty ones cannot pile up.
_OVERHEAD = 2_000
_BYTES_A_TEXT = 16


def frame_bytes(rows: pl.DataFrame) -> int:
    """Polars' own estimate counts only the characters of text."""
    return int(rows.estimated_size()) + _BYTES_A_TEXT * rows.height * rows.dtypes.count(pl.String())


class BoundedMemory:
    """Forgets what was used longest ago, and never keeps a value that would take over half of the room."""

    def __init__(self, room_bytes: int) -> None:
        self.room_bytes = room_bytes
        self.used_bytes = 0
        self._entries: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> Any:
        """None if it is not kept."""
        with self._lock:
            if key not in self._entries:
                return None
            self._entries.move_to_end(key)
            return self._entries[key][0]

    def close(self) -> None:
        """Forget all, and keep nothing more, whoever still holds this."""
        with self._lock:
            self._entries.clear()
            self.room_bytes = self.used_bytes = 0

    def would_keep(self, size_bytes: int) -> bool:
        return size_bytes + _OVERHEAD <= self.room_bytes // 2

    def put(self, key: Hashable, value: object, size_bytes: int) -> None:
        with self._lock:
            if key in self._entries or not self.would_keep(size_bytes):
                return
            self._entries[key] = value, size_bytes + _OVERHEAD
            self.used_bytes += size_bytes + _OVERHEAD
            while self.used_bytes > self.room_bytes:
                self.used_bytes -= self._entries.popitem(last=False)[1][1]

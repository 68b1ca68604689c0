"""Reads a warehouse for a program that runs for long, without keeping its writers out."""

import queue
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from markerhouse.warehouse.connection import reading
from markerhouse.warehouse.errors import LockedError
from markerhouse.warehouse.store import Store

Result = TypeVar("Result")
FileState = tuple[tuple[int, int, int], ...]

# Opening costs as much as ten queries, and one page's queries come close together.
_LINGER_SECONDS = 0.15
# A waiting writer tries for the lock more often than the pause is long.
_LONGEST_HOLD_SECONDS, _PAUSE_SECONDS = 1.0, 0.12
_WORKING_MEMORY = "300MB"


class ChangedError(LockedError):
    """The file is no longer as it was when the question began."""


def file_state(path: Path) -> FileState:
    """Differs after any write. It opens nothing, since closing the file would drop this process's lock."""
    states = []
    for file in (path, Path(f"{path.resolve()}.wal")):
        with suppress(FileNotFoundError):
            stat = file.stat()
            states.append((stat.st_ino, stat.st_mtime_ns, stat.st_size))
    return tuple(states)


@dataclass(frozen=True)
class _Read:
    state: FileState
    run: Callable[[Store], Any]
    outcome: Future[Any]


class BriefReader:
    """One thread has the file open, read-only, while other threads' reads keep coming, and no longer."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.was_locked = False
        self._reads: queue.SimpleQueue[_Read | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._serve, name="reader", daemon=True)
        self._thread.start()

    def read(self, state: FileState, run: Callable[[Store], Result]) -> Result:
        """Raises LockedError at once while a writer works, and ChangedError if one has since `state`."""
        outcome: Future[Result] = Future()
        self._reads.put(_Read(state, run, outcome))
        return outcome.result()

    def close(self) -> None:
        self._reads.put(None)
        self._thread.join(timeout=5)

    def _serve(self) -> None:
        while read := self._reads.get():
            opened = time.monotonic()
            try:
                with reading(self.path, may_upgrade=False, wait=False) as store:
                    self.was_locked = False
                    store.execute(f"SET memory_limit = '{_WORKING_MEMORY}'")
                    state = file_state(self.path)
                    while read:
                        if read.state != state:
                            raise ChangedError(f"{self.path.name} has changed meanwhile. Try again.")
                        read.outcome.set_result(read.run(store))
                        read = self._next() if time.monotonic() < opened + _LONGEST_HOLD_SECONDS else None
            except BaseException as error:
                self.was_locked = type(error) is LockedError
                if read:
                    read.outcome.set_exception(error)
            if time.monotonic() >= opened + _LONGEST_HOLD_SECONDS:
                time.sleep(_PAUSE_SECONDS)

    def _next(self) -> _Read | None:
        try:
            read = self._reads.get(timeout=_LINGER_SECONDS)
        except queue.Empty:
            return None
        if read is None:
            self._reads.put(None)
        return read

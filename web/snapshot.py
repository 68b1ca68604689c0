"""All that the explorer holds in memory, which is thrown away when the warehouse changes."""

import gc
import secrets
import threading
from collections.abc import Callable, Hashable
from functools import cached_property, partial
from pathlib import Path
from typing import TypeVar

import polars as pl

from markerhouse.models.asking.answer import Answer, Table
from markerhouse.models.open_cohorts import OpenCohorts
from markerhouse.report.figures.plots import Plot
from markerhouse.report.html.results import Results
from markerhouse.warehouse.caching.bounded_memory import BoundedMemory, frame_bytes
from markerhouse.warehouse.caching.brief_reader import BriefReader, FileState, file_state
from markerhouse.warehouse.caching.remembering import RecentMatrices, RememberingStore
from markerhouse.web.choices import Choices
from markerhouse.web.search import GeneIndex

Result = TypeVar("Result")

# A matrix of METABRIC's size must fit into half of its room, and so must a scan of 30 cohorts.
_ROOM_MIB = {"matrices": 420, "queries": 64, "scans": 128, "fits": 32, "summaries": 16}
# Cohorts remember every condition and model that they are asked, so they start afresh now and then.
_QUESTIONS_A_LANE = 500
_BYTES_A_FITTED_TUMOR = 400


class Lane:
    """Works out one answer at a time, and remembers it."""

    def __init__(self, open_cohorts: Callable[[], OpenCohorts], answers: BoundedMemory) -> None:
        self._open_cohorts = open_cohorts
        self._cohorts, self._asked = open_cohorts(), 0
        self._answers = answers
        self._turn = threading.Lock()

    def has(self, key: Hashable) -> bool:
        return self._answers.get(key) is not None

    def answer(self, key: Hashable, work: Callable[[OpenCohorts], Result]) -> Result:
        found: Result | None = self._answers.get(key)
        if found is None:
            with self._turn:
                # Another request may have asked the same meanwhile.
                if (found := self._answers.get(key)) is None:
                    self._asked += 1
                    if self._asked % _QUESTIONS_A_LANE == 0:
                        self._cohorts = self._open_cohorts()
                    found = work(self._cohorts)
                    self._answers.put(key, found, _bytes_of(found))
        return found


class Snapshot:
    """The warehouse in one `state`. Each kind of work has a lane, so that none waits for a slower kind."""

    def __init__(self, reader: BriefReader, state: FileState) -> None:
        self.state = state
        self.version = secrets.token_hex(6)
        self._memories = {name: BoundedMemory(room * 2**20) for name, room in _ROOM_MIB.items()}
        self.store = RememberingStore(reader, state, self._memories["queries"])
        self.results = Results(self.store)
        open_cohorts = partial(
            OpenCohorts, self.store, RecentMatrices(self.store, self._memories["matrices"])
        )
        self.fits, self.summaries, self.scans = (
            Lane(open_cohorts, self._memories[name]) for name in ("fits", "summaries", "scans")
        )

    def close(self) -> None:
        for memory in self._memories.values():
            memory.close()

    @cached_property
    def choices(self) -> Choices:
        return Choices(self.store)

    @cached_property
    def genes(self) -> GeneIndex:
        return GeneIndex(self.store)


class Snapshots:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._reader = BriefReader(path)
        self._latest: Snapshot | None = None
        self._lock = threading.Lock()

    def current(self) -> Snapshot:
        """Raises LockedError while a writer is at work."""
        with self._lock:
            state = file_state(self.path)
            if self._latest and self._latest.state != state:
                self._latest.close()
                self._latest = None
                # Cohorts and their caches refer to each other.
                gc.collect()
            if self._latest is None or self._reader.was_locked:
                self._reader.read(state, lambda store: None)
            self._latest = self._latest or Snapshot(self._reader, state)
            return self._latest

    def close(self) -> None:
        self._reader.close()


def _bytes_of(found: object) -> int:
    if isinstance(found, Answer):
        return _BYTES_A_FITTED_TUMOR * sum(len(fit.term.values) for fit in found.fits)
    rows = found.rows if isinstance(found, Table | Plot) else found
    return frame_bytes(rows) if isinstance(rows, pl.DataFrame) else 0

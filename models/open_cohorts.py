"""Opens cohorts by name, and remembers what is worked out about them."""

from collections.abc import Callable
from typing import Any, Protocol, TypeVar, cast

from markerhouse.warehouse.caching.curated_cache import CuratedCache
from markerhouse.warehouse.cohort import Cohort
from markerhouse.warehouse.store import Store

Result = TypeVar("Result")

# Only the genes that are read take up memory.
_ROOM_BYTES = 320 << 20


class Cohorts(Protocol):
    """A stage's `Job`, or `OpenCohorts` outside a build."""

    def open(self, name: str) -> Cohort: ...
    def remember(self, compute: Callable[..., Result], *arguments: str | None) -> Result: ...


class OpenCohorts:
    """A warehouse's cohorts, and all that has been worked out about them, while its data stays as it is."""

    def __init__(self, store: Store, cache: CuratedCache | None = None) -> None:
        self.store, self._cache = store, cache or CuratedCache(store, _ROOM_BYTES)
        self._memory: dict[object, Any] = {}

    def open(self, name: str) -> Cohort:
        return self.remember(OpenCohorts._open, name)

    def remember(self, compute: Callable[..., Result], *arguments: str | None) -> Result:
        if (compute, arguments) not in self._memory:
            self._memory[compute, arguments] = compute(self, *arguments)
        return cast(Result, self._memory[compute, arguments])

    def _open(self, name: str) -> Cohort:
        return Cohort(self.store, name, cache=self._cache)

"""Where gene blocks are worked on: this machine's threads, or a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import TypeVar

from threadpoolctl import threadpool_limits

from markerhouse import __version__
from markerhouse.warehouse.errors import UsageError
from markerhouse.warehouse.lookahead import map_ahead

Item = TypeVar("Item")
Result = TypeVar("Result")

# Past this many items in flight, the one thread that reads them cannot keep up, and memory only grows.
_MOST_AHEAD = 64
_WAIT_SECONDS = 15


@dataclass(frozen=True)
class Workers:
    """`threads`, one for each of `cores`, are always this machine's, for work on data too large to send."""

    executor: Executor
    count: int
    threads: Executor
    cores: int

    @property
    def are_local(self) -> bool:
        return self.executor is self.threads

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        return map_ahead(self.executor, function, items, min(2 * self.count, _MOST_AHEAD))


@contextmanager
def start_workers(cores: int, scheduler: str | None) -> Iterator[Workers]:
    with ExitStack() as stack:
        # Our matrices are small, and BLAS's own threads would spend longer waiting than working.
        stack.enter_context(threadpool_limits(1, "blas"))
        pool = ThreadPoolExecutor(cores)
        stack.callback(pool.shutdown, cancel_futures=True)
        executor, count = (pool, cores) if scheduler is None else stack.enter_context(_cluster(scheduler))
        yield Workers(executor, count, pool, cores)


@contextmanager
def _cluster(address: str) -> Iterator[tuple[Executor, int]]:
    try:
        from distributed import Client
    except ImportError:
        raise UsageError('--scheduler needs Dask. In the checkout, run: pip install ".[dask]"') from None
    try:
        client = Client(address, timeout=_WAIT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(f"No Dask scheduler answers at {address}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_WAIT_SECONDS)
        except TimeoutError:
            raise UsageError(f"The Dask scheduler at {address} has no workers. Start some.") from None
        # Another release could give other numbers under this one's name.
        try:
            releases = set(client.run(_release).values())
        except (ImportError, RuntimeError):
            releases = {"none"}
        if others := ", ".join(sorted(releases - {__version__})):
            raise UsageError(f"Install markerhouse {__version__} on the Dask workers, which have {others}.")
        yield client.get_executor(pure=False), max(1, sum(client.nthreads().values()))


def _release() -> str:
    import markerhouse

    return markerhouse.__version__

"""Opens warehouse files, and says what went wrong in the user's terms."""

import os
import re
import shutil
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import duckdb

from markerhouse import sql
from markerhouse.warehouse.errors import LockedError, MarkerhouseError, UsageError, WarehouseError
from markerhouse.warehouse.listener import say_of
from markerhouse.warehouse.schema import FORMAT_VERSION, create_schema, format_of
from markerhouse.warehouse.signals import stopping_cleanly
from markerhouse.warehouse.store import Store, identifier, literal

# Loads and builds work a block at a time, and more memory would only cache blocks that are never read again.
_WORKING_MEMORY = "400MB"
_CONFIG: dict[str, Any] = {
    # Users' DuckDB 1.4 clients must open the file.
    "storage_compatibility_version": "v1.4.0",
    "autoinstall_known_extensions": False,
    # So that a query for many genes, in many matrices, still skips the values of all the others.
    "dynamic_or_filter_threshold": 5000,
    "python_enable_replacements": False,
}
# Threads of one process share a DuckDB instance and its file lock, so they take turns.
_turns: dict[Path, threading.RLock] = {}
# Upgraded copies, by the state of their originals. They are removed when the process ends.
_copies: dict[object, tempfile.TemporaryDirectory[str]] = {}
_warned: set[Path] = set()
WAIT_SECONDS = 5


@contextmanager
def reading(path: Path, *, may_upgrade: bool = True, wait: bool = True) -> Iterator[Store]:
    """A file of an older format is upgraded first, or else read through an upgraded copy."""
    with _existing(path, read_only=True, wait=wait) as store:
        if format_of(store, path) == FORMAT_VERSION:
            yield _with_warning(store, path)
            return
    readable = path if may_upgrade and _upgrades_in_place(path) else _upgraded_copy(path, path)
    with _existing(readable, read_only=True, wait=wait) as store:
        yield _with_warning(store, path)


@contextmanager
def writing(path: Path, *, create: bool = False, wait: bool = True) -> Iterator[Store]:
    """With `create`, a missing warehouse is made, and appears only if the block succeeds."""
    if "?" in str(path.resolve()):
        # DuckDB takes what follows for a web address's query, and looks for its log in the wrong place.
        raise UsageError(f"Cannot write to {path.resolve()}, whose path has a question mark. Rename it.")
    with (
        _turn(path),
        _new(path) if create and not path.exists() else _existing(path, read_only=False, wait=wait) as store,
    ):
        store.execute(f"SET memory_limit = '{_WORKING_MEMORY}'")
        if (version := format_of(store, path)) < FORMAT_VERSION:
            from markerhouse.warehouse.changes.upgrade import upgrade

            with in_memory() as model:
                create_schema(model)
                upgrade(store, version, model)
            say_of(
                path, f"Upgraded {path.name} from format {version} to {FORMAT_VERSION}, keeping every row."
            )
        yield store


@contextmanager
def rehearsal(path: Path) -> Iterator[Store]:
    """A copy in memory of all but the matrices' values, in which changes can be tried."""
    with in_memory() as store:
        store.is_rehearsal = True
        create_schema(store)
        if path.exists():
            with reading(path, may_upgrade=False) as original:
                for table in sql.folder("tables"):
                    if table not in {"_values", "_format"}:
                        store.insert(table, original.select(table))
        yield store


@contextmanager
def in_memory() -> Iterator[Store]:
    with closing(duckdb.connect(config={**_CONFIG, "temp_directory": ""})) as connection:
        yield Store(connection)


def attach(store: Store, name: str, path: Path, *, read_only: bool = True) -> None:
    with _explained(path):
        mode = "READ_ONLY" if read_only else "READ_WRITE"
        store.execute(f"ATTACH {literal(str(path.resolve()))} AS {identifier(name)} (TYPE duckdb, {mode})")


def attach_to_read(store: Store, name: str, path: Path, asker: Path) -> None:
    """Another warehouse, in today's format, or any DuckDB file. It is never changed."""
    attach(store, name, path)
    with suppress(duckdb.CatalogException):
        if store.column(f"SELECT version < {FORMAT_VERSION} FROM {identifier(name)}.main._format") == [True]:
            store.execute(f"DETACH {identifier(name)}")
            attach(store, name, _upgraded_copy(path, asker))


def file_state(path: Path) -> object:
    """Differs once a warehouse or its log has been written to."""
    files = [file for file in (path.resolve(), Path(f"{path.resolve()}.wal")) if file.exists()]
    return tuple((file, file.stat().st_mtime_ns, file.stat().st_size) for file in files)


def _with_warning(store: Store, path: Path) -> Store:
    if path not in _warned and store.rows("SELECT 1 FROM _carried_runs LIMIT 1"):
        _warned.add(path)
        say_of(
            path,
            f"Warning: {path.name} has results from an earlier release. "
            "`status` shows those of older methods, and `build` replaces them.",
        )
    return store


def _upgrades_in_place(path: Path) -> bool:
    # Root could write to a file that its owner has marked read-only.
    if path.stat().st_mode & 0o222:
        with suppress(MarkerhouseError), writing(path, wait=False):
            return True
    return False


def _upgraded_copy(path: Path, asker: Path) -> Path:
    with _existing(path, read_only=True):
        state = file_state(path)
        if state not in _copies:
            say_of(asker, f"{path.name} has an older format, and is read through an upgraded temporary copy.")
            folder = tempfile.TemporaryDirectory(prefix="markerhouse-")
            # The log first, since closing the file itself gives up this process's lock on it.
            with suppress(FileNotFoundError):
                shutil.copyfile(f"{path.resolve()}.wal", Path(folder.name, "upgraded.duckdb.wal"))
            with writing(Path(shutil.copyfile(path, Path(folder.name, "upgraded.duckdb")))):
                _copies[state] = folder
    return Path(_copies[state].name, "upgraded.duckdb")


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """A scratch file on the same disk as `path`, so that it can take its place in one step."""
    target = path.resolve()
    with (
        stopping_cleanly(),
        tempfile.TemporaryDirectory(
            prefix=f".{target.name[:100]}.", suffix=".draft", dir=target.parent
        ) as folder,
    ):
        yield Path(folder) / target.name


@contextmanager
def _existing(path: Path, *, read_only: bool, wait: bool = True) -> Iterator[Store]:
    if not path.exists():
        raise UsageError(
            f"There is no warehouse at {path}. Name one with --db, or start one with `markerhouse load`."
        )
    with _turn(path), _explained(path):
        while True:
            inode = path.stat().st_ino
            with _connect(path, read_only=read_only, wait=wait) as store:
                # Otherwise `compact` has just put another file in its place.
                if path.stat().st_ino == inode:
                    yield store
                    return


@contextmanager
def _new(path: Path) -> Iterator[Store]:
    if not path.resolve().parent.is_dir():
        raise UsageError(f"Cannot create {path}: the folder {path.parent} does not exist.")
    if (log := Path(f"{path.resolve()}.wal")).exists():
        # DuckDB would refuse to open the new file beside it.
        raise UsageError(
            f"Cannot create {path}: {log.name} is left from an earlier warehouse of that name. "
            "Keep it with that file if you moved it, or else delete it."
        )
    with _explained(path), draft_of(path) as draft:
        with _connect(draft, read_only=False) as store:
            with store.transaction():
                create_schema(store)
            yield store
            store.execute("CHECKPOINT")
        _publish(draft, path.resolve())


def _publish(draft: Path, path: Path) -> None:
    try:
        # Unlike a rename, a link never replaces a warehouse that another command has made meanwhile.
        os.link(draft, path)
    except OSError:
        if path.exists():
            raise LockedError(
                f"Another command created {path} at the same time. Run this one again."
            ) from None
        draft.rename(path)  # Some file systems have no links.


@contextmanager
def _connect(path: Path, *, read_only: bool, wait: bool = False) -> Iterator[Store]:
    with closing(_when_free(path, read_only, WAIT_SECONDS if wait else 0)) as connection:
        connection.execute("SET enable_progress_bar = false")
        # DuckDB would name its folder for spilled data after the path, prefix and all.
        spill = (
            Path(tempfile.gettempdir(), f"markerhouse-{os.urandom(8).hex()}")
            if read_only
            else f"{path.resolve()}.tmp"
        )
        connection.execute(f"SET temp_directory = {literal(str(spill))}")
        yield Store(connection)


def _when_free(path: Path, read_only: bool, seconds: float) -> duckdb.DuckDBPyConnection:
    tries = 0
    while True:
        try:
            # The prefix stops DuckDB from taking a CSV or SQLite file for a database.
            return duckdb.connect(f"duckdb:{path.resolve()}", read_only=read_only, config=_CONFIG)
        except duckdb.IOException as error:
            if tries >= 20 * seconds or not (holder := _holder(error)):
                raise
        if not tries:
            say_of(path, f"Waiting up to {seconds} seconds for {holder} to close {path.name}.")
        tries += 1
        time.sleep(0.05)


def _holder(error: Exception) -> str | None:
    """Who has the file's lock, if that is what went wrong."""
    if not re.search("Could not set lock|being used by another process", str(error)):
        return None
    found = re.search(r"(?:held|open) in\s+(.+?\(PID \d+\))", str(error))
    return found[1] if found else "another program"


def _turn(path: Path) -> threading.RLock:
    return _turns.setdefault(path.resolve(), threading.RLock())


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except duckdb.InterruptException:
        raise KeyboardInterrupt from None
    except (duckdb.Error, OSError) as error:
        if explanation := _explanation(path, error):
            raise explanation from error
        raise


def is_disk_full(error: Exception) -> bool:
    return any(words in str(error) for words in ("No space left", "quota exceeded", "File too large"))


def _explanation(path: Path, error: Exception) -> WarehouseError | None:
    message = str(error)
    if holder := _holder(error):
        return LockedError(
            f"{path} is in use by {holder}. Wait for it to finish, or close its connection, and try again."
        )
    if "Unique file handle conflict" in message or "different configuration" in message:
        return LockedError(f"This process has its own DuckDB connection to {path}. Close it and try again.")
    if "not a valid DuckDB database" in message or ("Is a directory" in message and path.is_dir()):
        return WarehouseError(f"{path} is not a markerhouse warehouse. Give another --db.")
    if is_disk_full(error):
        return WarehouseError(
            f"The disk is full. {path} keeps all that was committed; free space and try again."
        )
    if "Read-only file system" in message or "Permission denied" in message:
        return WarehouseError(
            f"No permission to use {path} or to write in its folder. Check their owner and mode."
        )
    if isinstance(error, duckdb.IOException | duckdb.SerializationException | duckdb.FatalException):
        return WarehouseError(f"Cannot use {path}: {message}")
    return None

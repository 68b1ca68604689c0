"""Writes users' output files whole or not at all."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

from markerhouse.warehouse.connection import draft_of, reading
from markerhouse.warehouse.errors import UsageError

_LONGEST_PART = 40
# A study is loaded from these, but its sources are the files that they name or hold.
_NEVER_WRITTEN = re.compile(r"(?i)\.(toml|zip|tgz|tar(\.\w+)?)$")


def safe_name(kind: str, *names: str) -> str:
    """A file's stem, without a folder. A digest keeps apart names that had to be changed."""
    parts = [re.sub(r"[^\w.-]|\.\.", "_", name, flags=re.ASCII)[:_LONGEST_PART] for name in names]
    if parts != list(names):
        parts.append(sha256(repr(list(names)).encode()).hexdigest()[:6])
    return "_".join([kind, *parts])


@contextmanager
def replacing(path: Path, warehouses: Iterable[Path] = ()) -> Iterator[Path]:
    """A draft to write, which takes the place of `path` when the block succeeds.

    Never over a warehouse, a study file, an archive, or a file that one of `warehouses` has loaded.
    """
    if path.exists() and not path.is_file():
        raise UsageError(f"Cannot write {path}: it is not an ordinary file. Give a file's name.")
    try:
        target = path.resolve()
        if _is_database(target) or (target.suffix == ".wal" and _is_database(target.with_suffix(""))):
            raise UsageError(f"{path} is a warehouse, or its log. Give the output another name.")
        if target.exists() and _NEVER_WRITTEN.search(target.name):
            raise UsageError(f"{path} is a study file or an archive. Give the output another name.")
        for warehouse in warehouses:
            spare_sources(path, warehouse)
        with draft_of(path) as draft:
            yield draft
            draft.replace(path.resolve())
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror or error}.") from error


def spare_sources(path: Path, warehouse: Path, *, by_name: bool = True) -> None:
    """Refuses an existing file that has a source's content or name, or lies in a loaded folder.

    A warehouse keeps no paths, so the name is all that tells a source which was edited after its load.
    """
    if not path.is_file():
        return
    from markerhouse.warehouse.digests import checksum

    with reading(warehouse, may_upgrade=False) as store:
        sources = store.rows("SELECT file, sha256 FROM sources")
    names, checksums, target = (
        {name for name, _ in sources},
        {sha256 for _, sha256 in sources},
        path.resolve(),
    )
    if not checksums.isdisjoint(map(checksum, [target, *(up for up in target.parents if up.name in names)])):
        raise UsageError(f"{path} is a source of {warehouse.name}. Write to another place.")
    if by_name and target.name in names:
        raise UsageError(
            f"{path} is named like a source of {warehouse.name}. Write to another place, or delete it first."
        )


def _is_database(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        # A checksum, the word DUCK, and a version number of eight bytes.
        return re.match(rb"(?s).{8}DUCK..\0{6}", file.read(20)) is not None

"""The one gateway through which SQL reaches an open warehouse."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from string import Template
from typing import TYPE_CHECKING, Any

import duckdb

from markerhouse.warehouse.readers import Readers

if TYPE_CHECKING:
    import polars as pl
    from numpy.typing import NDArray


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: str) -> str:
    """For the few statements that take no parameters."""
    return "'" + text.replace("'", "''") + "'"


class Store:
    """A keyword given with a statement is a `$parameter`, or a table if it holds a data frame."""

    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self.connection = connection
        self.is_rehearsal = False
        self._readers: Readers | None = None

    def frame(self, statement: str, /, **given: Any) -> pl.DataFrame:
        with self.bound(given) as parameters:
            rows: pl.DataFrame = self.connection.sql(statement, params=parameters).pl()
            return rows

    def numbers(self, statement: str, expected: int, /, **given: int) -> NDArray[Any]:
        """A long column of about `expected` numbers, read-only, with NaN for NULL."""
        # It brings in Polars, which a plain query has no use for.
        from markerhouse.warehouse.missing import with_nan

        # With parameters, or in several batches, the rows would be copied once more.
        filled = Template(statement).substitute({name: int(value) for name, value in given.items()})
        with (
            _interruptible(),
            self._readers.one() if self._readers else nullcontext(self.connection) as reader,
        ):
            return with_nan(reader.sql(filled).pl(batch_size=expected).to_series())

    def rows(self, statement: str, /, **given: Any) -> list[tuple[Any, ...]]:
        with self.bound(given) as parameters:
            return self.connection.execute(statement, parameters).fetchall()

    def column(self, statement: str, /, **given: Any) -> list[Any]:
        return [row[0] for row in self.rows(statement, **given)]

    def execute(self, statement: str, /, **given: Any) -> None:
        self.rows(statement, **given)

    def select(self, table: str, /, *columns: str, **key: Any) -> pl.DataFrame:
        """A table's rows whose columns equal `key`, in the named columns or else all."""
        chosen = ", ".join(map(identifier, columns)) or "*"
        return self.frame(f"SELECT {chosen} FROM {identifier(table)} WHERE {_matching(key)}", **key)

    def delete(self, table: str, /, **key: Any) -> None:
        self.execute(f"DELETE FROM {identifier(table)} WHERE {_matching(key)}", **key)

    def delete_each(self, table: str, keys: pl.DataFrame) -> None:
        """`delete` for every row of `keys`, in one statement."""
        tests = [f"t.{name} IS NOT DISTINCT FROM _keys.{name}" for name in map(identifier, keys.columns)]
        self.execute(f"DELETE FROM {identifier(table)} t USING _keys WHERE {' AND '.join(tests)}", _keys=keys)

    def update(self, table: str, key: Mapping[str, Any], /, **changes: Any) -> None:
        assignments = ", ".join(f"{identifier(name)} = ${name}" for name in changes)
        self.execute(f"UPDATE {identifier(table)} SET {assignments} WHERE {_matching(key)}", **key, **changes)

    def insert(self, table: str, rows: pl.DataFrame | None = None, /, **constants: Any) -> None:
        """Add a frame's rows, by column name, with `constants` in every one; or, without a frame, one row."""
        columns = [f"${name} AS {identifier(name)}" for name in constants]
        target = f"INSERT INTO {identifier(table)} BY NAME SELECT "
        if rows is None:
            self.execute(target + ", ".join(columns), **constants)
        elif not rows.is_empty():
            new_rows = rows.drop(constants, strict=False)
            self.execute(target + ", ".join([*columns, "* FROM _new_rows"]), _new_rows=new_rows, **constants)

    @contextmanager
    def scanning(self, threads: int) -> Iterator[None]:
        """While no matrix changes, so many threads may ask for `numbers` at once, beside other statements."""
        try:
            with closing(Readers(self.connection, threads)) as self._readers:
                yield
        finally:
            self._readers = None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        try:
            with _interruptible(), self._room():
                self.execute("BEGIN")
                yield
                self.execute("COMMIT")
        except BaseException:
            # After a fatal error there is nothing left to roll back, and the first error is the one to show.
            with suppress(duckdb.Error):
                self.connection.rollback()
            raise

    @contextmanager
    def bound(self, given: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
        frames = {name for name, value in given.items() if hasattr(value, "__arrow_c_stream__")}
        try:
            with _interruptible(), self._room():
                for name in frames:
                    self.connection.register(name, given[name])
                yield {name: value for name, value in given.items() if name not in frames}
        finally:
            with suppress(duckdb.Error):
                for name in frames:
                    self.connection.unregister(name)

    def _room(self) -> AbstractContextManager[None]:
        return self._readers.leaving_room() if self._readers else nullcontext()


@contextmanager
def _interruptible() -> Iterator[None]:
    """DuckDB catches Ctrl-C, and raises an error of another kind in its place."""
    try:
        yield
    except (RuntimeError, duckdb.InvalidInputException) as error:
        if re.search(r"^Query interrupted$|object registered as .* failed: KeyboardInterrupt", str(error)):
            raise KeyboardInterrupt from None
        raise


def _matching(key: Mapping[str, Any]) -> str:
    # Equality lets DuckDB skip row groups; the other form is for NULL.
    tests = [
        f"{identifier(name)} {'IS NOT DISTINCT FROM' if value is None else '='} ${name}"
        for name, value in key.items()
    ]
    return " AND ".join(tests) or "true"

"""The runs that a build knows of, and the rows that wait to be committed with them."""

import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import polars as pl
import polars.selectors as cs

from markerhouse.warehouse.missing import finite
from markerhouse.warehouse.runs import Run, Unit, commit_runs
from markerhouse.warehouse.store import Store, identifier

# A stage's name and its whole unit, as in `runs.row_key`.
RunName = frozenset[tuple[str, str | None]]

# Finished runs wait this long, so that small ones share a transaction.
_WAIT_SECONDS = 1.0
_MANY_ROWS = 10_000
# With so many blocks left for each worker, a scan outlasts a commit.
_LONG_SCAN = 4


class Entry(NamedTuple):
    fingerprint: str
    status: str
    notes: str
    outputs: list[str]


def run_name(stage: str, unit: Unit) -> RunName:
    return frozenset({"stage": stage, **unit}.items())


class Ledger:
    """`entries` has every current run, committed or waiting."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.entries = self._committed()
        self._waiting: dict[RunName, Run] = {}
        self._replaced: set[str] = set()
        self._since = 0.0
        self._waiting_rows = 0
        self._no_rows: dict[str, pl.DataFrame] = {}

    def add(self, run: Run) -> None:
        if not self._waiting:
            self._since = time.monotonic()
        self._waiting_rows += sum(map(len, run.outputs.values()))
        name = run_name(run.stage, run.key)
        self._waiting[name], earlier = run, self.entries.get(name)
        self.entries[name] = Entry(run.fingerprint, run.status, "\n".join(run.notes), list(run.outputs))
        if earlier:
            self._replaced.add(earlier.fingerprint)
        if earlier and earlier.fingerprint != run.fingerprint:
            # What rested on the earlier run goes with it.
            self.commit()
            self.entries = self._committed()
        self.commit_if_due()

    def commit_if_due(self, rounds_left: float = 0) -> None:
        """`rounds_left` is how many blocks each worker has yet to scan.

        During a scan a commit holds nobody up, so between scans runs wait twice as long for the next.
        """
        waited = time.monotonic() - self._since
        is_hidden = rounds_left >= _LONG_SCAN and self._waiting_rows > _MANY_ROWS
        if is_hidden or waited > (_WAIT_SECONDS if rounds_left >= 1 else 2 * _WAIT_SECONDS):
            self.commit()

    def rows(self, stage: str, table: str, unit: Unit, columns: Sequence[str]) -> pl.DataFrame:
        """What a stage has written to a table for a unit, in some columns or else all."""
        name = run_name(stage, unit)
        has_rows = name in self.entries and table in self.entries[name].outputs
        if has_rows and name not in self._waiting:
            return self._store.select(table, *columns, **unit)
        if table not in self._no_rows:
            self._no_rows[table] = self._store.frame(f"FROM {identifier(table)} LIMIT 0")
        rows = no_rows = self._no_rows[table].select(columns or pl.all())
        if has_rows:
            held = finite(
                self._waiting[name].rows(table).select(cs.by_name(no_rows.columns, require_all=False))
            )
            rows = pl.concat(
                [no_rows, held.cast({key: no_rows.schema[key] for key in held.columns})], how="diagonal"
            )
        return rows

    def columns(
        self, table: str, columns: Sequence[str], cohorts: list[str], key: Mapping[str, str]
    ) -> pl.DataFrame:
        """Some columns of the cohorts' rows that match `key`."""
        if any(table in run.outputs for run in self._waiting.values()):
            self.commit()
        tests = ["cohort IN $cohorts::VARCHAR[]", *(f"{identifier(name)} = ${name}" for name in key)]
        chosen = f"SELECT {', '.join(map(identifier, columns))} FROM {identifier(table)}"
        return self._store.frame(f"{chosen} WHERE {' AND '.join(tests)}", cohorts=cohorts, **key)

    def commit(self) -> None:
        runs, replaced = list(self._waiting.values()), self._replaced
        self._waiting, self._replaced, self._waiting_rows = {}, set(), 0
        if runs:
            commit_runs(self._store, runs, replaced)

    def _committed(self) -> dict[RunName, Entry]:
        rows = self._store.rows(f"SELECT row_key, {', '.join(Entry._fields)} FROM runs")
        return {frozenset(tuple(part.values()) for part in key): Entry(*entry) for key, *entry in rows}

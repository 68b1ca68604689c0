"""The record of stage runs, and the removal of results that are no longer current."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

import polars as pl

from markerhouse import __version__, sql
from markerhouse.warehouse.digests import digest
from markerhouse.warehouse.missing import finite
from markerhouse.warehouse.store import Store
from markerhouse.warehouse.wording import examples

# A cohort (None for the whole warehouse) and an item of `_inputs`.
Input = tuple[str | None, str]
# The key columns of a run's rows: {"cohort": A}, {"cohort": A, "scored_cohort": B} and so on, or {} for the
# whole warehouse. A key that ends in `cohort` names one.
Unit = dict[str, str | None]

# Handing rows to DuckDB copies them.
_ROWS_AT_ONCE = 250_000
# The columns of `runs` whose types a few rows may not show.
_NESTED = {
    "inputs": pl.List(pl.Struct(dict.fromkeys(["cohort", "item", "fingerprint"], pl.String))),
    "upstream": pl.List(pl.String),
    "outputs": pl.List(pl.String),
    "row_key": pl.List(pl.Struct(dict.fromkeys(["name", "value"], pl.String))),
}


@dataclass(frozen=True)
class Run:
    stage: str
    version: int
    key: Unit
    status: str
    notes: list[str]
    inputs: dict[Input, str | None]
    upstream: set[str]
    outputs: dict[str, pl.DataFrame]
    seconds: float
    finished_at: datetime = field(default_factory=lambda: datetime.now(UTC).replace(tzinfo=None))

    @property
    def row_key(self) -> dict[str, str | None]:
        return {"stage": self.stage, **self.key}

    @cached_property
    def sorted_inputs(self) -> list[dict[str, str | None]]:
        ordered = sorted(self.inputs, key=lambda name: (name[0] or "", name[1]))
        return [{"cohort": name[0], "item": name[1], "fingerprint": self.inputs[name]} for name in ordered]

    @cached_property
    def fingerprint(self) -> str:
        return digest(self.stage, self.version, self.key, self.sorted_inputs, sorted(self.upstream))

    def rows(self, table: str) -> pl.DataFrame:
        """With their key. As text, it would take 16 bytes in each of millions of rows."""
        key = _key_in(table, self.row_key)
        return self.outputs[table].with_columns(**{name: pl.lit(key[name], pl.Categorical) for name in key})


def cohorts_of(unit: Unit) -> list[str | None]:
    return [name for key, name in unit.items() if key.endswith("cohort")]


def current_inputs(store: Store) -> dict[Input, str | None]:
    return {(cohort, item): fingerprint for cohort, item, fingerprint in store.rows("FROM _inputs")}


def commit_runs(store: Store, runs: Sequence[Run], replaced: set[str]) -> None:
    """Store the runs' rows together with their records, in place of the runs with `replaced` fingerprints."""
    parts = defaultdict(list)
    for run in runs:
        for table in run.outputs:
            parts[table].append(run.rows(table))
    with store.transaction():
        if replaced:
            _discard(store, store.select("runs").filter(pl.col("fingerprint").is_in(replaced)))
        for table, frames in parts.items():
            for rows in pl.concat(frames, how="diagonal_relaxed").iter_slices(_ROWS_AT_ONCE):
                store.insert(table, finite(rows.rechunk()))
        records = [_record(run) for run in runs]
        store.insert("runs", pl.DataFrame(records, schema_overrides=_NESTED, infer_schema_length=None))
        if replaced - {run.fingerprint for run in runs}:
            discard_stale(store)


def _record(run: Run) -> dict[str, Any]:
    cohort, other_cohort, *_ = *cohorts_of(run.key), None, None
    return {
        "stage": run.stage,
        "cohort": cohort,
        "other_cohort": other_cohort,
        "status": run.status,
        "notes": "\n".join(run.notes),
        "method_version": run.version,
        "markerhouse_version": __version__,
        "inputs": run.sorted_inputs,
        "upstream": sorted(run.upstream),
        "outputs": sorted(run.outputs),
        "row_key": [{"name": name, "value": value} for name, value in run.row_key.items()],
        "fingerprint": run.fingerprint,
        "finished_at": run.finished_at,
        "seconds": run.seconds,
    }


def discard_stale(store: Store) -> list[str]:
    """Delete every result whose inputs have changed, and all that rests on it. Returns notes for the user."""
    lost: dict[str, set[str]] = {}
    kept = {None, *store.column("SELECT cohort FROM _cohorts")}
    while not (stale := store.frame(sql.text("checks/runs_are_current"))).is_empty():
        _discard(store, stale)
        for stage, *cohorts in stale.filter(status="built").select("stage", "cohort", "other_cohort").rows():
            if kept.issuperset(cohorts):
                lost.setdefault(cohorts[0] or "the warehouse", set()).add(stage)
    return [
        f"Removed the outdated results of {cohort}: {examples(sorted(stages), 20)}. `build` makes them again."
        for cohort, stages in sorted(lost.items())
    ]


def older_runs(store: Store, versions: dict[str, int]) -> pl.DataFrame:
    """The runs that rest on a method which has since changed, given each stage's version now."""
    stages = pl.DataFrame(
        {"stage": list(versions), "version": list(versions.values())},
        schema_overrides={"stage": pl.String, "version": pl.Int32},
    )
    return store.frame(sql.text("select/older_runs"), stages=stages)


def discard_other_versions(store: Store, versions: dict[str, int]) -> list[str]:
    """Delete the `older_runs` with their results, so that no new result can rest on one. Returns notes."""
    older = older_runs(store, versions)
    with store.transaction():
        if stages := older["stage"].unique().sort().to_list():
            _discard(store, older)
        store.delete("_carried_runs")
    return [f"Removed the results of older methods: {examples(stages, 20)}."] if stages else []


def _discard(store: Store, runs: pl.DataFrame) -> None:
    keys = defaultdict(list)
    for outputs, row_key in runs.select("outputs", "row_key").iter_rows():
        for table in outputs:
            keys[table].append(_key_in(table, {part["name"]: part["value"] for part in row_key}))
    for table, found in keys.items():
        if found[0]:
            store.delete_each(table, pl.DataFrame(found, dict.fromkeys(found[0], pl.String)))
        else:
            store.delete(table)
    for table in ("runs", "_carried_runs"):
        store.delete_each(table, runs.select("fingerprint"))


def _key_in(table: str, row_key: dict[str, Any]) -> dict[str, Any]:
    if table == "funnels":
        # The one table that stages share, and in which a warehouse's rows stand beside its cohorts'.
        return {"cohort": None, **row_key}
    return {name: value for name, value in row_key.items() if name != "stage"}

"""Runs what is missing, after what it depends on, and commits each unit with its record."""

import functools
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl

from markerhouse.stages.engine.job import Job
from markerhouse.stages.engine.ledger import Ledger, RunName, run_name
from markerhouse.stages.engine.stage import Registry, Results, Skip, Stage
from markerhouse.stages.engine.summary import Finished, summary
from markerhouse.stages.engine.workers import Workers, start_workers
from markerhouse.warehouse.caching.curated_cache import CuratedCache
from markerhouse.warehouse.cohort import Cohort, require_cohort
from markerhouse.warehouse.connection import writing
from markerhouse.warehouse.errors import UsageError
from markerhouse.warehouse.listener import Listener
from markerhouse.warehouse.lookahead import usable_cores
from markerhouse.warehouse.runs import Run, Unit, cohorts_of, current_inputs, discard_other_versions
from markerhouse.warehouse.store import Store
from markerhouse.warehouse.wording import examples, suggestion

# Room for a genome on some 3,000 tumors, which then is read once however many stages scan it.
_CACHE_BYTES = 320 << 20


def build(
    path: Path,
    stages: Registry,
    names: Sequence[str],
    cohorts: Sequence[str],
    *,
    force: bool,
    threads: int | None,
    scheduler: str | None,
    listener: Listener,
) -> pl.DataFrame:
    """Build the named stages (or all) for the given cohorts (or all). Returns the new rows of `runs`."""
    for name in names:
        if name not in stages.names:
            raise UsageError(f"There is no stage {name}. {suggestion(name, stages.names)}")
    if threads is not None and threads < 1:
        raise UsageError(f"--threads takes a whole number of at least 1, not {threads}.")
    cores = threads or usable_cores()
    with writing(path) as store, store.scanning(cores), start_workers(cores, scheduler) as workers:
        for cohort in cohorts:
            require_cohort(store, cohort)
        stored = store.column("SELECT DISTINCT stage FROM runs")
        # A stage on its own reads each value once, so keeping them would only cost time.
        cache = CuratedCache(store, _CACHE_BYTES, keeps_reads=len(names) != 1)
        with cache.filling(cohorts or store.column("SELECT cohort FROM _cohorts"), _spare_threads(workers)):
            from markerhouse.stats.compiled import on_first_compile

            wanted = [stages[name] for name in stages.names if name in names or not names]
            versions = {name: stages[name].version for name in stages.names if name in stored}
        for note in discard_other_versions(store, versions):
            listener.say(note)
        runner = Runner(store, cache, workers, listener, stages, set(cohorts))
        try:
            with on_first_compile(
                lambda: listener.say("Compiling the numerical kernels; later builds reuse them.")
            ):
                return runner.build(wanted, by_name=bool(names), force=force)
        finally:
            # Runs that finished before an error or an interruption are kept.
            runner.ledger.commit()


class Runner:
    def __init__(
        self,
        store: Store,
        cache: CuratedCache,
        workers: Workers,
        listener: Listener,
        stages: Registry,
        chosen: set[str],
    ) -> None:
        self.store = store
        self.workers = workers
        self.listener = listener
        self.memory: dict[object, dict[object, tuple[Any, Job]]] = {}
        self.made_ahead: dict[RunName, Any] = {}
        self._writer_of = functools.cache(stages.writer_of)
        self._is_warm = False
        self._chosen = chosen
        self._inputs = current_inputs(store)
        self.cohort_names = sorted(name for name, item in self._inputs if name and item == "tumors")
        loaded = store.column("SELECT cohort FROM _cohorts WHERE parent IS NULL")
        self.loaded_names = [name for name in self.cohort_names if name in loaded]
        self._cache = cache
        self._cohorts: dict[str, Cohort] = {}
        self._jobs: list[Job] = []
        self.ledger = Ledger(store)
        self._forced: set[str] = set()
        self._done: dict[RunName, Finished] = {}

    def build(self, wanted: list[Stage], *, by_name: bool, force: bool) -> pl.DataFrame:
        started = time.perf_counter()
        self._forced = {stage.name for stage in wanted} if force else set()
        for name in self.store.column("SELECT cohort FROM _cohorts ORDER BY cohort"):
            if name not in self.cohort_names and self.is_chosen({"cohort": name}):
                self.listener.say(f"Skipped {name}: it has no tumors with expression.")
        for stage in wanted:
            with self.working_on(Job(self, stage.name, {})) as planner:
                units = list(stage.units(planner))
            # A warehouse-wide unit needs every cohort, so a build of some runs it only by name.
            units = [unit for unit in units if self.is_chosen(unit) or (not cohorts_of(unit) and by_name)]
            for unit in units:
                self._ensure(stage, unit)
            self._tell_skips(stage, units, also_earlier=by_name)
        self.ledger.commit()
        done, seconds = list(self._done.values()), time.perf_counter() - started
        self.listener.say(summary(done, seconds) if done else "Everything is up to date.")
        made = [entry.fingerprint for name, entry in self.ledger.entries.items() if name in self._done]
        runs = self.store.select("runs").filter(pl.col("fingerprint").is_in(made)).sort("finished_at")
        return runs.select("stage", "cohort", "other_cohort", "status", "notes", "seconds")

    def is_chosen(self, unit: Unit) -> bool:
        return not self._chosen or not self._chosen.isdisjoint(cohorts_of(unit))

    def cohort(self, name: str) -> Cohort:
        if name not in self._cohorts:
            self._cohorts[name] = Cohort(
                self.store,
                name,
                lambda *read: self._jobs[-1].inputs.add(read),
                self._cache,
                self.workers.count,
            )
        return self._cohorts[name]

    def is_due(self, table: str, unit: Unit) -> bool:
        """Whether the run that writes a unit's rows of a table is still to be made."""
        return self._is_due(self._writer_of(table), unit)

    def require(self, table: str, unit: Unit) -> str:
        """The fingerprint of the run that writes a unit's rows of a table."""
        return self._ensure(self._writer_of(table), unit)

    def rows(self, table: str, unit: Unit, columns: Sequence[str] = ()) -> pl.DataFrame:
        return self.ledger.rows(self._writer_of(table).name, table, unit, columns)

    @contextmanager
    def working_on(self, job: Job) -> Iterator[Job]:
        self._jobs.append(job)
        try:
            yield job
        finally:
            self._jobs.pop()

    def _is_due(self, stage: Stage, unit: Unit) -> bool:
        name = run_name(stage.name, unit)
        # Stale runs are deleted by the change that outdates them, so a recorded run is a current one.
        return name not in self.ledger.entries or (stage.name in self._forced and name not in self._done)

    def _ensure(self, stage: Stage, unit: Unit) -> str:
        name = run_name(stage.name, unit)
        if self._is_due(stage, unit):
            self._done[name] = self._run(stage, unit)
        return self.ledger.entries[name].fingerprint

    def _run(self, stage: Stage, unit: Unit) -> Finished:
        if not self._is_warm:
            with self._cache.filling(self._chosen or self.cohort_names, _spare_threads(self.workers)):
                from markerhouse.stats.warm_up import warm_up

                warm_up()
            self._is_warm = True
        started = time.perf_counter()
        job = Job(self, f"{stage.name}, {_describe(unit)}" if unit else stage.name, unit)
        try:
            with self.working_on(job):
                status, results = "built", self._results(stage, job)
        except Skip as reason:
            status, results, job.notes = "skipped", {}, list(reason.args)
        if job.steps:
            steps = pl.DataFrame(job.steps, ["step", "genes"], orient="row")
            results = {**results, "funnels": steps.with_row_index("step_number", offset=1)}

        inputs = {read: self._inputs.get(read) for read in job.inputs}
        seconds = time.perf_counter() - started
        outputs = {table: rows for table, rows in results.items() if not rows.is_empty()}
        self.ledger.add(
            Run(stage.name, stage.version, unit, status, job.notes, inputs, job.upstream, outputs, seconds)
        )
        if status == "built":
            job.tell()
        return Finished(
            stage.name, unit.get("cohort"), status, job.notes, job.steps[-1] if job.steps else None
        )

    def _results(self, stage: Stage, job: Job) -> Results:
        for name in cohorts_of(job.unit):
            if name is not None and not self.cohort(name).tumors:
                raise Skip(f"{name} has no tumors with expression.")
        return stage.run(job)

    def _tell_skips(self, stage: Stage, units: list[Unit], *, also_earlier: bool) -> None:
        by_reason: dict[str, list[str]] = {}
        for unit in units:
            name = run_name(stage.name, unit)
            _, status, notes, _ = self.ledger.entries[name]
            if status == "skipped" and (also_earlier or name in self._done):
                by_reason.setdefault(notes.partition("\n")[0], []).append(_describe(unit))
        # Whoever names a stage is waiting for its results, and needs to know why there are none.
        tell = self.listener.say if also_earlier else self.listener.detail
        for reason, skipped in by_reason.items():
            tell(f"Skipped {stage.name} for {examples(skipped)}: {reason}")


def _spare_threads(workers: Workers) -> Executor | None:
    """For use while the main thread loads numba, which takes a second core and happens once."""
    return workers.threads if workers.cores > 1 and "markerhouse.stats.warm_up" not in sys.modules else None


def _describe(unit: Unit) -> str:
    cohorts = " with ".join(name or "signatures" for name in cohorts_of(unit)) or "the warehouse"
    rest = ", ".join(name for key, name in unit.items() if name and not key.endswith("cohort"))
    return f"{cohorts} ({rest})" if rest else cohorts

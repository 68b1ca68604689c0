"""What a stage is handed: its unit's data, other stages' results, and the means to spread work."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import AbstractContextManager
from functools import partial
from typing import Any, Protocol, TypeVar, cast

import polars as pl

from markerhouse import sql
from markerhouse.stages.engine.ledger import Ledger, RunName, run_name
from markerhouse.stages.engine.workers import Workers
from markerhouse.warehouse.cohort import Blocks, Cohort
from markerhouse.warehouse.connection import in_memory
from markerhouse.warehouse.listener import Listener
from markerhouse.warehouse.runs import Input, Unit, cohorts_of
from markerhouse.warehouse.store import Store

Item = TypeVar("Item")
Result = TypeVar("Result")


class Runner(Protocol):
    """What a job asks of the build that it is a part of."""

    store: Store
    workers: Workers
    listener: Listener
    ledger: Ledger
    cohort_names: list[str]
    loaded_names: list[str]
    memory: dict[object, dict[object, tuple[Any, Job]]]
    made_ahead: dict[RunName, Any]

    def cohort(self, name: str) -> Cohort: ...
    def is_chosen(self, unit: Unit) -> bool: ...
    def is_due(self, table: str, unit: Unit) -> bool: ...
    def require(self, table: str, unit: Unit) -> str: ...
    def rows(self, table: str, unit: Unit, columns: Sequence[str] = ()) -> pl.DataFrame: ...
    def working_on(self, job: Job) -> AbstractContextManager[Job]: ...


class Job:
    """One stage on one unit. All that it reads is recorded, and a change to any of it removes its results."""

    def __init__(self, runner: Runner, title: str, unit: Unit) -> None:
        self.unit = unit
        self.title = title
        self.notes: list[str] = []
        self.is_quiet = False
        self.steps: list[tuple[str, int]] = []
        self.inputs: set[Input] = {(name, "lineage") for name in cohorts_of(unit) if name is not None}
        self.upstream: set[str] = set()
        self._runner = runner

    @property
    def cohort(self) -> Cohort:
        """The unit's first cohort."""
        return self.open(str(self.unit["cohort"]))

    @property
    def threads(self) -> Executor:
        """The build's threads on this machine, for work whose data is too large to send to a cluster."""
        return self._runner.workers.threads

    def open(self, name: str) -> Cohort:
        return self._runner.cohort(name)

    def cohorts(self) -> list[Cohort]:
        """Every cohort that has analyzed tumors, by name."""
        self.inputs.add((None, "cohorts"))
        return [self.open(name) for name in self._runner.cohort_names]

    def loaded_cohorts(self) -> list[Cohort]:
        """`cohorts` without the subsets, so that no subset can change or outdate what rests on them."""
        self.inputs.add((None, "loaded_cohorts"))
        return [self.open(name) for name in self._runner.loaded_names]

    def shared_table(self, name: str) -> pl.DataFrame:
        """One that serves all cohorts, such as `genes`."""
        self.inputs.add((None, name))
        return self._runner.store.select(name)

    def require(self, table: str, /, **unit: str | None) -> None:
        """Rest on another run's rows, built first if need be, without reading them."""
        self.upstream.add(self._runner.require(table, unit))

    def result(self, table: str, /, *columns: str, **unit: str | None) -> pl.DataFrame:
        """Another run's rows, in no set order, built first if need be; none if that run was skipped.

        Naming `columns` spares reading the others.
        """
        self.require(table, **unit)
        return self._runner.rows(table, unit, columns)

    def results(
        self,
        table: str,
        cohorts: list[str],
        columns: Sequence[str],
        only: Mapping[str, Any] | None = None,
        /,
        **rest: str,
    ) -> pl.DataFrame:
        """Some columns of `result` for several cohorts, in one read. `rest` completes their units.

        `only` keeps the rows that have these values.
        """
        self.upstream |= {self._runner.require(table, {"cohort": name, **rest}) for name in cohorts}
        return self._runner.ledger.columns(table, columns, cohorts, {**rest, **(only or {})})

    def has_result(self, table: str, cohort: str) -> bool:
        """For listing units: whether a cohort has rows. Only the user's chosen cohorts are built for it."""
        if self._runner.is_chosen({"cohort": cohort}):
            self._runner.require(table, {"cohort": cohort})
        return not self._runner.rows(table, {"cohort": cohort}, ["cohort"]).is_empty()

    def select(self, name: str, /, **given: Any) -> pl.DataFrame:
        """Run `sql/select/NAME.sql`. It sees only the given frames, as tables, and $parameters."""
        with in_memory() as scratch:
            return scratch.frame(sql.text(f"select/{name}"), **given)

    def remember(
        self, compute: Callable[..., Result], *arguments: str | None, only_last: bool = False
    ) -> Result:
        """`compute(job, *arguments)`, worked out once in a build however many units ask for it.

        With `only_last`, for large values, asking with other arguments forgets the earlier answer.
        """
        memory = self._runner.memory.setdefault(compute, {})
        job = memory[arguments][1] if arguments in memory else Job(self._runner, self.title, {})
        try:
            if arguments not in memory:
                if only_last:
                    memory.clear()
                with self._runner.working_on(job):
                    memory[arguments] = compute(job, *arguments), job
            return cast(Result, memory[arguments][0])
        finally:
            # A skip rests on what was read too, or mending its cause would not undo it.
            self.inputs |= job.inputs
            self.upstream |= job.upstream

    def together(
        self, title: str, table: str, units: list[Unit], compute: Callable[[Job, list[Unit]], list[Result]]
    ) -> Result:
        """This unit's share of one pass over the data, which serves all of `units` that are still to run.

        What `compute` reads is not recorded, or each unit would rest on the others' inputs. So a unit must
        first read for itself all that its own share rests on. The user hears the notes of the pass, under
        `title`, in place of each unit's.
        """
        ahead, own = self._runner.made_ahead, run_name(table, self.unit)
        self.is_quiet = True
        if own not in ahead:
            due = [unit for unit in units if self._runner.is_due(table, unit)]
            with self._runner.working_on(Job(self._runner, title, self.unit)) as unrecorded:
                ahead.update(
                    zip((run_name(table, unit) for unit in due), compute(unrecorded, due), strict=True)
                )
            unrecorded.tell()
        return cast(Result, ahead.pop(own))

    def map(self, function: Callable[[Item], Result], items: Iterable[Item], total: int) -> Iterator[Result]:
        """`function` of each item, in order, on the build's threads or cluster. It must pickle."""
        return self._watched(self._runner.workers.map(function, items), total)

    def map_blocks(self, function: Callable[[pl.DataFrame], Result], blocks: Blocks) -> Iterator[Result]:
        """`map`, in which this machine's threads also read the blocks, and so never wait for the next."""
        if not self._runner.workers.are_local:
            return self.map(function, blocks, len(blocks))
        return self._watched(self.threads.map(partial(blocks.apply, function), blocks.genes), len(blocks))

    def scan(self, function: Callable[[pl.DataFrame], pl.DataFrame], blocks: Blocks) -> pl.DataFrame:
        """The rows that `function` gives for each block of genes, stacked, with null for NaN."""
        parts = list(self.map_blocks(function, blocks))
        return pl.concat(parts, how="diagonal_relaxed", rechunk=True).fill_nan(None)

    def note(self, text: str) -> None:
        """Tell the user, and keep in `runs`, what was used or found."""
        self.notes.append(text)

    def tell(self) -> None:
        if self.notes and not self.is_quiet:
            self._runner.listener.detail(f"{self.title}: {' '.join(self.notes)}")

    def funnel(self, step: str, genes: float) -> None:
        """Record how many genes a filter left."""
        self.steps.append((step, int(genes)))

    def _watched(self, results: Iterator[Result], total: int) -> Iterator[Result]:
        """Meanwhile, this thread tells the progress and commits earlier runs."""
        ledger, workers = self._runner.ledger, self._runner.workers.count
        ledger.commit_if_due(rounds_left=total / workers)
        for done, result in enumerate(results, start=1):
            self._runner.listener.progress(self.title, done, total)
            ledger.commit_if_due(rounds_left=(total - done) / workers)
            yield result

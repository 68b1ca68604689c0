"""Questions that are answered at once, with no build. None of them writes to the warehouse."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from markerhouse.api.methods.base import Handle, Names

if TYPE_CHECKING:
    import polars as pl

    from markerhouse.models.asking.answer import Answer, Table
    from markerhouse.models.open_cohorts import OpenCohorts


class Asking(Handle):
    def fit(
        self,
        term: str,
        *,
        cohort: Names | None = None,
        endpoint: str | None = None,
        where: str | None = None,
        subgroup: str | None = None,
        covariates: Names | None = None,
        strata: Names | None = None,
        horizon: float | None = None,
        after: float | None = None,
        split: str | float | None = None,
        by: str | None = None,
        spline: bool = False,
        competing: str | None = None,
        rank: bool = False,
    ) -> Answer:
        """Cox models of a gene, score or clinical field, in each cohort and pooled.

        The answer has the frames `terms`, `tests`, `groups`, `spline` and `tumors`, and `notes`.
        """
        options = keywords(locals())
        from markerhouse.models.asking.fit import fit
        from markerhouse.models.asking.question import Question

        question = Question.of(**options)
        with self._cohorts(reads_once=rank) as cohorts:
            answer = fit(cohorts, question)
            if rank:
                from markerhouse.models.asking.scan import rank_scan, with_rank

                answer = with_rank(answer, rank_scan(cohorts, question))
        self._say(answer.notes)
        return answer

    def scan(
        self,
        *,
        cohort: Names | None = None,
        endpoint: str | None = None,
        where: str | None = None,
        subgroup: str | None = None,
        covariates: Names | None = None,
        strata: Names | None = None,
        horizon: float | None = None,
        after: float | None = None,
    ) -> pl.DataFrame:
        """Every gene, strongest first: the columns of gene_survival, or of gene_meta for several cohorts."""
        options = keywords(locals())
        from markerhouse.models.asking.question import Question
        from markerhouse.models.asking.scan import scan

        with self._cohorts(reads_once=True) as cohorts:
            return self._rows(scan(cohorts, Question.of(**options)))

    def describe(
        self,
        *,
        cohort: Names | None = None,
        endpoint: str | None = None,
        where: str | None = None,
        subgroup: str | None = None,
        by: str | None = None,
    ) -> pl.DataFrame:
        """Each clinical field by cohort, with missing counts, events and median follow-up."""
        options = keywords(locals())
        from markerhouse.models.asking.describe import describe
        from markerhouse.models.asking.question import Question

        with self._cohorts() as cohorts:
            return self._rows(describe(cohorts, Question.of(**options)))

    def compare(
        self,
        name: str,
        *,
        cohort: Names | None = None,
        endpoint: str | None = None,
        where: str | None = None,
        subgroup: str | None = None,
        covariates: Names | None = None,
        strata: Names | None = None,
        horizon: float | None = None,
        after: float | None = None,
    ) -> pl.DataFrame:
        """A signature, or a module as COHORT/NUMBER, beside the published ones in independent cohorts."""
        options = keywords(locals(), "name")
        from markerhouse.models.asking.comparison import compare
        from markerhouse.models.asking.question import Question

        with self._cohorts() as cohorts:
            found = compare(cohorts, Question.of(name, **options))
        self._say(found.notes)
        return found.rows

    @contextmanager
    def _cohorts(self, *, reads_once: bool = False) -> Iterator[OpenCohorts]:
        """A scan reads each value once, so keeping them would only cost time."""
        from markerhouse.models.open_cohorts import OpenCohorts
        from markerhouse.warehouse.caching.curated_cache import CuratedCache
        from markerhouse.warehouse.connection import reading

        with reading(self.path) as store:
            yield OpenCohorts(store, CuratedCache(store) if reads_once else None)

    def _rows(self, table: Table) -> pl.DataFrame:
        self._say(table.notes)
        return table.rows

    def _say(self, notes: list[str]) -> None:
        for note in notes:
            self.listener.say(note)


def keywords(arguments: dict[str, Any], *without: str) -> dict[str, Any]:
    """A method's own arguments, from its `locals()` before it has any others."""
    return {name: value for name, value in arguments.items() if name not in ("self", *without)}

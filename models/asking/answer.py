"""What a question gets back."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

import numpy as np
import polars as pl

from markerhouse.models.asking.cohort_fit import CohortFit, Row
from markerhouse.models.asking.groups import summarize
from markerhouse.models.asking.model_tests import whole_term_tests
from markerhouse.models.asking.pools import MODEL, Pools
from markerhouse.models.asking.question import Question
from markerhouse.models.asking.spline import SplineFit
from markerhouse.models.asking.variables import Name
from markerhouse.warehouse.lookahead import usable_cores
from markerhouse.warehouse.missing import finite
from markerhouse.warehouse.wording import examples

Model = TypeVar("Model")


def _typed(kind: type[pl.DataType], names: str) -> dict[str, type[pl.DataType]]:
    return dict.fromkeys(names.split(), kind)


_WHERE = _typed(pl.String, "cohort endpoint")
_MODEL = _WHERE | _typed(pl.Boolean, "adjusted")
_TERMS = {
    **_MODEL,
    **_typed(pl.String, "term level status"),
    **_typed(pl.Int64, "n events"),
    **_typed(pl.Float64, "hazard_ratio ci_low ci_high z p_value ph_p_value"),
    **_typed(pl.String, "reference"),
    **_typed(pl.Float64, "standard_error inflation"),
}
_OF_POOLS = {
    **_typed(pl.Boolean, "counted"),
    **_typed(pl.Int64, "n_cohorts n_worse"),
    **_typed(pl.Float64, "i_squared p_replicated prediction_low prediction_high"),
}
_TESTS = {
    **_MODEL,
    **_typed(pl.String, "test"),
    **_typed(pl.Float64, "statistic"),
    **_typed(pl.Int64, "df"),
    **_typed(pl.Float64, "p_value inflation c_gain"),
}
_FOR_POOLING = {
    **_typed(pl.String, "contrast"),
    **_typed(pl.Int64, "events"),
    **_typed(pl.Float64, "z hazard_ratio standard_error"),
}
_GROUPS = _WHERE | {"level": pl.String} | _typed(pl.Float64, "cutoff_low cutoff_high")
_SPLINE = _MODEL | _typed(pl.Float64, "value hazard_ratio ci_low ci_high")


@dataclass(frozen=True)
class Table:
    """`notes` name the cohorts that were left out, and why."""

    rows: pl.DataFrame
    notes: list[str] = field(default_factory=list)


class Answer:
    """The tables of a `fit`. Each is worked out on first use, from data that have been read already."""

    def __init__(
        self,
        question: Question,
        name: Name,
        fits: Sequence[CohortFit],
        notes: list[str],
        pools: Pools,
    ) -> None:
        self.question, self.name, self.fits, self.notes = question, name, fits, notes
        self.pools = pools

    def __repr__(self) -> str:
        return f"The tables terms, tests, groups, spline and tumors of {self.title}. Its terms:\n{self.terms}"

    @property
    def title(self) -> str:
        return self.name.title

    @property
    def training_note(self) -> str:
        """For a score that may have been made on these patients; else empty."""
        if (training := self.pools.training) is None:
            return "The score's training cohorts are not declared. Its effect in any of them is overstated."
        trained = f"Warning: the score was trained on patients of {examples(training)}"
        return f"{trained}, where its effect is overstated and validates nothing." if training else ""

    def of_first_endpoint(self) -> "Answer":
        fits = [fit for fit in self.fits if fit.model.endpoint == self.fits[0].model.endpoint]
        return (
            self
            if len(fits) == len(self.fits)
            else Answer(self.question, self.name, fits, self.notes, self.pools)
        )

    @cached_property
    def terms(self) -> pl.DataFrame:
        """A row for each coefficient: the term's, then the covariates'. A pool's has no cohort."""
        found = _rows_of_each(CohortFit.term_rows, self.fits)
        rows = finite(pl.DataFrame(found, _TERMS | {"is_term": pl.Boolean}))
        return self._in_order(self.pools.terms(rows), _TERMS | _OF_POOLS)

    @property
    def term_rows(self) -> pl.DataFrame:
        """`terms` without the covariates."""
        return self.terms.filter(term=self.name.given)

    @property
    def overall(self) -> pl.DataFrame:
        """Of `term_rows`, for each model and level, the pool's; without one, that of the most events."""
        weight = pl.col("events") + 1e9 * (pl.col("counted").cast(pl.Int8) + pl.col("cohort").is_null())
        return self.term_rows.filter(weight.rank("ordinal", descending=True).over(*MODEL, "level") == 1)

    @cached_property
    def tests(self) -> pl.DataFrame:
        """Tests of the whole term. `statistic` is as in R, and `p_value` is from it over `inflation`."""
        rows = _rows_of_each(lambda model: list(whole_term_tests(*model)), self._models)
        return self._in_order(self.pools.tests(finite(pl.DataFrame(rows, _TESTS | _FOR_POOLING))), _TESTS)

    @cached_property
    def groups(self) -> pl.DataFrame:
        """Each group's size and survival, among the tumors of the first model."""
        rows = []
        for fit in self.first_fits:
            tumors, cutoffs = _tumors(fit), [None, *(fit.split.cutoffs if fit.split else ()), None]
            for level, place in _levels(fit).items():
                bounds = cutoffs[place : place + 2] if len(cutoffs) > 2 else [None, None]
                keys = [fit.keys["cohort"], fit.model.endpoint, level, *bounds]
                rows.append(dict(zip(_GROUPS, keys, strict=True)) | summarize(tumors.filter(level=level)))
        summary = summarize(_tumors(self.fits[0]).clear())
        kinds = {name: pl.Int64 if name in {"n", "events"} else pl.Float64 for name in summary}
        return finite(pl.DataFrame(rows, _GROUPS | kinds))

    @cached_property
    def spline(self) -> pl.DataFrame:
        """With `spline`, the hazard ratio at each value against that at the median."""
        curves = [spline.curve() for _, spline in self._models if spline]
        return pl.concat([pl.DataFrame(schema=_SPLINE), *curves]).fill_nan(None)

    @cached_property
    def tumors(self) -> pl.DataFrame:
        """Each tumor of the first models, with its value, group and outcome."""
        return pl.concat(map(_tumors, self.first_fits))

    @cached_property
    def _models(self) -> list[tuple[CohortFit, SplineFit | None]]:
        return [(fit, SplineFit(fit) if self.question.spline else None) for fit in self.fits]

    @property
    def first_fits(self) -> list[CohortFit]:
        return [fit for fit in self.fits if fit.model is fit.selection.models[0]]

    def _in_order(self, rows: pl.DataFrame, columns: dict[str, type[pl.DataType]]) -> pl.DataFrame:
        """By endpoint and model, with each pool after its cohorts."""
        endpoints = pl.Enum(list(dict.fromkeys(fit.model.endpoint for fit in self.fits)))
        order = [pl.col("endpoint").cast(endpoints), "adjusted", pl.col("cohort").is_null()]
        return rows.sort(order, maintain_order=True).select(
            (pl.col(name) if name in rows else pl.lit(None)).cast(kind).alias(name)
            for name, kind in columns.items()
        )


def _rows_of_each(rows_of: Callable[[Model], list[Row]], models: Sequence[Model]) -> list[Row]:
    """On all cores, since with few events each model is also fitted to thousands of noise terms."""
    with ThreadPoolExecutor(usable_cores()) as threads:
        return [row for rows in threads.map(rows_of, models) for row in rows]


def _levels(fit: CohortFit) -> dict[str, int]:
    """Each group's name, and its place in the split."""
    levels = fit.split.levels if fit.split else ()
    return {
        ": ".join(filter(None, (part, level))): place
        for part in fit.parts
        for place, level in enumerate(levels)
    }


def _tumors(fit: CohortFit) -> pl.DataFrame:
    inside = np.sort(fit.followup.order)
    level = pl.Series([None] * len(inside), dtype=pl.String)
    if fit.split:
        parts = np.array(list(fit.parts.values())).argmax(axis=0)
        places = parts[inside] * len(fit.split.levels) + fit.split.codes[inside].astype(np.int64)
        level = pl.Series(list(_levels(fit))).gather(places)
    columns = {
        "cohort": fit.keys["cohort"],
        "endpoint": fit.model.endpoint,
        "sample": pl.Series(fit.selection.cohort.tumors).gather(inside),
        "value": pl.Series(fit.term.values[inside] * (np.nan if fit.term.levels else 1)).fill_nan(None),
        "level": level,
        "years": fit.followup.years[inside],
        "event": fit.followup.events[inside] != 0,
    }
    competing = fit.selection.competing
    return pl.DataFrame(columns | ({} if competing is None else {"competing": competing[inside]}))

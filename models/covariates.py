"""Covariates as columns of a model's design."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from markerhouse.stats.arrays import Floats
from markerhouse.stats.cox.followup import Followup
from markerhouse.warehouse.cohort import Cohort
from markerhouse.warehouse.held_constant import covariate_of, is_score, split_treatment


class Column(NamedTuple):
    """A number, or the indicator of a category's `level` against its `reference`."""

    name: str
    values: Floats
    level: str | None = None
    reference: str | None = None


@dataclass(frozen=True)
class Covariates:
    """`matrix` is columns by analyzed tumors, with NaN across a covariate that a tumor lacks."""

    names: Sequence[str]
    columns: list[Column]
    matrix: Floats
    genes: list[str]  # those whose expression is held constant


def read_covariates(cohort: Cohort, names: Sequence[str], followup: Followup) -> Covariates:
    """A category gets an indicator for each level in the model, but for its `reference_level`."""
    variables = {name: coded(read_values(cohort, name)) for name in names}
    for codes, _ in variables.values():
        followup = followup.complete_in(codes[np.newaxis])
    columns = [
        column for name, variable in variables.items() for column in _columns(name, *variable, followup)
    ]
    matrix = np.array([column.values for column in columns]).reshape(len(columns), followup.tumors)
    parts = (split_treatment(name)[1].partition(":") for name in names)
    genes = [cohort.find_gene(gene) for kind, _, gene in parts if kind == "expression" and gene]
    return Covariates(names, columns, matrix, genes)


def read_values(cohort: Cohort, name: str) -> pl.Series:
    """`covariate_of`, or a score. Scoring is slow to import, and most models have no use for it."""
    if not is_score(name):
        return covariate_of(cohort, name)
    from markerhouse.models.scoring.terms import score_term

    return score_term(cohort, split_treatment(name)[1])


def coded(values: pl.Series) -> tuple[Floats, tuple[str, ...]]:
    """Numbers as they are, or each text's place in the sorted levels, and those. NaN is missing."""
    if values.dtype != pl.String:
        return values.cast(pl.Float64).to_numpy(), ()
    texts = values.drop_nulls().unique().sort()
    numbers = texts.cast(pl.Float64, strict=False)
    levels = texts if numbers.has_nulls() else texts[numbers.arg_sort()]
    return values.cast(pl.Enum(levels)).to_physical().cast(pl.Float64).to_numpy(), tuple(levels)


def is_per_sd(name: str) -> bool:
    """Genes and scores have no unit that cohorts share."""
    return split_treatment(name)[1].startswith("expression:") or is_score(name)


def unit_of(name: str, values: Floats) -> float:
    """What a hazard ratio is per: the standard deviation of the whole cohort, or 1."""
    known = values[~np.isnan(values)]
    return (float(known.std(ddof=1)) if is_per_sd(name) and len(known) > 1 else 0.0) or 1.0


def reference_level(codes: Floats, followup: Followup) -> int:
    """The lowest level with events, since against one without, no other has a finite hazard ratio."""
    with_events = codes[followup.order[followup.event]]
    known = with_events[~np.isnan(with_events)]
    return int(known.min()) if len(known) else 0


def _columns(name: str, values: Floats, levels: tuple[str, ...], followup: Followup) -> Iterator[Column]:
    if not levels:
        yield Column(name, values / unit_of(name, values))
        return
    present, reference = np.unique(values[followup.order]).astype(int), reference_level(values, followup)
    if len(present) < 2:
        # A constant column still marks the tumors that lack the covariate.
        yield Column(name, 0 * values)
        return
    for code in present[present != reference]:
        yield Column(name, (values == code) + 0 * values, levels[code], levels[reference])

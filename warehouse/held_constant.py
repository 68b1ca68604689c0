"""A cohort's variables as a test holds them constant: as covariates, strata or batches."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from markerhouse.warehouse.cohort import Cohort
from markerhouse.warehouse.errors import UsageError
from markerhouse.warehouse.wording import examples

MAX_LEVELS = 50
_MARK_MISSING = "If it is a number, mark its other values with `load clinical --missing`."
_ORDERED_CATEGORIES = {"grade", "stage"}


def split_treatment(covariate: str) -> tuple[str | None, str]:
    """`number` or `category` if a covariate's name starts with one, and the rest of the name."""
    prefix, _, rest = covariate.partition(":")
    return (
        (prefix.lower(), rest.strip())
        if rest and prefix.lower() in {"number", "category"}
        else (None, covariate)
    )


def is_score(name: str) -> bool:
    return split_treatment(name)[1].lower().startswith("score:")


def covariate_of(cohort: Cohort, name: str) -> pl.Series:
    """A `Cohort.variable` that a model can adjust for: numbers, or text for categories.

    `number:` or `category:` before its name says which.
    """
    treatment, variable = split_treatment(name)
    values = cohort.variable(variable)
    if values.null_count() == len(values):
        raise UsageError(f"No analyzed tumor of {cohort.name} has a value for the covariate {name}.")
    is_text = values.dtype == pl.String
    if is_text and treatment == "number":
        raise UsageError(f"{variable} of {cohort.name} has values that are not numbers. {_MARK_MISSING}")
    if treatment == "number" or not (treatment or is_text or name in _ORDERED_CATEGORIES):
        return values.cast(pl.Float64)
    levels = values.drop_nulls().unique().sort()
    if len(levels) > MAX_LEVELS:
        raise UsageError(
            f"The covariate {name} of {cohort.name} has {len(levels):,} different values, such as "
            f"{examples(levels, 3)}, and a category has at most {MAX_LEVELS}. {_MARK_MISSING}"
        )
    return values.cast(pl.String)


def batches_of(cohort: Cohort) -> list[NDArray[np.bool_]]:
    """The tumors of each batch, if the cohort is stratified by batch."""
    if "batch" not in (cohort.setting("strata") or ()):
        return []
    names = _stratifier(cohort, "batch")
    return [names.eq_missing(name).to_numpy() for name in names.drop_nulls().unique().sort()]


def strata_of(cohort: Cohort, names: Sequence[str]) -> pl.Series | None:
    """A number for each combination of the variables; null for a tumor that lacks one, as in R."""
    if not names:
        return None
    columns = [_stratifier(cohort, name) for name in names]
    is_known = pl.all_horizontal(pl.all().is_not_null())
    codes = (
        pl.DataFrame(columns).select(pl.when(is_known).then(pl.struct(pl.all()).rank("dense"))).to_series()
    )
    if not codes.count():
        raise UsageError(f"No analyzed tumor of {cohort.name} has a value for the strata {examples(names)}.")
    if 2 * (count := codes.drop_nulls().n_unique()) > codes.count() > 2:
        raise UsageError(
            f"{examples(names)} would cut the {codes.count():,} tumors of {cohort.name} into {count:,} "
            "strata, too small to compare within. Stratify by a category, and make numbers covariates."
        )
    return codes.cast(pl.Float64)


def _stratifier(cohort: Cohort, name: str) -> pl.Series:
    """A recorded batch wins over a source's column of that name."""
    return cohort.field(name) if name == "batch" and cohort.field(name).count() else cohort.variable(name)

"""A model's tests of a block of genes, as the rows of the survival tables without their q-values."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from markerhouse.models.survival import SurvivalModel
from markerhouse.stats.arrays import Groups, Values
from markerhouse.stats.cox.estimates import CoxModels, Estimates, GroupEstimates
from markerhouse.stats.cox.gene_terms import standard_deviations
from markerhouse.stats.quantiles import count_present
from markerhouse.stats.tails import normal_tail

MODES = ["low", "high"]
# A few early deaths in a smaller mode give a p-value that no correction mends.
FEWEST_IN_A_MODE = 5

_MODE_STATUS = {"reference_empty": "middle_empty", "reference_no_events": "middle_no_events"}


def gene_rows(models: Sequence[SurvivalModel], genes: pl.Series, values: Values) -> pl.DataFrame:
    """`gene_survival`: each gene per standard deviation of all the given tumors, in each model."""
    units, status = standard_deviations(values), gene_status(values)
    frames = []
    for model in models:
        found = model.cox.genes(values, units)
        rows = _rows(
            model, genes.to_frame("gene"), found, p_value=found.p_two_sided, ph_p_value=found.ph_p_value
        )
        frames.append(rows.with_columns(status=status, n=found.n, events=found.events))
    return pl.concat(frames)


def gene_status(values: Values) -> pl.Expr:
    """The model's `status`, unless the gene has no value at all."""
    return pl.when(pl.Series(count_present(values) == 0)).then(pl.lit("all_missing")).otherwise("status")


def mode_rows(models: Sequence[SurvivalModel], genes: pl.Series, modes: Groups) -> pl.DataFrame:
    """`mode_survival`: the low and the high mode of each row of `split_modes`, in each model."""
    keys = genes.to_frame("gene").join(
        pl.DataFrame({"mode": MODES}), how="cross", maintain_order="left_right"
    )
    frames = []
    for model in models:
        found = mode_estimates(model.cox, modes)
        z_wald = found.z_wald.ravel()
        rows = _rows(
            model, keys, found, p_value=found.p_worse.ravel(), z_wald=z_wald, p_wald=normal_tail(z_wald)
        )
        frames.append(
            rows.with_columns(
                pl.col("status").replace(_MODE_STATUS),
                n=found.group_n.ravel(),
                events=found.group_events.ravel(),
            )
        )
    return pl.concat(frames)


def mode_estimates(cox: CoxModels, modes: Groups) -> GroupEstimates:
    """[genes x MODES], with no numbers where a mode or the middle has too few tumors."""
    found = cox.groups(modes, len(MODES))
    middle = found.n - found.group_n.sum(axis=1, keepdims=True)
    is_small = ~np.isnan(found.z) & (np.minimum(found.group_n, middle) < FEWEST_IN_A_MODE)
    numbers = ("coefficient", "standard_error", "z", "inflation")
    blanked = {name: np.where(is_small, np.nan, getattr(found, name)) for name in numbers}
    return replace(found, status=np.where(is_small, "too_few_tumors", found.status), **blanked)


def estimate_columns(found: Estimates) -> dict[str, ArrayLike]:
    return {
        "hazard_ratio": found.hazard_ratio.ravel(),
        "ci_low": found.ci_low.ravel(),
        "ci_high": found.ci_high.ravel(),
        "standard_error": found.widened_error.ravel(),
        "z": found.z.ravel(),
        "inflation": found.inflation.ravel(),
    }


def _rows(model: SurvivalModel, keys: pl.DataFrame, found: Estimates, **more: ArrayLike) -> pl.DataFrame:
    statistics = estimate_columns(found) | more
    rows = keys.hstack(pl.DataFrame({"status": found.status.ravel(), **statistics}))
    if model.covariates.genes:
        # Held constant, a gene's expression leaves nothing of its own to estimate.
        is_covariate = pl.col("gene").is_in(model.covariates.genes)
        rows = rows.with_columns(
            pl.when(~is_covariate).then(pl.col(list(statistics))).name.keep(),
            status=pl.when(is_covariate).then(pl.lit("is_covariate")).otherwise("status"),
        )
    return rows.with_columns(endpoint=pl.lit(model.endpoint), adjusted=model.adjusted)

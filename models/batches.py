"""A cohort's recorded batches, for the stages that test no outcome and so have no strata."""

from collections.abc import Sequence

import numpy as np

from markerhouse.stats.arrays import Flags, Values
from markerhouse.stats.quantiles import row_quantiles
from markerhouse.warehouse.cohort import Cohort, Genes
from markerhouse.warehouse.held_constant import batches_of


def recorded_batches(cohort: Cohort) -> list[Flags]:
    """Where none is recorded the setting is not read, so other strata can change and leave results alone."""
    return batches_of(cohort) if cohort.field("batch").count() else []


def levelled(values: Values, batches: Sequence[Flags]) -> Values:
    """With each gene's median in each batch moved to that of all the tumors."""
    if not batches:
        return values
    moved, centre = values.copy(), row_quantiles(values, [0.5])
    for own in batches:
        part = values.compress(own, axis=1)
        moved[:, own] = part + (centre - row_quantiles(part, [0.5])).astype(np.float32)
    return moved


def levelled_values(cohort: Cohort, genes: Genes) -> Values:
    """For correlations, which batches' offsets would otherwise make by themselves."""
    return levelled(cohort.values(genes), recorded_batches(cohort))

"""A cohort's recorded batches, for the stages that test no outcome and so have no strata."""

from markerhouse.stats.arrays import Flags, Values
from markerhouse.stats.batch_levels import levelled
from markerhouse.warehouse.cohort import Cohort, Genes
from markerhouse.warehouse.held_constant import batches_of


def recorded_batches(cohort: Cohort) -> list[Flags]:
    """Where none is recorded the setting is not read, so other strata can change and leave results alone."""
    return batches_of(cohort) if cohort.field("batch").count() else []


def levelled_values(cohort: Cohort, genes: Genes) -> Values:
    """For correlations, which batches' offsets would otherwise make by themselves."""
    return levelled(cohort.values(genes), recorded_batches(cohort))

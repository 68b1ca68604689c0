"""Whether a gene's expression follows its copy number, and whether its modes ride on a neighbour."""

from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from markerhouse.models.batches import recorded_batches
from markerhouse.models.q_values import q_value
from markerhouse.stages.engine.job import Job
from markerhouse.stages.engine.stage import Results, Skip, Stage, each_cohort
from markerhouse.stages.parts.block_rows import values_of
from markerhouse.stages.parts.paired_measurements import (
    correlation_rows,
    paired_blocks,
    summarize_correlations,
)
from markerhouse.stages.parts.passengers import find_passengers
from markerhouse.stats.arrays import Integers
from markerhouse.stats.cox.gene_terms import split_modes
from markerhouse.stats.row_correlation import group_means


def run(job: Job) -> Results:
    blocks = paired_blocks(job, "cnv", "copy numbers by gene")
    cutoffs = job.result(
        "mode_fits", "gene", "cutoff_low", "cutoff_high", cohort=job.cohort.name
    ).drop_nulls()
    with_cutoffs = [
        genes.join(cutoffs, on="gene", how="left", maintain_order="left") for genes in blocks.genes
    ]
    batches = recorded_batches(job.cohort)
    groups = np.select(batches, range(len(batches)), -1) if batches else None
    rows = job.scan(partial(_correlate, groups), replace(blocks, genes=with_cutoffs)).with_columns(q_value())
    summarize_correlations(job, rows, "copy number", "tumor")
    try:
        return {"cnv_association": rows, "passengers": find_passengers(job, rows["gene"], cutoffs)}
    except Skip as reason:
        job.note(f"No passengers: {reason}")
        return {"cnv_association": rows}


def _correlate(groups: Integers | None, block: pl.DataFrame) -> pl.DataFrame:
    expression, copies = values_of(block), values_of(block, "cnv")
    modes = split_modes(expression, block["cutoff_low"].to_numpy(), block["cutoff_high"].to_numpy())
    middle, low, high = group_means(copies, modes, 3).T
    rows = correlation_rows(block["gene"], expression, copies, groups)
    return rows.with_columns(mean_low=low, mean_middle=middle, mean_high=high)


STAGE = Stage(
    "cnv",
    "Each gene's expression against its copy number, and the passengers of amplicons",
    version=3,
    units=each_cohort,
    writes=("cnv_association", "passengers"),
    run=run,
)

"""Whether the cell lines that express a gene most are the ones that depend on it."""

from functools import partial

import numpy as np
import polars as pl

from markerhouse.models.q_values import q_value
from markerhouse.stages.engine.job import Job
from markerhouse.stages.engine.stage import Results, Stage, each_cohort
from markerhouse.stages.parts.block_rows import values_of
from markerhouse.stages.parts.paired_measurements import (
    correlation_rows,
    paired_blocks,
    summarize_correlations,
)
from markerhouse.stats.arrays import Integers


def run(job: Job) -> Results:
    blocks = paired_blocks(job, "garp", "GARP scores")
    subtypes = job.cohort.variable("subtype")
    groups = (
        (subtypes.rank("dense").cast(pl.Int64) - 1).fill_null(-1).to_numpy() if subtypes.count() else None
    )
    rows = job.scan(partial(_correlate, groups), blocks).with_columns(q_value())
    summarize_correlations(job, rows, "GARP scores", "cell line")
    if groups is None:
        job.note(
            "No line has a subtype, so nothing is adjusted: give one with `load clinical --map subtype=`."
        )
        return {"garp_association": rows}
    job.note(f"Adjusted for {np.max(groups) + 1} subtypes, which {subtypes.count():,} lines have.")
    return {"garp_association": rows.with_columns(q_adjusted=q_value("p_adjusted"))}


def _correlate(groups: Integers | None, block: pl.DataFrame) -> pl.DataFrame:
    expression, scores = values_of(block), values_of(block, "garp")
    rows = correlation_rows(block["gene"], expression, scores)
    if groups is None:
        return rows
    adjusted = correlation_rows(block["gene"], expression, scores, groups)
    return rows.hstack(adjusted.select(n_adjusted="n", r_adjusted="r", p_adjusted="p_value"))


STAGE = Stage(
    "garp",
    "Each gene's expression against its essentiality in cell lines",
    version=2,
    units=each_cohort,
    writes=("garp_association",),
    run=run,
)

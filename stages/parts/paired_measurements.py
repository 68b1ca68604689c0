"""What the stages share that set a gene's expression against another measurement of it."""

import polars as pl

from markerhouse.stages.engine.job import Job
from markerhouse.stages.engine.stage import Skip
from markerhouse.stats.arrays import Integers, Values
from markerhouse.stats.row_correlation import row_correlations
from markerhouse.warehouse.cohort import Blocks
from markerhouse.warehouse.thresholds import DISCOVERY_Q
from markerhouse.warehouse.wording import counted, examples


def paired_blocks(job: Job, kind: str, noun: str) -> Blocks:
    """Blocks of the genes that have both expression and `kind`. Skips the stage if none has."""
    cohort = job.cohort
    if not cohort.has(kind):
        raise Skip(f"there are no {noun}.")
    if not len(blocks := cohort.blocks(paired=kind)):
        raise Skip(
            f"no gene has both expression ({examples(cohort.genes().sort(), 3)}) and {noun} "
            f"({examples(cohort.genes(kind).sort(), 3)}). "
            "Name them alike with `load expression --probes` or `load genes`."
        )
    return blocks


def correlation_rows(
    genes: pl.Series, expression: Values, other: Values, groups: Integers | None = None
) -> pl.DataFrame:
    found = row_correlations(expression, other, groups)
    columns = {"gene": genes, "status": found.status, "n": found.n, "r": found.r}
    return pl.DataFrame(columns | {"p_value": found.p_value, "p_pearson": found.p_pearson})


def summarize_correlations(job: Job, rows: pl.DataFrame, noun: str, sample: str) -> None:
    """Fill the funnel and the notes. Skips the stage if no sample has both measurements."""
    if not (most := rows.select(pl.max("n")).item()):
        raise Skip(f"no analyzed {sample} has both expression and {noun}. `status` shows how ids matched.")
    found = rows.filter(pl.col("q_value") < DISCOVERY_Q)
    positive = found.filter(pl.col("r") > 0).height
    job.funnel(f"with expression and {noun}", rows.height)
    job.funnel("tested", rows["r"].count())
    job.funnel(f"correlated, q < {DISCOVERY_Q}", found.height)
    job.note(
        f"{counted(rows.height, 'gene')} in {most:,} of {counted(len(job.cohort.tumors), sample)}. "
        f"At q < {DISCOVERY_Q}, r is positive for {positive:,} and negative for {found.height - positive:,}."
    )

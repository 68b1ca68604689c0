"""Cuts each gene's tumors into low, middle and high, by a mixture fit or at given shares."""

import polars as pl

from markerhouse.models.modes import NoModesError, mode_fits
from markerhouse.stages.engine.job import Job
from markerhouse.stages.engine.stage import Results, Skip, Stage, each_cohort
from markerhouse.warehouse.wording import counted, examples


def run(job: Job) -> Results:
    cohort = job.cohort
    job.funnel("measured", len(cohort.genes()))
    try:
        rows = mode_fits(cohort, cohort.genes(), job.scan, lambda name: job.result("mode_fits", cohort=name))
    except NoModesError as reason:
        raise Skip(str(reason)) from None
    (_tell_fits if cohort.setting("modes.method") == "fit" else _tell_cuts)(job, rows)
    for status, genes in rows.filter(pl.col("status") != "ok").group_by("status").len().sort("status").rows():
        job.note(f"Status {status}: {counted(genes, 'gene')}.")
    return {"mode_fits": rows}


def _tell_fits(job: Job, rows: pl.DataFrame) -> None:
    cohort, trimodal, supported = job.cohort, rows["trimodal"].sum(), rows["supported"].sum()
    job.funnel("fitted", rows["loglik"].count())
    job.funnel("trimodal", int(trimodal))
    job.funnel("supported", int(supported))
    job.note(
        f"Method fit ({cohort.setting('modes.protocol')}), on {counted(len(cohort.tumors), 'tumor')} and "
        f"{len(cohort.normals):,} normals. "
        f"Of {counted(rows.height, 'gene')}, {trimodal:,} trimodal and {supported:,} supported."
    )


def _tell_cuts(job: Job, rows: pl.DataFrame) -> None:
    if job.cohort.setting("modes.method") == "transfer":
        in_reference = rows.filter(pl.col("status") != "not_in_reference")["status"]
        job.funnel("in reference", len(in_reference))
        job.funnel("trimodal in reference", int((in_reference != "not_trimodal_in_reference").sum()))
        how = f"Method transfer, at the shares fitted in {examples(job.cohort.setting('modes.reference'))}."
    else:
        low, high = job.cohort.setting("modes.tails")
        how = f"Method tails, at the lowest {100 * low:g}% and highest {100 * high:g}% of tumors."
    labelled = rows["cutoff_low"].count() if "cutoff_low" in rows.columns else 0
    job.funnel("labelled", labelled)
    job.note(
        f"{how} {labelled:,} of {counted(rows.height, 'gene')} labelled; none tested for three modes here."
    )


def labelled_genes(job: Job) -> pl.DataFrame:
    """The genes that have labels, with their cutoffs and outer shares. Skips the stage if none has."""
    columns = "gene", "cutoff_low", "cutoff_high", "share_low", "share_high"
    labelled = job.result("mode_fits", *columns, cohort=job.cohort.name).drop_nulls(columns[1:3])
    if labelled.is_empty():
        raise Skip("no gene has modes.")
    return labelled


STAGE = Stage(
    "modes",
    "Each gene's low, middle and high tumors",
    version=3,
    units=each_cohort,
    writes=("mode_fits",),
    run=run,
)

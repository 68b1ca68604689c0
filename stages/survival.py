"""Whether a gene's low and high modes do worse than its middle one."""

from functools import partial

import polars as pl

from markerhouse.models.gene_tests import MODES, mode_rows
from markerhouse.models.q_values import q_value
from markerhouse.models.survival import SurvivalModel
from markerhouse.stages.engine.job import Job
from markerhouse.stages.engine.stage import Results, Stage, each_cohort
from markerhouse.stages.modes import labelled_genes
from markerhouse.stages.parts.block_rows import values_of
from markerhouse.stages.parts.survival_models import noted_models
from markerhouse.stats.cox.gene_terms import split_modes
from markerhouse.warehouse.thresholds import DISCOVERY_Q


def run(job: Job) -> Results:
    models = noted_models(job)
    labelled = labelled_genes(job)
    for model in models:
        model.cox.calibrate(job.threads.map, groups=len(MODES))
    rows = job.scan(partial(_test_modes, models), job.cohort.blocks(labelled))
    rows = rows.with_columns(q_value().over("endpoint", "adjusted"))

    main = rows.filter(endpoint=models[0].endpoint, adjusted=False)
    worse = main.filter(pl.col("q_value") < DISCOVERY_Q)["gene"]
    either = worse.n_unique()
    both = len(worse) - either
    job.funnel("with modes", labelled.height)
    job.funnel("tested in a mode", main.drop_nulls("p_value")["gene"].n_unique())
    job.funnel(f"worse in a mode, q < {DISCOVERY_Q}", either)
    job.funnel(f"worse in both modes, q < {DISCOVERY_Q}", both)
    job.note(
        f"Unadjusted {models[0].endpoint} is worse at q < {DISCOVERY_Q} in a mode of {either:,} of "
        f"{labelled.height:,} genes, and in both modes of {both:,}."
    )
    return {"mode_survival": rows}


def _test_modes(models: list[SurvivalModel], block: pl.DataFrame) -> pl.DataFrame:
    groups = split_modes(values_of(block), block["cutoff_low"].to_numpy(), block["cutoff_high"].to_numpy())
    is_tied = (block.select("share_low", "share_high").to_numpy().ravel() == 0).tolist() * len(models)
    status = pl.when(pl.Series(is_tied)).then(pl.lit("tied_at_cutoff")).otherwise("status")
    return mode_rows(models, block["gene"], groups).with_columns(status=status)


STAGE = Stage(
    "survival",
    "Cox models of each gene's low and high modes against its middle one",
    version=2,
    units=each_cohort,
    writes=("mode_survival",),
    run=run,
)

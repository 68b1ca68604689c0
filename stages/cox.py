"""Each gene as a continuous term in a Cox model."""

from functools import partial

import polars as pl

from markerhouse.models.gene_tests import gene_rows
from markerhouse.models.q_values import q_value
from markerhouse.models.survival import SurvivalModel
from markerhouse.stages.engine.job import Job
from markerhouse.stages.engine.stage import Results, Stage, each_cohort
from markerhouse.stages.parts.block_rows import values_of
from markerhouse.stages.parts.survival_models import noted_models
from markerhouse.warehouse.thresholds import DISCOVERY_Q


def run(job: Job) -> Results:
    models = noted_models(job)
    for model in models:
        model.cox.calibrate(job.threads.map)
    rows = job.scan(partial(_test_genes, models), job.cohort.blocks())
    rows = rows.with_columns(q_value().over("endpoint", "adjusted"))

    endpoint = models[0].endpoint
    main = rows.filter(endpoint=endpoint, adjusted=False)
    prognostic = main.filter(pl.col("q_value") < DISCOVERY_Q).height
    job.funnel("measured", main.height)
    job.funnel("tested", main["p_value"].count())
    job.funnel(f"q < {DISCOVERY_Q}", prognostic)
    job.note(f"Unadjusted, {prognostic:,} of {main.height:,} genes have q < {DISCOVERY_Q} for {endpoint}.")
    return {"gene_survival": rows}


def _test_genes(models: list[SurvivalModel], block: pl.DataFrame) -> pl.DataFrame:
    return gene_rows(models, block["gene"], values_of(block))


STAGE = Stage(
    "cox",
    "A Cox model of each gene's expression, per standard deviation",
    version=2,
    units=each_cohort,
    writes=("gene_survival",),
    run=run,
)

"""Each gene's best split by survival, with a p-value that allows for the search."""

from functools import partial

import numpy as np
import polars as pl

from markerhouse.models.q_values import q_value
from markerhouse.stages.engine.job import Job
from markerhouse.stages.engine.stage import Results, Stage, each_cohort
from markerhouse.stages.parts.block_rows import values_of
from markerhouse.stages.parts.survival_models import noted_followups
from markerhouse.stats.cox.estimates import compare_groups
from markerhouse.stats.cox.followup import Followup
from markerhouse.stats.cox.maxstat import best_splits
from markerhouse.warehouse.thresholds import DISCOVERY_Q

_STATUS = {"no_events": "no_events_above", "reference_no_events": "no_events_below"}


def run(job: Job) -> Results:
    followups = noted_followups(job)
    rows = job.scan(partial(_search, followups), job.cohort.blocks())
    rows = rows.with_columns(q_value().over("endpoint"), pl.col("status").replace(_STATUS))

    main = rows.filter(endpoint=next(iter(followups)))
    found = main.filter(pl.col("q_value") < DISCOVERY_Q).height
    job.funnel("measured", main.height)
    job.funnel("tested", main["p_value"].count())
    job.funnel(f"q < {DISCOVERY_Q}", found)
    job.note(f"{found:,} of {main.height:,} genes split {main['endpoint'][0]} at q < {DISCOVERY_Q}.")
    return {"best_cutoffs": rows}


def _search(followups: dict[str, Followup], block: pl.DataFrame) -> pl.DataFrame:
    frames = []
    for endpoint, followup in followups.items():
        best = best_splits(followup, values_of(block))
        fit = compare_groups(followup, best.groups)
        has_split = best.status == "ok"
        counts = {"n": fit.n, "events": fit.events, "n_above": fit.group_n}
        columns = {
            "gene": block["gene"],
            "endpoint": endpoint,
            "status": np.where(has_split, fit.status, best.status),
            "cutoff": best.cutoff,
            "statistic": best.statistic,
            "p_value": best.calibrated_p(fit.z),
            "p_maxstat": best.p_maxstat,
            "p_uncorrected": best.p_uncorrected,
            "hazard_ratio": fit.hazard_ratio,
            **{name: np.where(has_split, count, np.nan) for name, count in counts.items()},
        }
        frames.append(pl.DataFrame(columns))
    return pl.concat(frames)


STAGE = Stage(
    "cutpoints",
    "Each gene's best cutoff for survival, corrected for the search",
    version=2,
    units=each_cohort,
    writes=("best_cutoffs",),
    run=run,
)

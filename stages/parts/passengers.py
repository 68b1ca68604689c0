"""Refits each prognostic mode beside the neighbours that are gained and lost together with its gene."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from markerhouse.models.gene_tests import MODES, mode_estimates
from markerhouse.stages.engine.job import Job
from markerhouse.stages.engine.stage import Skip
from markerhouse.stages.parts.survival_models import followups
from markerhouse.stats.arrays import Groups, Integers, Values
from markerhouse.stats.cox.calibration import USUAL_SHARES, CalibratedModels
from markerhouse.stats.cox.estimates import CoxModels
from markerhouse.stats.cox.gene_terms import split_modes
from markerhouse.stats.row_correlation import row_correlations
from markerhouse.warehouse.cohort import Cohort
from markerhouse.warehouse.thresholds import NEIGHBOUR_BP, NEIGHBOUR_R, PASSENGER_P, SIGNIFICANT_P
from markerhouse.warehouse.wording import counted

_PAIRS_A_BATCH = 500


class _Batch(NamedTuple):
    """Some `pairs` of a `gene` and the `term` it is adjusted for, sorted by term, and a row of each array."""

    pairs: pl.DataFrame
    modes: Groups
    terms: Values


def find_passengers(job: Job, genes: pl.Series, cutoffs: pl.DataFrame) -> pl.DataFrame:
    """The rows of `passengers` among `genes`, which have both expression and copy number."""
    cohort = job.cohort
    endpoint, followup = next(iter(followups(cohort).items()))
    positions = job.shared_table("genes").select("gene", "chromosome", "start_bp", "end_bp").drop_nulls()
    placed = positions.filter(pl.col("gene").is_in(genes.implode()))
    if placed.is_empty():
        raise Skip("no gene has a position. Add them with `load genes`.")
    tests = job.result("mode_survival", cohort=cohort.name).filter(endpoint=endpoint, adjusted=False)
    hits = tests.filter(pl.col("p_value") < PASSENGER_P)
    pairs = _covarying(cohort, job.select("neighbours", hits=hits, placed=placed, within_bp=NEIGHBOUR_BP))
    if unplaced := hits.join(placed, on="gene", how="anti")["gene"].n_unique():
        job.note(f"{counted(unplaced, 'gene')} with a prognostic mode lack a position or copy number.")
    if pairs.is_empty():
        raise Skip(
            f"no mode with p < {PASSENGER_P} on {endpoint} has a neighbour that shares its copy number."
        )

    both_ways = [pairs.select("gene", term="neighbour"), pairs.select(gene="neighbour", term="gene")]
    models = pl.concat(both_ways).unique().join(cutoffs, on="gene").sort("term", "gene")
    # One noise covariate stands for every neighbour, in the calibration for few events.
    noise = np.random.default_rng(0).normal(size=followup.tumors)
    refit = partial(_refit, CalibratedModels(followup, noise))
    fits = pl.concat(job.map(refit, _batches(cohort, models), -(-models.height // _PAIRS_A_BATCH)))
    rows = job.select("passenger_readings", hits=hits, pairs=pairs, fits=fits, alpha=SIGNIFICANT_P)
    modes, explained = (part.n_unique(["gene", "mode"]) for part in (rows, rows.filter(reading="explained")))
    job.note(
        f"Of {counted(hits.height, 'mode')} with p < {PASSENGER_P} on {endpoint}, {modes:,} share their copy "
        f"number with a neighbour, and a neighbour explains {explained:,}."
    )
    return rows


def _read_once(cohort: Cohort, kind: str, first: pl.Series, second: pl.Series) -> tuple[Values, Integers]:
    """The values of all the genes in some pairs, and the two rows of each pair."""
    genes, rows = np.unique(pl.concat([first, second]).to_numpy().astype(str), return_inverse=True)
    return cohort.values(genes.tolist(), kind), rows.reshape(2, -1).T


def _covarying(cohort: Cohort, pairs: pl.DataFrame) -> pl.DataFrame:
    copies, rows = _read_once(cohort, "cnv", pairs["gene"], pairs["neighbour"])
    r = np.empty(pairs.height)
    for start in range(0, pairs.height, _PAIRS_A_BATCH):
        batch = slice(start, start + _PAIRS_A_BATCH)
        r[batch] = row_correlations(copies[rows[batch, 0]], copies[rows[batch, 1]]).r
    return pairs.with_columns(cnv_r=r).filter(pl.Series(r > NEIGHBOUR_R))


def _batches(cohort: Cohort, models: pl.DataFrame) -> Iterator[_Batch]:
    values, rows = _read_once(cohort, "expression", models["gene"], models["term"])
    for start in range(0, models.height, _PAIRS_A_BATCH):
        pairs = models.slice(start, _PAIRS_A_BATCH)
        genes, terms = rows[start : start + _PAIRS_A_BATCH].T
        modes = split_modes(values[genes], pairs["cutoff_low"].to_numpy(), pairs["cutoff_high"].to_numpy())
        yield _Batch(pairs.select("gene", "term"), modes, values[terms])


def _refit(alike: CalibratedModels, batch: _Batch) -> pl.DataFrame:
    # The models with one term start from the same fit of that term alone.
    firsts = batch.pairs["term"].is_first_distinct().arg_true().to_numpy()
    fits = [
        mode_estimates(CoxModels(alike.followup, batch.terms[first]), modes)
        for first, modes in zip(firsts, np.split(batch.modes, firsts[1:]), strict=True)
    ]
    fits = [replace(fit, inflation=alike.group_inflation(fit.events, USUAL_SHARES[2])) for fit in fits]
    fields = {"status": "status", "n": "n", "hazard_ratio": "hazard_ratio", "p_value": "p_worse"}
    columns = {
        column: np.concatenate([getattr(fit, field) for fit in fits]).ravel()
        for column, field in fields.items()
    }
    keys = batch.pairs.join(pl.DataFrame({"mode": MODES}), how="cross", maintain_order="left_right")
    rows = keys.hstack(pl.DataFrame(columns, nan_to_null=True))
    return rows.with_columns(pl.col("status").str.replace("reference", "middle"))

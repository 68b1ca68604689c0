"""Trains a weighted signature in some cohorts, and estimates its C from tumors that it has not seen."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from markerhouse.models.asking.question import Question
from markerhouse.models.asking.selection import Selection, Selector, from_each
from markerhouse.models.open_cohorts import OpenCohorts
from markerhouse.models.overlaps import overlapping_pairs
from markerhouse.stats.arrays import Floats, Integers, Values, read_only
from markerhouse.stats.cox.concordance import concordance
from markerhouse.stats.cox.cross_validation import FOLDS, Tuning, seeded_folds, tune
from markerhouse.stats.cox.elastic_net import Problem
from markerhouse.stats.cox.followup import Followup
from markerhouse.stats.cox.gene_terms import standard_deviations
from markerhouse.warehouse.errors import UsageError
from markerhouse.warehouse.lookahead import usable_cores
from markerhouse.warehouse.wording import counted, examples

MOST_GENES = 500
_FEWEST_EVENTS = 2 * FOLDS
_LEAST_SHARE_MEASURED = 0.8
# With fewer, leaving one out would judge a model of too small a part of the data.
_COHORTS_TO_LEAVE_OUT = 3


@dataclass(frozen=True)
class Training:
    """`weights` has each `gene` and its `weight`, and no rows if no gene helps.

    `path` has each `penalty`, with its `genes`, cross-validated `deviance` and `error`, and which was
    `chosen`. `concordance` has the `c_index` of unseen tumors: of all of them, and then of each cohort that
    was `left_out`.
    """

    name: str
    cohorts: list[str]
    endpoint: str
    weights: pl.DataFrame
    path: pl.DataFrame
    concordance: pl.DataFrame
    notes: list[str]


def train(cohorts: OpenCohorts, name: str, question: Question, max_genes: int) -> Training:
    if not 1 <= max_genes <= MOST_GENES:
        raise UsageError(f"--max-genes takes a whole number from 1 to {MOST_GENES}, not {max_genes}.")
    selections = _selections(cohorts, question)
    names, endpoint = [each.cohort.name for each in selections], selections[0].endpoint
    followup, cohort_of = _joined(selections)
    if (events := int(followup.event.sum())) < _FEWEST_EVENTS:
        raise UsageError(
            f"The chosen tumors have {counted(events, 'event')} of {endpoint}, and training needs "
            f"{_FEWEST_EVENTS}. Choose more tumors, more cohorts or fewer covariates."
        )
    with cohorts.store.scanning(usable_cores()):
        genes, values = _standardized(selections, followup)
    problem = Problem(followup, values, _covariates(selections)[:, followup.order])

    folds, by_cohort = seeded_folds(followup), len(names) >= _COHORTS_TO_LEAVE_OUT
    outer = cohort_of if by_cohort else folds
    parts = [outer >= 0, *(outer != each for each in range(outer.max() + 1))]
    with ThreadPoolExecutor(usable_cores()) as threads, threadpool_limits(1, "blas"):
        whole, *others = tune(problem, parts, folds, max_genes, threads.map)

    rows, weights = whole.models[whole.best]
    chosen = pl.DataFrame({"gene": genes[rows], "weight": weights}).sort(-pl.col("weight").abs(), "gene")
    unseen = _concordance(problem, outer, others, names if by_cohort else [])
    c_index, low, high = unseen.select("c_index", "c_low", "c_high").row(0)
    covariates = selections[0].models[0].covariates.names
    notes = [
        f"Trained on {endpoint} in {examples(names, 20)}: {counted(len(followup.order), 'tumor')}, "
        f"{events:,} events and {counted(len(genes), 'gene')}"
        + (
            f", beside {examples(q.title for q in selections[0].covariates.values())}." if covariates else "."
        ),
        f"The score's C in unseen tumors is {c_index:.3f} ({low:.3f}-{high:.3f}), with all the training done "
        f"again without each {'cohort' if by_cohort else f'of {FOLDS} folds'}.",
    ]
    if chosen.height and not (low or 0) > 0.5:
        notes.append("Warning: that could be chance. Noise alone often yields some genes.")
    if whole.best == len(whole.models) - 1 and len(whole.fit.genes) > max_genes:
        notes.append(f"The model was still improving at --max-genes {max_genes}.")
    return Training(name, names, endpoint, chosen, _path(whole), unseen, notes)


def _selections(cohorts: OpenCohorts, question: Question) -> list[Selection]:
    """One a cohort, for the first endpoint that they all have."""
    if not question.cohorts:
        raise UsageError("Name the cohorts to train on with --cohort, and keep others to validate in.")
    selector = Selector(cohorts, replace(question, covariates=question.covariates or ()))
    found, _ = from_each(selector.asked, selector.select, each_must=True)
    for pair in sorted(map(sorted, overlapping_pairs(cohorts, question.cohorts))):
        raise UsageError(
            f"{' and '.join(pair)} share patients, who would be in two folds. Train on one of them."
        )
    for endpoint in dict.fromkeys(each.endpoint for each in found):
        if len(selections := [each for each in found if each.endpoint == endpoint]) == len(selector.asked):
            return selections
    theirs = examples((f"{each.endpoint} in {each.cohort.name}" for each in found), 20)
    raise UsageError(f"The cohorts have no endpoint in common: there is {theirs}.")


def _joined(selections: Sequence[Selection]) -> tuple[Followup, Integers]:
    """All the cohorts' tumors end to end, with strata of their own; and each sample's cohort."""
    parts = [each.models[0].followup for each in selections]
    years, events, strata = (
        np.concatenate([getattr(part, name) for part in parts]) for name in ("years", "events", "strata")
    )
    cohort_of = np.repeat(np.arange(len(parts)), [part.tumors for part in parts])
    followup = Followup(years, events, strata).within(cohort_of)
    return followup, cohort_of[followup.order]


def _standardized(selections: Sequence[Selection], followup: Followup) -> tuple[pl.Series, Values]:
    """The genes that every cohort measures. As in a score, a missing value is the cohort's mean."""
    genes = selections[0].cohort.genes().sort()
    for each in selections[1:]:
        genes = genes.filter(genes.is_in(each.cohort.genes().implode()))
    values, is_usable = np.empty((len(genes), len(followup.order)), np.float32), np.ones(len(genes), bool)
    first = 0
    for each in selections:
        count = len(each.cohort.tumors)
        # A cohort's strata follow one another in the order.
        [own] = np.nonzero((first <= followup.order) & (followup.order < first + count))
        for block in each.cohort.blocks(genes.to_frame().with_row_index("row")):
            rows, raw = block["row"].to_numpy(), read_only(block["values"].to_numpy())
            is_known, spread = ~np.isnan(raw), standard_deviations(raw)
            is_usable[rows] &= (spread > 0) & (is_known.mean(axis=1) >= _LEAST_SHARE_MEASURED)
            means = raw.sum(axis=1, dtype=np.float64, where=is_known) / np.maximum(is_known.sum(axis=1), 1)
            centred = raw[:, followup.order[own] - first] - means[:, None]
            scores = centred / np.where(spread > 0, spread, 1)[:, None]
            values[rows, own[0] : own[-1] + 1] = np.nan_to_num(scores, copy=False)
        first += count
    if not is_usable.any():
        raise UsageError(
            "No gene varies and is measured in most tumors of every cohort. `load genes` joins their names."
        )
    # In place, since a copy would double the memory.
    for place, row in enumerate(np.flatnonzero(is_usable)):
        values[place] = values[row]
    return genes.filter(is_usable), values[: is_usable.sum()]


def _covariates(selections: Sequence[Selection]) -> Floats:
    """The cohorts share coefficients. They may differ in a category's reference, so that has a column too."""
    parts: list[dict[tuple[str, str | None], Floats]] = []
    for each in selections:
        parts.append(own := {})
        for column in each.models[0].covariates.columns:
            own[column.name, column.level] = column.values
            if column.reference is not None:
                own[column.name, column.reference] = (
                    own.get((column.name, column.reference), 1) - column.values
                )
    keys = list(dict.fromkeys(key for own in parts for key in own))
    blocks = []
    for own, each in zip(parts, selections, strict=True):
        followup = each.models[0].followup
        block = np.array([own.get(key, np.zeros(followup.tumors)) for key in keys]).reshape(
            len(keys), followup.tumors
        )
        blocks.append(block - block[:, followup.order].mean(axis=1, keepdims=True))
    return np.hstack(blocks)


def _concordance(
    problem: Problem, outer: Integers, tunings: Sequence[Tuning], cohorts: Sequence[str]
) -> pl.DataFrame:
    """Tumors are compared only with those whose scores came from the same model."""
    followup = problem.followup
    scores, parts = np.full((2, followup.tumors), np.nan)
    parts[followup.order] = outer
    for part, tuning in enumerate(tunings):
        rows, weights = tuning.models[tuning.best]
        scores[followup.order[outer == part]] = weights @ problem.genes[rows][:, outer == part]
    rows_by_name = []
    for part, name in enumerate([None, *cohorts], start=-1):
        cases = followup.within(parts) if name is None else followup.among(parts == part)
        found = concordance(cases, scores[np.newaxis])
        sizes = len(cases.order), int(cases.event.sum())
        rows_by_name.append((name, *sizes, found.c_index[0], *(end[0] for end in found.interval)))
    numbers = dict.fromkeys(["c_index", "c_low", "c_high"], pl.Float64)
    schema = {"left_out": pl.String, "n": pl.Int64, "events": pl.Int64, **numbers}
    return pl.DataFrame(rows_by_name, schema, orient="row")


def _path(tuning: Tuning) -> pl.DataFrame:
    columns = {
        "penalty": tuning.penalties,
        "genes": [len(rows) for rows, _ in tuning.models],
        "deviance": tuning.deviances,
        "error": tuning.errors,
    }
    return pl.DataFrame(columns).with_columns(chosen=pl.int_range(pl.len()) == tuning.best)

"""Scores as terms and covariates of a model."""

import polars as pl

from markerhouse.models.scoring.scorer import Scorer
from markerhouse.warehouse.cohort import Cohort
from markerhouse.warehouse.signatures.coverage import require_scored
from markerhouse.warehouse.signatures.terms import gene_set


def scorer_of(cohort: Cohort, term: str) -> Scorer:
    """For the one set of a `score:` term. Its `sets` say which genes are used."""
    return Scorer(cohort, gene_set(cohort, term))


def score_term(cohort: Cohort, term: str) -> pl.Series:
    """Each analyzed tumor's score, or null. Raises a UsageError that says why if the cohort has none."""
    scorer = scorer_of(cohort, term)
    require_scored(cohort, term, scorer.sets)
    return pl.Series(term, scorer.score(range(1)).score[0]).fill_nan(None)

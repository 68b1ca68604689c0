"""One term, in every cohort that can answer."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import polars as pl

from markerhouse.models.asking.answer import Answer
from markerhouse.models.asking.cohort_fit import CohortFit
from markerhouse.models.asking.pools import Pools
from markerhouse.models.asking.question import Question
from markerhouse.models.asking.selection import Selector, from_each, require_events
from markerhouse.models.asking.splits import split_term
from markerhouse.models.asking.variables import (
    Name,
    NoAnswerError,
    find_grouping,
    find_term,
    read_grouping,
    read_term,
)
from markerhouse.models.open_cohorts import OpenCohorts
from markerhouse.stats.warm_up import warm_up
from markerhouse.warehouse.cohort import Cohort
from markerhouse.warehouse.errors import UsageError
from markerhouse.warehouse.held_constant import is_score, split_treatment
from markerhouse.warehouse.wording import examples

_FEWEST_SPLINE_VALUES = 5


def fit(cohorts: OpenCohorts, question: Question, *, lenient: bool = False) -> Answer:
    """Reads all that the answer needs, but for `rank`. Unless `lenient`, a named cohort has to answer."""
    if not question.term:
        raise UsageError("Name a gene, score:SIGNATURE, cnv:GENE or a clinical field.")
    warm_up()
    selector = Selector(cohorts, question)
    term = find_term(cohorts, selector.asked, question.term)
    by = find_grouping(cohorts, selector.asked, question.by) if question.by else None
    if by and by.title == term.title:
        raise UsageError(f"--by names the groups in which {term.title} is tested. Give another field.")
    fits, notes = from_each(
        selector.asked,
        lambda cohort: _fit_cohort(selector, cohort, term, by),
        each_must=bool(question.cohorts) and not lenient,
    )
    firsts = [each for each in fits if each.model is each.selection.models[0]]
    require_events([(each.model.endpoint, each.events) for each in firsts])
    # The endpoint that most cohorts have goes first, and between equals, the one that they list first.
    endpoints = [endpoint for endpoint, _ in Counter(each.model.endpoint for each in firsts).most_common()]
    fits.sort(key=lambda each: endpoints.index(each.model.endpoint))
    tested = pl.DataFrame([each.keys for each in firsts])
    training: list[str] | None = []
    if is_score(term.source):
        from markerhouse.models.asking.training import training_cohorts

        answering = [cohort for cohort in selector.asked if cohort.name in tested["cohort"]]
        training = training_cohorts(cohorts, split_treatment(term.source)[1], answering)
        notes += _lacking_genes(split_treatment(term.source)[1], answering)
    answer = Answer(question, term, fits, notes, Pools(cohorts, question, tested, training))
    answer.notes += filter(None, [answer.training_note])
    return answer


def _lacking_genes(term: str, scored: list[Cohort]) -> Iterator[str]:
    """A score without some of its genes looks like any other, and a listed gene may be a slip."""
    from markerhouse.warehouse.signatures.published import labels_among
    from markerhouse.warehouse.signatures.terms import gene_set

    genes = gene_set(scored[0], term)["gene"].sort()
    for cohort in scored:
        labels = labels_among(genes, cohort.genes())
        if missing := [gene for gene, label in zip(genes, labels, strict=True) if label is None]:
            share = f"{len(missing):,} of the {len(genes):,} genes"
            yield f"{cohort.name} is scored without {share}: {examples(missing)}."


def _fit_cohort(selector: Selector, cohort: Cohort, term: Name, by: Name | None) -> list[CohortFit]:
    variable, question = read_term(cohort, term), selector.question
    if question.spline and variable.levels:
        raise NoAnswerError(
            f"{term.title} is a category, and a spline needs a number.", "Leave out --spline."
        )
    grouping = read_grouping(cohort, by) if by else None

    def fit_each() -> Iterator[CohortFit]:
        for selection in selector.select(cohort, term):
            split = split_term(selector.cohorts, selection, variable, question.split)
            for model in selection.models:
                found = CohortFit(selection, model, variable, split, grouping, question.split == "modes")
                values = variable.values[found.followup.order]
                if question.spline and found.events and len(np.unique(values)) < _FEWEST_SPLINE_VALUES:
                    raise NoAnswerError(f"{term.title} has too few different values for a spline.")
                if found.events:
                    yield found

    if not (fits := list(fit_each())):
        raise NoAnswerError(
            "the chosen tumors with every value have no events.", "Choose more tumors, or fewer covariates."
        )
    return fits

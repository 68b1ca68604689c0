"""A gene set beside the published signatures, on the same tumors, in each independent cohort."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from markerhouse.models.asking.comparison_pools import LEAD, MODELS, pooled_rows, shown_rows
from markerhouse.models.asking.question import Question
from markerhouse.models.asking.selection import Selection, Selector, from_each, require_events
from markerhouse.models.asking.training import relations_of
from markerhouse.models.asking.variables import NoAnswerError
from markerhouse.models.open_cohorts import OpenCohorts
from markerhouse.models.scoring.independence import shared_training
from markerhouse.models.scoring.outcome_tests import per_sd
from markerhouse.models.scoring.scorer import Scorer
from markerhouse.models.survival import survival_model
from markerhouse.stats.arrays import Floats
from markerhouse.stats.cox.calibration import CalibratedModels
from markerhouse.stats.cox.concordance import concordance
from markerhouse.stats.cox.followup import Followup
from markerhouse.warehouse.cohort import Cohort
from markerhouse.warehouse.errors import UsageError
from markerhouse.warehouse.held_constant import is_score
from markerhouse.warehouse.signatures.coverage import REASONS
from markerhouse.warehouse.signatures.stored import find_signature, published
from markerhouse.warehouse.signatures.terms import gene_set, module_origin

# Where no covariates are asked for or set, those of these that the cohort records for most tumors.
USUAL_COVARIATES = ("age", "size_mm", "grade", "node_positive", "er")
_MOSTLY = 0.8


@dataclass(frozen=True)
class Comparison:
    """A row for each cohort, endpoint and signature, the asked one first. Pooled rows have no cohort."""

    title: str
    rows: pl.DataFrame
    notes: list[str]


def compare(cohorts: OpenCohorts, question: Question) -> Comparison:
    selector, term = Selector(cohorts, question), str(question.term)
    first = selector.asked[0]
    own = gene_set(first, term if is_score(term) else f"score:{term}")
    name = own["module"][0]
    origin = module_origin(first, name)
    if origin is None and own["origins"][0] is None:
        raise UsageError(
            f"No cohort is known to be independent of {name:.80}, whose training cohorts are not declared. "
            "Use `load signatures --replace --trained-on COHORT`, or none."
        )
    rivals = [find_signature(first, rival) for rival in published()["module"].unique(maintain_order=True)]
    sets = [own, *(rival for rival in rivals if rival["module"][0] != name)]
    relations, lacking = relations_of(cohorts), []

    def answer(cohort: Cohort) -> list[pl.DataFrame]:
        selections = selector.select(cohort)
        scorer = Scorer(cohort, pl.concat(sets))
        found = scorer.score(range(scorer.sets.height))
        places = [found.sets["module"].to_list().index(genes["module"][0]) for genes in sets]
        if (status := found.sets["status"][places[0]]) != "ok":
            raise NoAnswerError(f"there is no score: {REASONS[status]}.")
        places = [place for place in places if found.sets["status"][place] == "ok"]
        independent = [
            None if keys is None else not shared_training(cohort, keys, relations)
            for keys in found.sets["origins"][places]
        ]
        if origin is not None:
            independent[0] = relations.are_independent(origin, cohort.name)
        if not independent[0]:
            raise NoAnswerError(f"{name} was trained on some of these patients.")
        if count := len(found.sets["missing"][places[0]]):
            lacking.append(f"{count:,} in {cohort.name}")
        scored = pl.DataFrame(
            {
                "signature": found.sets["module"][places],
                "independent": pl.Series(independent, dtype=pl.Boolean),
            }
        )
        return [_cohort_rows(each, scored, found.score[places], question) for each in selections]

    parts, notes = from_each(selector.asked, answer, each_must=bool(question.cohorts))
    rows = pl.concat(parts, how="diagonal_relaxed")
    require_events(rows.filter(signature=name).select("endpoint", "events").rows())
    if lacking:
        notes.append(f"{name} is scored without some of its {own.height:,} genes: {', '.join(lacking)}.")
    order = [genes["module"][0] for genes in sets]
    return Comparison(name, shown_rows(pooled_rows(cohorts, question, rows), order), notes)


def _cohort_rows(
    selection: Selection, scored: pl.DataFrame, scores: Floats, question: Question
) -> pl.DataFrame:
    cohort, followup = selection.cohort, selection.followup.complete_in(scores)
    covariates = list(selection.covariates)
    if question.covariates is None and not covariates:
        covariates = _recorded(cohort, followup)
    models = {"alone": CalibratedModels(followup)}
    if covariates:
        models["clinical"] = survival_model(cohort, selection.endpoint, followup, covariates).cox
    if "proliferation" in scored["signature"]:
        models["proliferation"] = CalibratedModels(followup, scores[scored["signature"] == "proliferation"])

    columns: dict[str, object] = {}
    for model in MODELS.keys() & models.keys():
        found = per_sd(models[model], scores)
        columns |= {
            f"{model}_events": found.events,
            f"{model}_z": found.z / np.sqrt(found.inflation),
            f"{model}_standard_error": found.widened_error,
            **dict(
                zip(
                    MODELS[model],
                    (found.hazard_ratio, found.ci_low, found.ci_high, found.p_two_sided),
                    strict=True,
                )
            ),
        }
        if model == "alone":
            columns |= {"status": found.status, "n": found.n, "events": found.events}
    ranked = concordance(followup, scores)
    leads = ranked.c_index[0] - ranked.c_index, np.linalg.norm(ranked.moves[0] - ranked.moves, axis=1)
    columns |= dict(zip(("logit_c", "logit_c_error"), ranked.logit, strict=True))
    columns |= {column: np.append(np.nan, values[1:]) for column, values in zip(LEAD, leads, strict=True)}
    return (
        scored.hstack(pl.DataFrame(columns))
        .with_columns(
            cohort=pl.lit(cohort.name),
            endpoint=pl.lit(selection.endpoint),
            covariates=pl.lit(", ".join(covariates) or None, pl.String),
            c_index=ranked.c_index,
        )
        .fill_nan(None)
    )


def _recorded(cohort: Cohort, followup: Followup) -> list[str]:
    fields = (cohort.field(name).gather(followup.order).drop_nulls() for name in USUAL_COVARIATES)
    return [
        each.name for each in fields if len(each) >= _MOSTLY * len(followup.order) and each.n_unique() > 1
    ]

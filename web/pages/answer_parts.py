"""The parts of a term's page that are worked out live, by the functions behind `fit` and `plot`."""

from dataclasses import replace
from functools import partial

import polars as pl

from markerhouse.models.asking.answer import Answer
from markerhouse.models.asking.scan import rank_scan, with_rank
from markerhouse.models.open_cohorts import OpenCohorts
from markerhouse.models.scoring.terms import scorer_of
from markerhouse.report import answer_phrases, phrases
from markerhouse.report.answer_tables import answer_tables
from markerhouse.report.html.grids import plain
from markerhouse.report.html.words import joined
from markerhouse.report.phrases import Row
from markerhouse.warehouse.held_constant import is_score
from markerhouse.warehouse.wording import examples
from markerhouse.web.content import Content, ShownTable
from markerhouse.web.pages.asked import Asked

_COHORTS_DRAWN = 2
_TESTED = {"interaction": "Test that these differ", "nonlinearity": "Test that the curve bends"}


def effect(asked: Asked) -> Content:
    answer, view, endpoint = asked.answer, asked.view, phrases.endpoint_title(asked.model["endpoint"])
    rows = answer.overall.filter(**asked.model)
    # A term is never its own covariate, even if it was named as one.
    held = tuple(name.given for name in answer.fits[0].selection.covariates.values())
    as_fitted = replace(asked.question, covariates=held if asked.model["adjusted"] else ())
    facts = {
        "rows": rows.to_dicts(),
        "setting": "".join([endpoint, view.describe_tumors(), view.describe_model(as_fitted)]),
        "sources": " or ".join(dict.fromkeys(map(_source, rows.to_dicts()))),
        "contrast": "as a straight line" if asked.question.spline else answer_phrases.contrast(answer),
        "cautions": list(answer_phrases.cautions(answer, rows)),
        "flattery": _flattery(answer),
        "level": partial(answer_phrases.contrast_of, answer),
        "p_of": partial(answer_phrases.two_sided, answer),
        "tests": _telling_tests(asked, rows),
    }
    return Content(notes=_unmeasured(asked), template="effect.html", facts=facts)


def _flattery(answer: Answer) -> str:
    """Why the headline of a score may be no evidence. A pool leaves out the cohorts that trained it."""
    if (training := answer.pools.training) is None:
        return "If these genes were chosen by their results in these patients, this overstates the effect."
    if set(answer.overall["cohort"]).isdisjoint(training):
        return ""
    return "The score was made on these patients, so this overstates its effect and is no evidence."


def _unmeasured(asked: Asked) -> list[str]:
    """A score goes on without the genes that a cohort lacks, mistyped ones among them."""
    term, names = asked.answer.name.source, tuple(asked.largest_first)

    def work(cohorts: OpenCohorts) -> list[str]:
        lacking: dict[tuple[str, ...], list[str]] = {}
        for name in sorted(names):
            if missing := scorer_of(cohorts.open(name), term).sets["missing"][0].to_list():
                lacking.setdefault(tuple(missing), []).append(name)
        return [f"Not measured in {joined(where)}: {examples(genes)}." for genes, where in lacking.items()]

    return asked.view.snapshot.fits.answer(("unmeasured", term, names), work) if is_score(term) else []


def _source(row: Row) -> str:
    return f"in {row['cohort']}" if row["cohort"] else f"pooled over {row['n_cohorts']} cohorts"


def _telling_tests(asked: Asked, rows: pl.DataFrame) -> dict[str, float | None]:
    """The test that a question with `by` or `spline` is about, in the cohort or pool that `rows` are of."""
    if not (asked.question.by or asked.question.spline):
        return {}
    tests = asked.answer.tests.filter(pl.col("cohort").eq_missing(rows["cohort"][0]), **asked.model)
    return {_TESTED[name]: p for name, p in tests.select("test", "p_value").rows() if name in _TESTED}


def rank(asked: Asked) -> Content:
    view, question = asked.view, asked.per_sd
    of_all_genes = replace(question, term=None)

    def work(cohorts: OpenCohorts) -> pl.DataFrame:
        view.stop_if_abandoned()
        return rank_scan(cohorts, of_all_genes)

    genes = view.snapshot.scans.answer(("rank", of_all_genes), work)
    answer = asked.fit(question)
    row = answer.overall.row(0, named=True)
    same = [pl.col(key).eq_missing(row[key]) for key in ("cohort", "endpoint", "adjusted")]
    terms = with_rank(answer, genes).terms
    others = genes.filter(*same, pl.col("gene").ne_missing(answer.name.gene))["p_value"].drop_nulls()
    facts = {
        "row": terms.filter(*same, term=row["term"]).row(0, named=True),
        "place": None if row["p_value"] is None else int((others <= row["p_value"]).sum()) + 1,
        "tested": len(others) + 1,
        "is_flattered": bool(_flattery(answer)),
        "is_other_contrast": question != replace(asked.on_endpoint, covariates=question.covariates),
        "may_bend": asked.question.split == "modes" or asked.question.spline,
        "screen": view.carried | {"endpoint": question.endpoint, "cohort": row["cohort"] or question.cohorts},
        "command": replace(question, rank=True).command("fit"),
    }
    return Content(template="rank.html", facts=facts)


def curves(asked: Asked) -> Content:
    question, cohorts = asked.on_endpoint, asked.largest_first
    kind = "spline" if question.spline else "incidence" if question.competing else "km"
    drawn = [
        replace(question, cohorts=(name,)) for name in cohorts[: max(_COHORTS_DRAWN, len(question.cohorts))]
    ]
    figures = [asked.figure(kind, each) for each in drawn]
    if len(drawn) == 1 and kind == "km" and not question.by:
        figures.append(asked.figure("spline", replace(drawn[0], split=None)))
    others = {
        cohort: asked.view.link(cohort=cohort, endpoint=question.endpoint) for cohort in cohorts[len(drawn) :]
    }
    notes = ["These are the cohorts with most events. Others:"] if others else []
    return Content(figures, notes, links=others)


def cox(asked: Asked) -> Content:
    answer = asked.in_focus
    notes = [*answer_phrases.adjustment(answer), *answer_phrases.cautions(answer, answer.terms)]
    if not asked.question.cohorts and len(asked.largest_first) > 1:
        notes.append("This is the cohort with most events. Choose others to see their models.")
    if reason := answer_phrases.not_pooled(answer, answer.terms):
        notes.append(f"* is {reason}")
    return Content(_tables(answer, "terms"), notes, ["hazard ratio", "PH p"])


def tests_and_groups(asked: Asked) -> Content:
    tables = [*_tables(asked.in_focus, "tests"), *_tables(asked.in_focus, "groups")]
    return Content(tables, terms=["C"] if asked.in_focus.tests["c_gain"].count() else [])


def _tables(answer: Answer, name: str) -> list[ShownTable]:
    command = f"{answer.question.command('fit')} --table {name}"
    return [
        ShownTable(plain(table), getattr(answer, name).clone, command)
        for table in answer_tables(answer, name)
    ]

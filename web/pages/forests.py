"""A term's hazard ratio in each cohort, and in each subgroup."""

from dataclasses import replace
from functools import partial

import polars as pl

from markerhouse.models.asking.answer import Answer
from markerhouse.report import answer_phrases, phrases
from markerhouse.report.html.grids import grid
from markerhouse.report.html.words import COHORT_OR_POOL, model_heading
from markerhouse.report.text_tables import EVENTS, HAZARD, Column, p_value
from markerhouse.web.content import Content, ShownTable
from markerhouse.web.figures import asked_figure
from markerhouse.web.pages.asked import Asked


def across_cohorts(asked: Asked) -> Content:
    """Every loaded cohort, whichever were chosen. Endpoints other than the leading one are folded."""
    answer = asked.fit(replace(asked.question, cohorts=()))
    endpoints = answer.term_rows["endpoint"].unique(maintain_order=True)
    leading_first = sorted(endpoints, key=lambda endpoint: endpoint != asked.model["endpoint"])
    tables = [_forest(asked, answer, endpoint, place > 0) for place, endpoint in enumerate(leading_first)]
    return Content(
        tables, answer.notes, ["pooled", "replicated"] if answer.terms["cohort"].has_nulls() else []
    )


def _forest(asked: Asked, answer: Answer, endpoint: str, is_folded: bool) -> ShownTable:
    question, rows = answer.question, answer.term_rows.filter(endpoint=endpoint)
    # A competing cause's rows are under a name that is no endpoint.
    asking = endpoint if endpoint in asked.view.snapshot.choices.endpoints else question.endpoint
    level = Column("Level", partial(answer_phrases.contrast_of, answer), is_number=False)
    p = Column("p", lambda row: phrases.p_value(answer_phrases.two_sided(answer, row)))
    pools = rows.filter(pl.col("cohort").is_null(), adjusted=rows["adjusted"][0]).to_dicts()
    notes = [answer_phrases.agreement(answer, pool) for pool in pools]
    if hollow := answer_phrases.not_pooled(answer, rows):
        notes.append(f"Hollow: {hollow}")
    has_headings = not is_folded or rows["adjusted"].n_unique() > 1
    shown = grid(
        [COHORT_OR_POOL, HAZARD, *([level] if rows["level"].count() else []), EVENTS, p],
        rows,
        title=phrases.endpoint_title(endpoint) if is_folded else "",
        note=" ".join(notes),
        link=lambda row: row["cohort"] and asked.view.link(cohort=row["cohort"], endpoint=asking),
        heading=lambda row: model_heading(row) if has_headings else "",
        marked=lambda row: row["cohort"] is None,
        forest=True,
    )
    figure = asked.figure("forest", replace(question, endpoint=asking, spline=False))
    return ShownTable(shown, answer.terms.clone, question.command("fit"), is_folded=is_folded, figure=figure)


def in_subgroups(asked: Asked) -> Content:
    question = replace(asked.per_sd, subgroup=None)
    figure = asked_figure(asked.view.snapshot.summaries, "subgroups", question)
    asked.view.stop_if_abandoned()
    plot = figure.plot()
    rows = plot.rows.filter(endpoint=asked.model["endpoint"])
    columns = [
        Column(
            "Subgroup", lambda row: phrases.subgroup_title(row["subgroup"] or "All tumors"), is_number=False
        ),
        HAZARD,
        Column("From", lambda row: row["cohort"] or f"{row['n_cohorts']}\xa0cohorts", is_number=False),
        EVENTS,
        p_value(),
        p_value("p_interaction", "Differs from the rest, p"),
    ]
    shown = grid(
        columns,
        rows,
        note="Per standard deviation. Judge a difference by the last column, never by comparing p-values.",
        link=lambda row: asked.view.link(subgroup=row["subgroup"]),
        heading=model_heading,
        forest=True,
    )
    return Content(
        [ShownTable(shown, plot.rows.clone, f"{figure.command} --data subgroups.csv", figure=figure)]
    )

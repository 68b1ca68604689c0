"""The cohorts and tumors that a question is about, with their follow-up and covariates."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import polars as pl

from markerhouse import sql
from markerhouse.models.asking.question import Question
from markerhouse.models.asking.variables import Name, NoAnswerError, explained, find_variable
from markerhouse.models.open_cohorts import OpenCohorts
from markerhouse.models.survival import SurvivalModel, followup_of, survival_model
from markerhouse.stats.arrays import Flags
from markerhouse.stats.cox.followup import Followup
from markerhouse.warehouse.cohort import Cohort
from markerhouse.warehouse.errors import QueryError, UsageError
from markerhouse.warehouse.wording import counted, examples, suggestion

Found = TypeVar("Found")

# In all the cohorts of an endpoint together.
FEWEST_EVENTS = 5
# Two endpoints' times of one death may differ by rounding, to days or to months.
_SAME_TIME = 1 / 12


@dataclass(frozen=True)
class Selection:
    """One cohort and endpoint. Arrays have an entry for each analyzed tumor, chosen or not.

    The first of the `models` is the one that figures and groups show.
    """

    cohort: Cohort
    endpoint: str
    chosen: Flags
    followup: Followup
    models: list[SurvivalModel]
    covariates: dict[str, Name]  # by source
    horizon: float
    strata: Sequence[str]
    competing: Flags | None


def asked_cohorts(cohorts: OpenCohorts, question: Question) -> list[Cohort]:
    """Those that it names, or else all that were loaded."""
    roots = cohorts.remember(_roots)
    for name in question.cohorts:
        if name not in roots:
            raise UsageError(f"There is no cohort {name}. {suggestion(name, roots)}")
    if not (names := question.cohorts or [name for name, root in roots.items() if name == root]):
        raise UsageError("No cohort is loaded. Start with `markerhouse load`.")
    asked = [cohorts.open(name) for name in names]
    if question.subgroup and question.subgroup not in (known := asked[0].subgroups):
        raise UsageError(f"There is no subgroup {question.subgroup}. {suggestion(question.subgroup, known)}")
    return asked


def from_each(
    asked: Sequence[Cohort], answer: Callable[[Cohort], Sequence[Found]], *, each_must: bool
) -> tuple[list[Found], list[str]]:
    """What the cohorts answer, and notes on those that cannot."""
    found: list[Found] = []
    silent: dict[str, tuple[list[str], str]] = {}
    for cohort in asked:
        try:
            if not cohort.tumors:
                raise NoAnswerError("no tumor has expression.", "Load it with `markerhouse load expression`.")
            found += answer(cohort)
        except (UsageError, QueryError) as error:
            text = re.sub(f"^{re.escape(cohort.name)}(?= has )", "it", str(error))
            reason = error.reason if isinstance(error, NoAnswerError) else text
            silent.setdefault(reason, ([], text))[0].append(cohort.name)
    if silent and (each_must or not found):
        raise UsageError("\n".join(f"In {examples(names)}, {text}" for names, text in silent.values()))
    return found, [f"Left out {examples(names, 20)}: {reason}" for reason, (names, _) in silent.items()]


def chosen_tumors(cohort: Cohort, question: Question) -> Flags:
    chosen = np.ones(len(cohort.tumors), bool)
    if question.subgroup:
        chosen &= cohort.subgroup(question.subgroup).fill_null(False).to_numpy()
    if question.where:
        chosen &= cohort.meets(question.where, "--where").fill_null(False).to_numpy()
    if not chosen.any():
        asked = [
            question.subgroup and f"is in {question.subgroup}",
            question.where and f"meets {question.where}",
        ]
        raise NoAnswerError(
            f"no tumor {' and '.join(filter(None, asked))}.", "`markerhouse describe` shows what is recorded."
        )
    return chosen


def endpoints_of(cohorts: OpenCohorts, cohort: Cohort, question: Question) -> list[str]:
    """The one that was asked for, or else those of the cohort's settings."""
    for name in filter(None, (question.endpoint, question.competing)):
        if name not in (loaded := cohorts.remember(_loaded_endpoints, cohort.name)):
            advice = f"Choose from: {examples(loaded)}." if loaded else "See `markerhouse load outcomes`."
            raise NoAnswerError(f"there is no endpoint {name}.", advice)
    names = [question.endpoint] if question.endpoint else cohort.setting("endpoints")
    return [name for name in names if name != question.competing]


class Selector:
    """Finds the question's names once, and then selects in any cohort."""

    def __init__(self, cohorts: OpenCohorts, question: Question) -> None:
        self.cohorts, self.question = cohorts, question
        self.asked = asked_cohorts(cohorts, question)
        self._covariates = self._find(question.covariates or (), self.asked)
        self._strata = self._find(question.strata or (), self.asked)

    def select(self, cohort: Cohort, term: Name | None = None) -> list[Selection]:
        """One for each endpoint that has events. The `term` is not its own covariate."""
        question = self.question
        if not (endpoints := endpoints_of(self.cohorts, cohort, question)):
            other = f" other than {question.competing}" if question.competing else ""
            raise NoAnswerError(f"there is no endpoint{other}.", "See `markerhouse load outcomes`.")
        chosen, horizon = chosen_tumors(cohort, question), question.horizon or cohort.setting("horizon_years")
        strata = (
            cohort.setting("strata") if question.strata is None else [name.source for name in self._strata]
        )
        is_given = question.covariates is not None
        names = self._covariates if is_given else self._find(cohort.setting("covariates"), [cohort])
        covariates = {name.source: name for name in names if not (term and name.title == term.title)}
        adjustments = [list(covariates)] if is_given or not covariates else [[], list(covariates)]

        selections = []
        with explained(cohort, [*covariates.values(), *self._strata]):
            for asked in endpoints:
                whole = followup_of(cohort, asked, among=chosen, strata=strata, horizon=horizon)
                for endpoint, followup, competing in _causes(
                    cohort, asked, whole, question.competing, horizon
                ):
                    if question.after:
                        followup = followup.among(followup.years > question.after)
                    if followup.event.any():
                        models = [survival_model(cohort, endpoint, followup, each) for each in adjustments]
                        selections.append(
                            Selection(
                                cohort,
                                endpoint,
                                chosen,
                                followup,
                                models,
                                covariates,
                                horizon,
                                strata,
                                competing,
                            )
                        )
        if not selections:
            raise NoAnswerError("the chosen tumors have no events.", "Choose more tumors, or more follow-up.")
        return selections

    def _find(self, names: Sequence[str], asked: Sequence[Cohort]) -> list[Name]:
        return [find_variable(self.cohorts, asked, name) for name in names]


def require_events(counts: Sequence[tuple[str, int]]) -> None:
    """`counts` has each model's endpoint and events."""
    most = max(sum(events for name, events in counts if name == endpoint) for endpoint, _ in counts)
    if most < FEWEST_EVENTS:
        raise UsageError(
            f"The chosen tumors with every value have {counted(most, 'event')}, and a model needs "
            f"{FEWEST_EVENTS}. Choose more tumors, more follow-up or fewer covariates."
        )


def _causes(
    cohort: Cohort, endpoint: str, own: Followup, wider: str | None, horizon: float
) -> list[tuple[str, Followup, Flags | None]]:
    """For each cause: its name, the time to the first event of either, and whose was of the other.

    An event of the `wider` endpoint competes if the tumor was followed for its own until then.
    """
    if wider is None:
        return [(endpoint, own, None)]
    years, events = cohort.outcomes(wider, horizon).cast(pl.Float64).to_numpy().T
    is_own = (own.events == 1) & ~((events == 1) & (years < own.years - _SAME_TIME))
    is_other = ~is_own & (events == 1) & (years <= own.years + _SAME_TIME)
    if own.event.any() and not is_other.any():
        raise NoAnswerError(
            f"{wider} has no events but those of {endpoint}.",
            "--competing names the wider endpoint, as in --endpoint dss --competing os.",
        )
    first = np.where(is_other, np.minimum(years, own.years), np.where(np.isnan(years), np.nan, own.years))
    return [
        (endpoint, Followup(first, is_own, own.strata), is_other),
        (f"{wider}_without_{endpoint}", Followup(first, is_other, own.strata), is_own),
    ]


def _roots(cohorts: OpenCohorts) -> dict[str, str]:
    return dict(cohorts.store.rows("SELECT cohort, root FROM _cohorts ORDER BY cohort"))


def _loaded_endpoints(cohorts: OpenCohorts, cohort: str) -> list[str]:
    return cohorts.store.column(sql.text("select/endpoints"), cohort=cohort)

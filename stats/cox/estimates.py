"""Cox models with Efron's ties and any strata: one at a time, or one for every row of a block.

Every array has one column a tumor, in the order that the `Followup` was given. Covariates are numbers,
[columns x tumors], with categories as indicators already. NaN leaves a tumor out of the models that it
touches. A covariate that is constant, or collinear with others, has no effect on a model.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from markerhouse.stats.arrays import Floats, Groups, Integers, Values, read_only
from markerhouse.stats.cox.breslow import breslow
from markerhouse.stats.cox.followup import Followup
from markerhouse.stats.cox.likelihood import new_model
from markerhouse.stats.cox.scan import (
    BETA,
    CHI_SQUARE,
    DIAGNOSTICS,
    FIELDS,
    LIKELIHOODS,
    LOGLIK,
    MEMBER_EVENTS,
    MEMBERS,
    RANGE,
    TESTS,
    UNDETERMINED,
    new_plan,
    scan,
)
from markerhouse.stats.cox.solver import FLAT, new_solver
from markerhouse.stats.tails import Z_95, chi_square_tail, normal_tail

# Group codes. The others count from 1, and each is compared with the reference.
LEFT_OUT, REFERENCE = -1, 0


@dataclass(frozen=True)
class Estimates:
    """Tested terms, in arrays of one shape. What is undefined is NaN. `status` is one of:

    - `ok`, the only one with a coefficient, and so with a hazard ratio and an interval;
    - `no_events` (in the group), `reference_no_events`, or else `infinite`: the coefficient has no finite
      value, and `z` is that of the limit;
    - `no_outcomes` (no events in the model), `empty` (the group), `reference_empty`, `constant`,
      `collinear` (with other columns) or `not_converged`: there is no `z` either.
    """

    status: NDArray[np.str_]
    n: Integers  # in the whole model
    events: Integers
    coefficient: Floats
    standard_error: Floats
    z: Floats  # the signed root of the likelihood ratio against the model without this term
    inflation: Floats  # what z squared is divided by for p-values and intervals; see `calibration`

    @property
    def hazard_ratio(self) -> Floats:
        return _ratio(self.coefficient)

    @property
    def widened_error(self) -> Floats:
        return self.standard_error * np.sqrt(self.inflation)

    @property
    def ci_low(self) -> Floats:
        """The lower end of the hazard ratio's 95% Wald interval."""
        return _ratio(self.coefficient - Z_95 * self.widened_error)

    @property
    def ci_high(self) -> Floats:
        return _ratio(self.coefficient + Z_95 * self.widened_error)

    @property
    def z_wald(self) -> Floats:
        return self.coefficient / self.standard_error

    @property
    def p_two_sided(self) -> Floats:
        """The likelihood-ratio p."""
        return 2 * normal_tail(np.abs(self.z) / np.sqrt(self.inflation))

    @property
    def p_worse(self) -> Floats:
        """The one-sided likelihood-ratio p for a hazard ratio above 1."""
        return normal_tail(self.z / np.sqrt(self.inflation))


@dataclass(frozen=True)
class GroupEstimates(Estimates):
    """Groups against their reference."""

    group_n: Integers
    group_events: Integers


@dataclass(frozen=True)
class Comparisons(GroupEstimates):
    """Two groups. The log-rank test stands even where the hazard ratio does not."""

    chi_square: Floats

    @property
    def p_log_rank(self) -> Floats:
        return chi_square_tail(self.chi_square)


@dataclass(frozen=True)
class GeneEstimates(Estimates):
    """Continuous terms, with the proportional-hazards test of R's `cox.zph`."""

    ph_chi_square: Floats

    @property
    def ph_p_value(self) -> Floats:
        return chi_square_tail(self.ph_chi_square)


@dataclass(frozen=True)
class Fit(GeneEstimates):
    """One model. Its log-likelihood is counted from that of no terms, and is NaN if it was not reached."""

    loglik: float
    covariance: Floats


def fit_terms(followup: Followup, terms: ArrayLike, covariates: ArrayLike | None = None) -> Fit:
    """One model on complete cases, with an estimate for each row of `terms`, per unit.

    A term of 0s and 1s is a number like any other here, so a group without events is `infinite`.
    """
    columns = np.atleast_2d(np.asarray(terms, dtype=np.float64))
    cases = CoxModels(followup.complete_in(columns), covariates)
    tested, ranges = _unit_range(columns[:, cases.followup.order])
    design = np.vstack([cases.shared, tested])
    found, information = _fit_once(cases.followup, design, len(tested), cases.start, DIAGNOSTICS)
    found[RANGE] = ranges
    estimates = _gene_estimates(found)
    # As in the solver, a flat direction gets an enormous variance and leaves the others alone.
    floor = FLAT * max(cases.followup.event.sum(), 1) * np.eye(len(design))
    covariance = np.linalg.inv(information + floor)[-len(tested) :, -len(tested) :]
    spans = np.where(estimates.status == "ok", ranges, np.nan)
    return Fit(
        **vars(estimates), loglik=float(found[LOGLIK, 0]), covariance=covariance / np.outer(spans, spans)
    )


def compare_groups(followup: Followup, groups: Groups) -> Comparisons:
    """For each row of [rows x tumors], group 1 against `REFERENCE` (0), without those `LEFT_OUT` (-1)."""
    found = CoxModels(followup).scan(groups, indicators=1)[..., 0]
    return Comparisons(**vars(_group_estimates(found)), chi_square=found[CHI_SQUARE])


class CoxModels:
    """Models that share their follow-up and covariates. Safe to use from several threads."""

    def __init__(self, followup: Followup, covariates: ArrayLike | None = None) -> None:
        columns = np.atleast_2d(np.asarray([] if covariates is None else covariates, dtype=np.float64))
        self.covariates = columns if columns.size else np.empty((0, followup.tumors))
        self.followup = followup.complete_in(self.covariates)
        shared, self._ranges = _unit_range(self.covariates[:, self.followup.order])
        self.shared = shared[self._ranges > 0]

    def groups(self, groups: Groups, count: int) -> GroupEstimates:
        """[rows x count]: a model for each row of codes, with indicators of the groups 1 to `count`."""
        return _group_estimates(self.scan(groups, indicators=count))

    def genes(self, values: Values, units: Floats, *, ph_test: bool = True) -> GeneEstimates:
        """A model for each gene as a continuous term, with its coefficient per that gene's `units`."""
        found = self.scan(values, depth=DIAGNOSTICS if ph_test else TESTS)[..., 0]
        found[RANGE] /= np.where(units > 0, units, 1.0)
        return _gene_estimates(found)

    def logliks(self, designs: Values) -> Floats:
        """The log-likelihood of a model for each of [rows x terms x tumors], beside the covariates."""
        return self.scan(designs, depth=LIKELIHOODS)[LOGLIK, :, 0]

    def scan(self, block: Groups | Values, indicators: int = 0, depth: int = TESTS) -> Floats:
        """The compiled scan's own results."""
        terms = block if indicators or block.ndim == 3 else block[:, np.newaxis]
        return _scan(self.followup, self.shared, self.start, terms, indicators or terms.shape[1], depth)[0]

    @cached_property
    def start(self) -> Floats:
        """The coefficients of the `shared` columns alone, from which every model starts."""
        if not len(self.shared):
            return np.empty(0)
        found, _ = _fit_once(self.followup, self.shared, len(self.shared), np.empty(0), LIKELIHOODS)
        return np.asarray(np.nan_to_num(found[BETA]))

    def risks(self) -> Floats:
        """Every tumor's linear predictor from the covariates alone, whether or not it is in the model."""
        varies = self._ranges > 0
        return np.asarray(self.start / self._ranges[varies] @ self.covariates[varies])

    def residuals(self) -> Floats:
        """The martingale residuals of the covariates alone, in the follow-up's order."""
        followup, expected = self.followup, np.empty(len(self.followup.order))
        breslow(followup.steps, self.start @ self.shared, np.ones(len(expected), bool), expected)
        return followup.event - expected


def _fit_once(
    followup: Followup, design: Floats, tested: int, start: Floats, depth: int
) -> tuple[Floats, Floats]:
    no_terms = np.empty((1, 0, followup.tumors), dtype=np.float32)
    found, information = _scan(followup, design, start, no_terms, tested, depth)
    return found[:, 0], np.tril(information) + np.tril(information, -1).T


def _scan(
    followup: Followup,
    shared: Floats,
    start: Floats,
    block: Groups | Values,
    tested: int,
    depth: int,
) -> tuple[Floats, Floats]:
    """The results, and the information of the last row's model. A block of two dimensions holds groups."""
    if block.shape[-1] != followup.tumors:
        raise ValueError(f"expected rows of {followup.tumors} tumors, not an array of shape {block.shape}")
    columns, has_codes = len(start) + tested, block.ndim == 2
    model = new_model(followup, shared, columns, has_codes and columns == tested <= 2)
    plan, results = new_plan(followup, start, tested, depth), np.empty((FIELDS, len(block), tested))
    values, codes = (block[:0, None], block) if has_codes else (block, np.empty((0, 0)))
    scan(
        (plan, model, new_solver(columns)),
        read_only(values),
        np.array(codes, np.int8, copy=None, order="C"),
        results,
    )
    return results, plan.full.information[:, -1].reshape(columns, columns)


def _unit_range(columns: Floats) -> tuple[Floats, Floats]:
    """Columns centred and scaled to a range of 1, so that one tolerance suits all; and their ranges."""
    if not columns.size:
        return columns, np.zeros(len(columns))
    ranges = np.ptp(columns, axis=1)
    centred = columns - columns.mean(axis=1, keepdims=True)
    return centred / np.where(ranges > 0, ranges, np.inf)[:, None], ranges


def _estimates(found: Floats) -> Estimates:
    n, events, members, member_events, span, start_variance, beta, variance, z, _, _ = found
    # NaN for continuous terms, which so meet none of the conditions on groups.
    all_members, all_member_events = (
        counts.sum(axis=-1, keepdims=True) if found.ndim == 3 else counts
        for counts in (members, member_events)
    )
    is_undetermined = variance >= UNDETERMINED
    reasons = {
        "no_outcomes": events == 0,
        "empty": members == 0,
        "reference_empty": all_members == n,
        "constant": span == 0,
        "not_converged": np.isnan(z),
        "no_events": member_events == 0,
        "reference_no_events": all_member_events == events,
        "collinear": start_variance >= UNDETERMINED,
        "infinite": is_undetermined,
    }
    codes = np.select(list(reasons.values()), range(len(reasons)), len(reasons))
    names = np.array([*reasons, "ok"])
    status, span = names[codes], np.where(codes == len(reasons), span, np.nan)
    has_z = np.isin(names, ["ok", "no_events", "reference_no_events", "infinite"])[codes]
    sizes = n.astype(np.int64), events.astype(np.int64)
    z = np.where(has_z, z, np.nan)
    return Estimates(status, *sizes, beta / span, np.sqrt(variance) / span, z, np.where(has_z, 1.0, np.nan))


def _gene_estimates(found: Floats) -> GeneEstimates:
    estimates = _estimates(found)
    chi_square = np.where(estimates.status == "ok", found[CHI_SQUARE], np.nan)
    return GeneEstimates(**vars(estimates), ph_chi_square=chi_square)


def _group_estimates(found: Floats) -> GroupEstimates:
    return GroupEstimates(
        **vars(_estimates(found)),
        group_n=found[MEMBERS].astype(np.int64),
        group_events=found[MEMBER_EVENTS].astype(np.int64),
    )


def _ratio(log_ratio: Floats) -> Floats:
    with np.errstate(over="ignore"):
        ratio = np.exp(log_ratio)
    return np.where(np.isfinite(ratio), ratio, np.nan)

"""The compiled loop that fits one Cox model, and its reduced models, for each row of a block."""

import math
from typing import NamedTuple

import numpy as np

from markerhouse.stats.arrays import Floats, Groups, Values
from markerhouse.stats.compiled import kernel, subroutine
from markerhouse.stats.cox.followup import Followup, Indices
from markerhouse.stats.cox.likelihood import Model, count_groups, evaluate, index_risk_sets, sum_over_events
from markerhouse.stats.cox.proportional_hazards import proportional_hazards, set_clock
from markerhouse.stats.cox.solver import (
    ALL_ROWS,
    FLAT,
    NO,
    NONE_HELD,
    UNTIMED,
    Point,
    Solver,
    copy_point,
    maximize,
    new_point,
    solve,
)
from markerhouse.stats.elementary import log
from markerhouse.stats.lane_arrays import across, after, lane_arrays, pointers
from markerhouse.stats.lanes import DOUBLES_ABREAST, anywhere, lane, like, where

# What the scan records of each tested column.
SAMPLES, EVENTS, MEMBERS, MEMBER_EVENTS, RANGE, START_VARIANCE, BETA, VARIANCE, Z, CHI_SQUARE, LOGLIK = range(
    11
)
FIELDS = LOGLIK + 1
# How far a scan goes: to each model's fit, to each column's tests, or to proportional hazards too.
LIKELIHOODS, TESTS, DIAGNOSTICS = range(3)
# Above this variance the data say nothing about the coefficient of a column whose range is 1.
UNDETERMINED = 1e6

# Relative to the likelihood-ratio statistic, where that is under 1.
_REDUCED_TOLERANCE, _LEAST_TOLERANCE = 1e-5, 1e-13
# Nearer to 0, the Wald z is closer to the likelihood-ratio root than a difference of log-likelihoods can be.
_TINY_Z = 1e-4
# A gain this small is what remains of a climb towards an infinite coefficient.
_NO_GAIN = 1e-7
# A group's relative hazard at which its likelihood is flat to rounding error.
_NO_HAZARD = 1e-17


class Plan(NamedTuple):
    """What a scan is to do, and room for it. The tested columns are the design's last."""

    tested: int
    depth: int
    tumors: Indices  # those in the model, ascending, which is the quickest order to read a row in
    places: Indices  # theirs in the follow-up's order
    tie: Indices
    origin: Point  # where every model starts: the covariates' own fit, with 0 for the tested columns
    full: Point
    found: Floats  # [tested x FIELDS]
    tally: Floats


def new_plan(followup: Followup, start: Floats, tested: int, depth: int) -> Plan:
    size, places = len(start) + tested, followup.order.argsort().astype(np.uint32)
    tallied = 2 * len(places) + 2 if depth == DIAGNOSTICS else 0
    origin, (found, tally) = new_point(size), lane_arrays(tested * FIELDS, tallied)
    origin.beta[: len(start)], found[:] = start[:, None], math.nan
    samples = followup.order[places], places, followup.tie
    return Plan(tested, depth, *samples, origin, new_point(size), found, tally)


@kernel
def scan(arrays: tuple[Plan, Model, Solver], values: Values, codes: Groups, results: Floats) -> None:
    """Fill `results`, [FIELDS x rows x tested], from whichever has rows: `values`, [rows x terms x tumors],
    or the `codes` of groups, [rows x tumors].

    CHI_SQUARE is the log-rank statistic of two groups, or a column's proportional-hazards one.
    """
    plan, model, solver = pointers(arrays[0]), pointers(arrays[1]), pointers(arrays[2])
    rows, (_, terms, tumors) = results.shape[1], values.shape
    first, had_gaps = model.columns - plan.tested, True
    for row in range(0, rows, DOUBLES_ABREAST):
        last = min(DOUBLES_ABREAST, rows - row) - 1
        if len(codes):
            samples = _set_groups(plan, model, after(pointers(codes), row * tumors), tumors, last)
        else:
            samples = _set_terms(plan, model, after(pointers(values), row * terms * tumors), tumors, last)
        # Rows without gaps have their risk sets, and all that concerns only the covariates, in common.
        has_gaps = anywhere(samples < model.samples)
        is_fresh, had_gaps = has_gaps or had_gaps, has_gaps
        if is_fresh:
            events = index_risk_sets(model)
            for term in range(plan.tested):
                plan.found[term * FIELDS + SAMPLES], plan.found[term * FIELDS + EVENTS] = samples, events
            if plan.depth == DIAGNOSTICS:
                set_clock(model, plan.tie, plan.tally)
        _fit(plan, model, solver, ALL_ROWS if is_fresh else first, len(codes) > 0)
        for term in range(plan.tested):
            for field in range(FIELDS):
                for each in range(last + 1):
                    results[field, row + each, term] = lane(plan.found[term * FIELDS + field], each)


@subroutine
def _set_groups(plan: Plan, model: Model, rows: Groups, tumors: int, last: int) -> float:
    """Give each lane a row's indicators. Returns how many samples it has: those with a code of 0 or more."""
    zero: float = like(model.null[0], 0)
    samples = zero
    for term in range(plan.tested):
        samples = members = zero
        for at in range(model.samples):
            i, code = plan.places[at], across(after(rows, plan.tumors[at]), tumors, last)
            model.present[i] = is_present = where(code >= 0, 1, 0)
            model.terms[i * plan.tested + term] = is_member = where(code == term + 1, 1, 0)
            samples, members = samples + is_present, members + is_member
        plan.found[term * FIELDS + MEMBERS], plan.found[term * FIELDS + RANGE] = members, zero + 1
    return samples


@subroutine
def _set_terms(plan: Plan, model: Model, rows: Values, tumors: int, last: int) -> float:
    """Give each lane a row's terms, centred and of range 1. Returns how many samples its first term has."""
    own, design, present = model.columns - model.shared, model.terms, model.present
    zero: float = like(model.null[0], 0)
    samples = zero
    if not own:
        for i in range(model.samples):
            present[i] = zero + 1
        return zero + model.samples
    for term in range(own):
        total, least, greatest = zero, zero + math.inf, zero - math.inf
        for at in range(model.samples):
            i, value = (
                plan.places[at],
                across(after(rows, term * tumors + plan.tumors[at]), own * tumors, last),
            )
            if term == 0:
                present[i] = where(value == value, 1, 0)
                samples += present[i]
            design[i * own + term] = value
            total += where(present[i] > 0, value, 0)
            least, greatest = min(least, value), max(greatest, value)
        plan.found[term * FIELDS + RANGE] = max(greatest - least, 0)
        mean, scale = total / samples, where(greatest > least, 1 / (greatest - least), 0)
        for i in range(model.samples):
            design[i * own + term] = where(present[i] > 0, (design[i * own + term] - mean) * scale, 0)
    return samples


@subroutine
def _fit(plan: Plan, model: Model, solver: Solver, first_new: int, has_groups: bool) -> None:
    """Fill `plan.found`. What concerns only the columns before `first_new` is as in the last call."""
    size, origin, found, first = model.columns, plan.origin, plan.found, model.columns - plan.tested
    everyone = found[EVENTS] >= 0
    solver.floor[0] = FLAT * max(found[EVENTS], 1)
    sum_over_events(model, first_new, NO, model.observed)
    for term in range(plan.tested if has_groups else 0):
        found[term * FIELDS + MEMBER_EVENTS] = model.observed[first + term]
    if model.is_grouped:
        found[CHI_SQUARE] = count_groups(model)
    start = evaluate(model, origin.beta, first_new, UNTIMED)
    for row in range(size):
        origin.gradient[row] = model.gradient[row]
    for at in range(first_new * size, size * size):
        origin.information[at] = model.information[at]

    copy_point(size, everyone, origin, solver.at)
    loglik, is_exact = start, model.is_grouped or not has_groups
    if has_groups:
        _guess_groups(plan, model, solver)
        loglik = _take_if_better(model, solver, plan.full.information, everyone, start)
    found[LOGLIK] = full = maximize(model, solver, loglik, NONE_HELD, solver.floor[0], everyone, is_exact)
    copy_point(size, everyone, solver.at, plan.full)
    for term in range(plan.tested):
        found[term * FIELDS + BETA] = where(full > -math.inf, plan.full.beta[first + term], math.nan)
    if plan.depth == DIAGNOSTICS:
        proportional_hazards(model, solver, first, solver.trial)
        for term in range(plan.tested):
            found[term * FIELDS + CHI_SQUARE] = solver.trial[first + term]
    for term in range(0 if plan.depth == LIKELIHOODS else plan.tested):
        _test(plan, model, solver, first + term, start, full, after(found, term * FIELDS))


@subroutine
def _guess_groups(plan: Plan, model: Model, solver: Solver) -> None:
    """Try each group's observed over expected events, against the reference's. Newton's method would take
    several steps to come as near, and dozens for a group without events.

    A group's information grows with its expected events. That guess goes in `plan.full`.
    """
    size, origin, observed, scales = model.columns, plan.origin, model.observed, solver.bend
    reference_observed = reference_expected = events = plan.found[EVENTS]
    for column in range(size - plan.tested, size):
        reference_observed -= observed[column]
        reference_expected -= observed[column] - origin.gradient[column]
    for row in range(size):
        solver.trial[row], scales[row] = origin.beta[row], like(events, 1)
        if row >= size - plan.tested:
            expected = observed[row] - origin.gradient[row]
            is_known = (expected > 0) & (reference_observed > 0) & (reference_expected > 0)
            ratio = max(observed[row] / expected, _NO_HAZARD)
            solver.trial[row] = where(is_known, log(ratio * reference_expected / reference_observed), 0)
            scales[row] = where(
                is_known, math.sqrt(ratio * (events - observed[row]) / (events - expected)), 1
            )
        for column in range(row + 1):
            at = row * size + column
            plan.full.information[at] = origin.information[at] * scales[row] * scales[column]


@subroutine
def _take_if_better(model: Model, solver: Solver, information: Floats, chosen: bool, loglik: float) -> float:
    """Move the solver to its trial, whose `information` is a guess. Returns its log-likelihood."""
    tried = evaluate(model, solver.trial, model.columns, UNTIMED)
    is_better = chosen & (tried > loglik)
    trial = Point(solver.trial, model.gradient, model.information if model.is_grouped else information)
    copy_point(model.columns, is_better, trial, solver.at)
    reached: float = where(is_better, tried, loglik)
    return reached


@subroutine
def _variance(solver: Solver, size: int, information: Floats, column: int) -> float:
    """Leaves the column's covariances in the solver's step."""
    for other in range(size):
        solver.step[other] = like(solver.floor[0], 1.0 * (other == column))
    return solve(solver, size, information, NONE_HELD, NO)


@subroutine
def _test(
    plan: Plan, model: Model, solver: Solver, column: int, start: float, full: float, found: Floats
) -> None:
    """One column's estimate, and its likelihood ratio against the model without it."""
    size, is_fitted, loglik = model.columns, full > -math.inf, start
    found[START_VARIANCE] = _variance(solver, size, plan.origin.information, column)
    found[VARIANCE] = variance = _variance(solver, size, plan.full.information, column)
    estimate, is_determined = plan.full.beta[column], variance < UNDETERMINED
    wald = estimate / math.sqrt(variance)
    copy_point(size, found[EVENTS] >= 0, plan.origin, solver.at)
    if plan.tested > 1:
        # Start the reduced model where the full one's quadratic approximation peaks, if that is any good.
        for other in range(size):
            solver.trial[other] = plan.full.beta[other] - solver.step[other] * estimate / variance
        solver.trial[column] = like(full, 0)
        loglik = _take_if_better(model, solver, plan.full.information, is_determined, start)
    is_tiny = is_determined & (abs(wald) < _TINY_Z)
    tolerance = max(_REDUCED_TOLERANCE * min(wald * wald, 1), _LEAST_TOLERANCE)
    gain = full - maximize(model, solver, loglik, column, tolerance, is_fitted & ~is_tiny, NO)
    root = math.sqrt(2 * where(gain < where(is_determined, 0, _NO_GAIN), 0, gain))
    found[Z] = where(is_tiny & is_fitted, wald, where(estimate < 0, -root, root))

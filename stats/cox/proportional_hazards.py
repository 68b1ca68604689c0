"""The test of R's `cox.zph` (Grambsch and Therneau 1994): the score test for adding x g(t) to a fitted model.

g(t) is the Kaplan-Meier share of all strata that failed before t, less its mean over the events. The new
column's score and information are those of x, with every event's part multiplied by g or by its square.
"""

import math

from markerhouse.stats.arrays import Floats
from markerhouse.stats.compiled import subroutine
from markerhouse.stats.cox.followup import Indices
from markerhouse.stats.cox.likelihood import Model, evaluate, step_of, sum_over_events
from markerhouse.stats.cox.solver import NONE_HELD, UNTIMED, YES, Solver, solve
from markerhouse.stats.lanes import like, where

# A variance this small, beside the sum that it is left over from, is rounding error.
_NEGLIGIBLE = 1e-9


@subroutine
def set_clock(model: Model, tie: Indices, tally: Floats) -> None:
    """Set g at each time. `tally` has room for two entries a sample, and two more."""
    at_risk = events = total = zero = like(model.null[0], 0)
    for at in range(2 * model.samples + 2):
        tally[at] = zero
    for i in range(model.samples):
        tally[tie[i]] += model.present[i]
        at_risk += model.present[i]
    surviving = zero + 1
    for rank in range(model.samples + 1):
        censored, died = tally[2 * rank], tally[2 * rank + 1]
        tally[2 * rank + 1] = failed = 1 - surviving
        total, events = total + died * failed, events + died
        surviving *= 1 - died / max(at_risk, 1)
        at_risk -= censored + died
    for time in range(model.times):
        model.clock[time] = tally[tie[step_of(model, time)[2]]] - total / max(events, 1)


@subroutine
def proportional_hazards(model: Model, solver: Solver, first: int, chi_squares: Floats) -> None:
    """For each column from `first` on, at the solver's fit, which it spoils. NaN without a variance."""
    size, information, observed = model.columns, model.information, solver.bend
    # The solver's information is from before its last step, and beside an outlier even that step changes it.
    # So all is evaluated there, and the score is carried over the step.
    last_step = solver.at.gradient
    for column in range(size):
        solver.step[column] = solver.at.gradient[column]
    solve(solver, size, solver.at.information, NONE_HELD, YES)
    for column in range(size):
        last_step[column] = solver.step[column]
        solver.at.beta[column] -= last_step[column]
    evaluate(model, solver.at.beta, first, UNTIMED + 2)
    for column in range(first, size):
        chi_squares[column] = information[column * size + column]
    evaluate(model, solver.at.beta, first, UNTIMED + 1)
    sum_over_events(model, first, YES, observed)
    for column in range(first, size):
        score = observed[column] - model.observed[column] + model.gradient[column]
        for other in range(size):
            solver.step[other] = information[max(column, other) * size + min(column, other)]
            score -= solver.step[other] * last_step[other]
        variance = chi_squares[column] - solve(solver, size, solver.at.information, NONE_HELD, YES)
        has_variance = variance > _NEGLIGIBLE * max(chi_squares[column], _NEGLIGIBLE)
        chi_squares[column] = where(has_variance, score * score / variance, math.nan)

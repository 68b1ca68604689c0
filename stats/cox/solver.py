"""Newton's method for a lane of Cox models each, at about the cost of their gradients.

The information of several columns is the dear part, so it is carried from step to step by BFGS updates, and
computed afresh only when progress slows and at the end. A direction in which the likelihood is flat, whether
from collinear columns or from a coefficient on its way to infinity, is left where it is and shows as an
enormous variance. No lane's steps depend on another's.
"""

import math
from typing import NamedTuple, cast

import numpy as np

from markerhouse.stats.arrays import Floats
from markerhouse.stats.compiled import subroutine
from markerhouse.stats.cox.likelihood import Model, evaluate
from markerhouse.stats.lane_arrays import lane_arrays
from markerhouse.stats.lanes import anywhere, like, where

# Not plain ints and bools, for which numba would compile each function that receives them once more.
NONE_HELD, ALL_ROWS, UNTIMED = (cast(int, np.int64(number)) for number in (-1, 0, 0))
NO, YES = (cast(bool, np.bool_(flag)) for flag in (False, True))
# Information under this much an event is rounding error, for columns whose range is 1.
FLAT = 1e-12
_MOST_STEPS = 120
_LEAST_SHARE_OF_A_STEP = 2.0**-21
_LONGEST_STEP = 4.0
_SLOW_PROGRESS = 0.05
_ROUNDING = 1e-8
_CHEAP_COLUMNS = 2


class Point(NamedTuple):
    """Coefficients, with the gradient and the information there."""

    beta: Floats
    gradient: Floats
    information: Floats


class Solver(NamedTuple):
    at: Point
    trial: Floats
    step: Floats
    bend: Floats
    factor: Floats
    floor: Floats  # `FLAT` times the events


def new_point(size: int) -> Point:
    return Point(*lane_arrays(size, size, size * size))


def new_solver(size: int) -> Solver:
    return Solver(new_point(size), *lane_arrays(size, size, size, size * size, 1))


@subroutine
def copy_point(size: int, chosen: bool, source: Point, target: Point) -> None:
    """In the chosen lanes."""
    for row in range(size):
        target.beta[row] = where(chosen, source.beta[row], target.beta[row])
        target.gradient[row] = where(chosen, source.gradient[row], target.gradient[row])
        for at in range(row * size, row * size + row + 1):
            target.information[at] = where(chosen, source.information[at], target.information[at])


@subroutine
def solve(solver: Solver, size: int, information: Floats, held: int, climb: bool) -> float:
    """Replace the solver's step v by inverse(information) v, without column `held`. Returns their product.

    Pivots of the LDL' factorization have a floor. With `climb`, flat directions get no step at all.
    """
    vector, factor, floor = solver.step, solver.factor, solver.floor[0]
    product: float = like(floor, 0)
    for row in range(size):
        pivot = information[row * size + row]
        for column in range(row):
            entry = information[row * size + column]
            for k in range(column):
                entry -= factor[k * size + row] * factor[column * size + k]
            factor[column * size + row] = entry
            factor[row * size + column] = ratio = entry * factor[column * size + column]
            pivot -= entry * ratio
            vector[row] -= ratio * vector[column]
        is_flat = (pivot < floor) & (vector[row] * vector[row] < 100 * floor) & climb
        factor[row * size + row] = where(is_flat | (row == held), 0, 1 / max(pivot, floor))
    for row in range(size - 1, -1, -1):
        product += vector[row] * vector[row] * factor[row * size + row]
        vector[row] *= factor[row * size + row]
        for later in range(row + 1, size):
            vector[row] -= factor[later * size + row] * vector[later]
    return product


@subroutine
def _guess_information(model: Model, solver: Solver) -> None:
    """BFGS: the solver's information, made to agree with the fall of the gradient over its step."""
    size, (_, gradient, information), step, bend = model.columns, solver.at, solver.step, solver.bend
    predicted = observed = zero = like(step[0], 0)
    for row in range(size):
        bend[row] = zero
        for column in range(size):
            bend[row] += information[max(row, column) * size + min(row, column)] * step[column]
        predicted += bend[row] * step[row]
        observed += (gradient[row] - model.gradient[row]) * step[row]
    for row in range(size):
        gain, loss = (gradient[row] - model.gradient[row]) / observed, bend[row] / predicted
        for column in range(row + 1):
            change = gain * (gradient[column] - model.gradient[column]) - loss * bend[column]
            at = row * size + column
            model.information[at] = information[at] + where((predicted > 0) & (observed > 0), change, 0)


@subroutine
def maximize(
    model: Model, solver: Solver, loglik: float, held: int, tolerance: float, climbing: bool, is_exact: bool
) -> float:
    """Climb from `solver.at` in the chosen lanes. Returns the greatest log-likelihood, or NaN if not reached.

    `loglik` must be that of the start, and `is_exact` says whether its information is. Column `held` stays
    as it is. With none held, the information is exact on return. `tolerance` bounds the last step's squared
    length in standard errors, which is twice the gain that it promises.
    """
    size, at, trial, step = model.columns, solver.at, solver.trial, solver.step
    reached = like(loglik, math.nan)
    last_decrement, is_exact = like(loglik, math.inf), climbing & is_exact
    steps, share = like(loglik, 0), like(loglik, 1)
    while True:
        for column in range(size):
            step[column] = at.gradient[column]
        decrement = solve(solver, size, at.information, held, YES)
        has_arrived = climbing & (decrement < tolerance) & (is_exact | (held != NONE_HELD))
        excess = like(loglik, 1)
        for column in range(size):
            excess = max(excess, abs(step[column]) / max(abs(at.beta[column]) / 2, _LONGEST_STEP))
        for column in range(size):
            step[column] *= share / excess
            trial[column] = at.beta[column] + step[column]
            at.beta[column] = where(has_arrived, trial[column], at.beta[column])
        reached = where(has_arrived, loglik + decrement / 2, reached)
        climbing = climbing & ~has_arrived & (steps < _MOST_STEPS) & (share > _LEAST_SHARE_OF_A_STEP)
        if not anywhere(climbing):
            break
        # Newton's step squares what is left, and a guessed one shrinks it about as the one before did.
        progress = decrement / last_decrement
        shrinks_by = where(is_exact, decrement, where(steps > 0, progress, 1))
        is_last = (decrement * shrinks_by < tolerance) & (held == NONE_HELD)
        wants_exact = is_last | (progress > _SLOW_PROGRESS) | (size <= _CHEAP_COLUMNS)
        # Lanes that want the information wait for the others, so that one pass finds it for all.
        with_information = not anywhere(climbing & ~wants_exact)
        moving = climbing & (~wants_exact | with_information)
        tried = evaluate(model, trial, ALL_ROWS if with_information else size, UNTIMED)
        if not with_information:
            _guess_information(model, solver)
        rose = moving & (tried > loglik - _ROUNDING)
        copy_point(size, rose, Point(trial, model.gradient, model.information), at)
        loglik, last_decrement = where(rose, tried, loglik), where(rose, decrement, last_decrement)
        steps, share = where(rose, steps + 1, steps), where(rose, 1, where(moving, share / 2, share))
        is_exact = where(rose, with_information, is_exact)
    highest: float = reached
    return highest

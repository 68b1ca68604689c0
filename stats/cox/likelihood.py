"""Efron's partial likelihood, its gradient and its information, for a lane of models each.

With weights w = exp(X b), let S0, S1 and S2 be the sums of w, w x and w x x' over an event's risk set. Then

    log-likelihood = sum over events of  x' b - log S0
    gradient       = sum over events of  x - m,  where m = S1 / S0
    information    = sum over events of  S2 / S0 - m m'

Of d tied events, the k-th sees k / d of each, so its sums lie that `fraction` of the way from those before
the tie to those after it. The models share their samples, and one that a model lacks has no weight there.
Log-likelihoods are counted from that of b = 0, which keeps them small and their differences exact.
"""

import math
from typing import NamedTuple

import numpy as np

from markerhouse.stats.arrays import Floats, Integers
from markerhouse.stats.compiled import inlined, subroutine
from markerhouse.stats.cox.followup import Followup
from markerhouse.stats.elementary import exp2, log
from markerhouse.stats.lane_arrays import after, lane_arrays, registers
from markerhouse.stats.lanes import anywhere, like, split_power_of_two, where

_LN_2 = math.log(2)
_LARGEST_POWER = 1000.0
# Past this, the sum over a risk set may owe something to that limit.
_LARGEST_SUM = 1e270


class Model(NamedTuple):
    """The models' data, and what `evaluate` last found. A matrix is flat, with its lower triangle set."""

    samples: int
    events: int
    times: int
    shared: int  # how many of the design's columns are the same in all lanes; these come first
    columns: int
    is_grouped: (
        bool  # whether the design is one or two groups' indicators alone, so that `counts` stand for it
    )
    steps: Integers  # `Followup.steps`
    covariates: Floats  # [samples x shared]
    # The rest are lanes.
    terms: Floats  # [samples x the other columns]
    present: Floats  # 1 or 0 for each sample
    fraction: Floats  # for each sample that is an event
    counts: Floats  # [events x 3]: how many of the reference and of each group it sees
    clock: Floats  # a weight for each time; see `proportional_hazards`
    null: Floats  # the product of the numbers at risk, as a power of two and the rest
    observed: Floats  # the sum of x over the events
    gradient: Floats
    information: Floats
    room: Floats


def new_model(followup: Followup, shared: Floats, columns: int, is_grouped: bool) -> Model:
    """`shared` is [columns x samples], in the follow-up's order."""
    samples, times, events = len(followup.order), len(followup.steps), int(followup.event.sum())
    data = samples * (columns - len(shared)), samples, samples, 3 * events * is_grouped, times, 2
    found = columns, columns, columns**2, 6 * columns + 3 * columns**2
    sizes = samples, events, times, len(shared), columns, is_grouped
    flat = followup.steps.ravel(), np.array(shared.T, order="C").ravel()
    return Model(*sizes, *flat, *lane_arrays(*data, *found))


@inlined
def step_of(model: Model, time: int) -> tuple[int, int, int, int]:
    steps, at = model.steps, 4 * time
    return steps[at], steps[at + 1], steps[at + 2], steps[at + 3]


@inlined
def value_of(model: Model, sample: int, column: int) -> float:
    value: float = (
        like(model.null[0], model.covariates[sample * model.shared + column])
        if column < model.shared
        else model.terms[sample * (model.columns - model.shared) + column - model.shared]
    )
    return value


@inlined
def _exp(x: float, largest_power: float) -> float:
    return exp2(min(max(x * (1 / _LN_2), -largest_power), largest_power))


@inlined
def _times(product: tuple[float, float], factor: float) -> tuple[float, float]:
    """A product of any size, as a power of two and the rest. One logarithm then serves all its factors."""
    power, rest = split_power_of_two(product[1] * factor)
    return product[0] + power, rest


@subroutine
def index_risk_sets(model: Model) -> float:
    """Set what follows from `present` alone. Returns the number of events."""
    present = model.present
    at_risk = all_events = zero = like(model.null[0], 0)
    product = zero, zero + 1
    for time in range(model.times):
        first, last, tied, is_new = step_of(model, time)
        at_risk, events, seen = zero if is_new else at_risk, zero, zero
        for i in range(first, tied):
            at_risk += present[i]
        for i in range(tied, last):
            events += present[i]
        for i in range(tied, last):
            seen += present[i]
            model.fraction[i] = where(present[i] > 0, seen / events, 1)
            product = _times(product, where(present[i] > 0, at_risk + seen, 1))
        at_risk, all_events = at_risk + events, all_events + events
    model.null[0], model.null[1] = product
    count: float = all_events
    return count


@subroutine
def sum_over_events(model: Model, first_column: int, is_timed: bool, sums: Floats) -> None:
    """Of each column from `first_column` on; with `is_timed`, of the column times `clock`."""
    for column in range(first_column, model.columns):
        total = like(model.null[0], 0)
        for time in range(model.times):
            _, last, tied, _ = step_of(model, time)
            for i in range(tied, last):
                value = model.present[i] * value_of(model, i, column)
                total += value * model.clock[time] if is_timed else value
        sums[column] = total


@subroutine
def evaluate(model: Model, beta: Floats, first_row: int, timing: int) -> float:
    """The log-likelihood, or NaN out of range. Sets the gradient, and the information from `first_row` on.

    In those two, each event's risk set counts as `clock` to the power of `timing`.
    """
    if model.is_grouped:
        product = _sweep_counts(model, beta)
    elif model.columns == 1 and model.shared == 0:
        # The commonest model. With its sizes as constants, all its sums stay in registers.
        if anywhere(abs(beta[0]) > 0) or timing:
            product = _sweep(model, beta, 0, 1, 0, timing, registers(), True)
        else:
            product = _sweep(model, beta, 0, 1, 0, 0, registers(), False)
    else:
        product = _sweep(model, beta, model.shared, model.columns, first_row, timing, model.room, True)
    loglik: float = product[0] * _LN_2 + log(product[1])
    for column in range(model.columns):
        loglik += beta[column] * model.observed[column]
    return loglik


@inlined
def _sweep(
    model: Model,
    beta: Floats,
    shared: int,
    size: int,
    first_row: int,
    timing: int,
    room: Floats,
    is_weighted: bool,
) -> tuple[float, float]:
    """One pass from the latest time to the earliest. Returns the product of (number at risk / S0)."""
    present, own = model.present, size - shared
    x, s1, s1_before, mean = room, after(room, size), after(room, 2 * size), after(room, 3 * size)
    mean_before, expected, s2 = after(room, 4 * size), after(room, 5 * size), after(room, 6 * size)
    s2_before, information = after(s2, size * size), after(s2, 2 * size * size)
    s0 = s0_before = zero = like(beta[0], 0)
    for at in range(6 * size + 3 * size * size):
        room[at] = zero
    product, least, greatest = (model.null[0], model.null[1]), zero + 1, zero + 1
    for time in range(model.times):
        first, last, tied, is_new = step_of(model, time)
        if is_new:
            s0 = zero
            for row in range(size):
                s1[row] = zero
                for column in range(size):
                    s2[row * size + column] = zero
        for i in range(first, last):
            if i == tied and last > tied + 1:
                s0_before = s0
                for row in range(size):
                    s1_before[row] = s1[row]
                for at in range(first_row * size, size * size):
                    s2_before[at] = s2[at]
            predictor = zero
            for column in range(shared):
                x[column] = value = like(zero, model.covariates[i * shared + column])
                predictor += value * beta[column]
            for column in range(shared, size):
                x[column] = value = model.terms[i * own + column - shared]
                predictor += value * beta[column]
            weight = present[i] * _exp(predictor, _LARGEST_POWER) if is_weighted else present[i]
            s0 += weight
            for row in range(size):
                s1[row] += weight * x[row]
            for row in range(first_row, size):
                weighted = weight * x[row]
                for column in range(row + 1):
                    s2[row * size + column] += weighted * x[column]

        # The tie's events together take so much of the sums before it and after it, and of their products.
        inverse = 1 / max(s0, 1 / _LARGEST_SUM / 2)
        before = both = before_twice = later = later_twice = zero
        if last == tied + 1:
            later = later_twice = present[tied]
            product = _times(product, where(later > 0, inverse, 1))
        else:
            for i in range(tied, last):
                fraction = model.fraction[i]
                scale = present[i] / ((1 - fraction) * (s0_before * inverse) + fraction)
                old, new = scale - fraction * scale, fraction * scale
                before, later, both = before + old, later + new, both + old * new
                before_twice, later_twice = before_twice + old * old, later_twice + new * new
                product = _times(product, where(scale > 0, scale * inverse, 1))
        least, greatest = min(least, where(later > 0, s0, 1)), max(greatest, s0)
        for _ in range(timing):
            clock = model.clock[time]
            before, later, both = before * clock, later * clock, both * clock
            before_twice, later_twice = before_twice * clock, later_twice * clock
        for row in range(size):
            mean[row] = s1[row] * inverse
            mean_before[row] = s1_before[row] * inverse if last > tied + 1 else zero
            expected[row] += before * mean_before[row] + later * mean[row]
        before, later = before * inverse, later * inverse
        for row in range(first_row, size):
            with_later = later_twice * mean[row] + both * mean_before[row]
            with_before = both * mean[row] + before_twice * mean_before[row]
            for column in range(row + 1):
                at = row * size + column
                entry = later * s2[at] - with_later * mean[column]
                if last > tied + 1:
                    entry += before * s2_before[at] - with_before * mean_before[column]
                information[at] += entry

    for row in range(size):
        model.gradient[row] = model.observed[row] - expected[row]
    for at in range(first_row * size, size * size):
        model.information[at] = information[at]
    is_in_range = (least > 1 / _LARGEST_SUM) & (greatest < _LARGEST_SUM)
    return where(is_in_range, product[0], math.nan), product[1]


@inlined
def _sweep_counts(model: Model, beta: Floats) -> tuple[float, float]:
    """`_sweep` for groups alone, whose members all have one weight: a pass over the events."""
    counts, has_two = model.counts, model.columns == 2
    expected1 = expected2 = variance1 = variance2 = covariance = zero = like(beta[0], 0)
    ratio1 = _exp(beta[0], _LARGEST_POWER / 2)
    ratio2 = _exp(beta[1], _LARGEST_POWER / 2) if has_two else zero
    product = model.null[0], model.null[1]
    for event in range(model.events):
        weight1, weight2 = ratio1 * counts[3 * event + 1], ratio2 * counts[3 * event + 2]
        inverse = 1 / (counts[3 * event] + weight1 + weight2)
        mean1, mean2 = weight1 * inverse, weight2 * inverse
        expected1, expected2, covariance = expected1 + mean1, expected2 + mean2, covariance - mean1 * mean2
        variance1, variance2 = variance1 + mean1 * (1 - mean1), variance2 + mean2 * (1 - mean2)
        product = _times(product, inverse)
    model.gradient[0], model.information[0] = model.observed[0] - expected1, variance1
    if has_two:
        model.gradient[1] = model.observed[1] - expected2
        model.information[2], model.information[3] = covariance, variance2
    return product


@subroutine
def count_groups(model: Model) -> float:
    """Set `counts`. Returns the log-rank chi-square of the first group against the rest, as R's."""
    present, terms, size, counts = model.present, model.terms, model.columns, model.counts
    at_risk = ones = twos = excess = variance = zero = like(model.null[0], 0)
    event = 0
    for time in range(model.times):
        first, last, tied, is_new = step_of(model, time)
        if is_new:
            at_risk = ones = twos = zero
        earlier = at_risk, ones, twos
        for i in range(first, last):
            if i == tied:
                earlier = at_risk, ones, twos
            at_risk, ones = at_risk + present[i], ones + terms[i * size]
            twos += terms[i * size + 1] if size == 2 else zero
        rest_before, rest = earlier[0] - earlier[1] - earlier[2], at_risk - ones - twos
        for i in range(tied, last):
            fraction = model.fraction[i]
            # An event that the model lacks sees one member of the reference, which says nothing.
            counts[3 * event] = where(present[i] > 0, rest_before + fraction * (rest - rest_before), 1)
            counts[3 * event + 1] = present[i] * (earlier[1] + fraction * (ones - earlier[1]))
            counts[3 * event + 2] = present[i] * (earlier[2] + fraction * (twos - earlier[2]))
            event += 1
        events, share = at_risk - earlier[0], ones / max(at_risk, 1)
        excess += ones - earlier[1] - events * share
        variance += events * share * (1 - share) * earlier[0] / max(at_risk - 1, 1)
    chi_square: float = where(variance > 0, excess * excess / variance, math.nan)
    return chi_square

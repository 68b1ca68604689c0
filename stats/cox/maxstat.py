"""Maximally selected log-rank statistics (Lausen and Schumacher 1992), as R's maxstat computes them.

Each tumor has a log-rank score: its event, less the hazard accumulated in its stratum up to its time. A
split's statistic is the sum of the scores at or below the cutoff, over the root of its variance under
permutation within strata. For m of a stratum's n tumors, whose scores have the variance v, that is sum v m (n
- m) / n.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from markerhouse.stats.arrays import Flags, Floats, Groups, Integers, Values, read_only
from markerhouse.stats.compiled import kernel, subroutine
from markerhouse.stats.cox.estimates import LEFT_OUT, REFERENCE
from markerhouse.stats.cox.followup import Followup, Indices
from markerhouse.stats.tails import normal_tail

LEAST_SHARE, GREATEST_SHARE = 0.1, 0.9
# A later split must beat an earlier one by more than rounding, which depends on the order of the tumors.
_CLEARLY, _NOTHING = 1 + 1e-11, 1e-18
# Few enough for their keys to stay in the processor's cache.
_VALUES_AT_ONCE = 1 << 16
# A single-precision number as a double has this many zeros at its end.
_SPARE_BITS = 29
_PLACE, _MISSING = (1 << _SPARE_BITS) - 1, 1e300


@dataclass(frozen=True)
class BestSplits:
    """One entry a gene. `status` is `ok`, `no_outcomes`, `constant` or `no_split`; only `ok` has numbers."""

    status: NDArray[np.str_]
    cutoff: Floats
    statistic: Floats
    groups: Groups  # [genes x tumors]: 1 above the cutoff, 0 at or below it, -1 without either

    @property
    def p_uncorrected(self) -> Floats:
        return 2 * normal_tail(self.statistic)

    @property
    def p_maxstat(self) -> Floats:
        return search_p_value(self.statistic)

    def calibrated_p(self, z: Floats) -> Floats:
        """With few events the statistic has a long tail, which the split's likelihood-ratio `z` has not."""
        return search_p_value(np.where(np.abs(z) < self.statistic, np.abs(z), self.statistic))


def search_p_value(statistic: Floats) -> Floats:
    """Two-sided, by the limiting distribution of the largest of all splits' statistics."""
    b = np.maximum(statistic, 1)
    span = math.log(GREATEST_SHARE * (1 - LEAST_SHARE) / (LEAST_SHARE * (1 - GREATEST_SHARE)))
    tail = np.exp(-b * b / 2) / math.sqrt(2 * math.pi) * (4 / b + (b - 1 / b) * span)
    return np.where(statistic < 1, 1.0, np.clip(tail, 2 * normal_tail(statistic), 1))


def best_splits(followup: Followup, values: Values) -> BestSplits:
    """Each gene's best split of the tumors that have both a value and an outcome."""
    block, order = read_only(values), followup.order
    found, groups = np.full((len(block), 3), np.nan), np.empty(block.shape, np.int8)
    height = max(1, _VALUES_AT_ONCE // max(len(order), 1))
    room = np.empty((height, len(order)), np.int64)
    scores, strata = np.zeros(len(order)), np.zeros((int(followup.stratum.max(initial=0)) + 1, 3))
    outcomes = order, followup.event, followup.tie // 2, followup.stratum
    for start in range(0, len(block), height):
        rows = slice(start, start + height)
        keys = room[: len(block[rows])]
        _set_keys(block[rows], order, keys)
        # NumPy sorts numbers in vector registers, several times faster than it finds their order.
        keys.view(np.float64).sort()
        _search(block[rows], keys, *outcomes, scores, strata, found[rows], groups[rows])
    varies, cutoff, statistic = found.T.copy()
    reasons = {"no_outcomes": np.isnan(varies), "constant": varies == 0, "no_split": np.isnan(cutoff)}
    return BestSplits(np.select(list(reasons.values()), list(reasons), "ok"), cutoff, statistic, groups)


@kernel
def _set_keys(block: Values, order: Indices, keys: Integers) -> None:
    """Each value's bits as a double, with the tumor's place in the spare ones. Missing values sort last."""
    for gene in range(len(keys)):
        for i in range(order.size):
            value = np.float64(block[gene, order[i]])
            # Adding 0 leaves no negative zero.
            bits = np.float64(_MISSING if math.isnan(value) else value + 0.0).view(np.int64)
            keys[gene, i] = bits & ~_PLACE | i


@subroutine
def _log_rank_scores(
    row: Values, order: Indices, event: Flags, time: Indices, stratum: Indices, scores: Floats, strata: Floats
) -> None:
    """Centred scores for the tumors with a value. Each row of `strata` gets their number n, and v / n."""
    for each in range(len(strata)):
        strata[each, 0] = strata[each, 1] = strata[each, 2] = 0.0
    for i in range(order.size):
        strata[stratum[i], 0] += not math.isnan(row[order[i]])
    last, hazard, later = order.size - 1, 0.0, 0.0
    while last >= 0:
        own = stratum[last]
        if last == order.size - 1 or stratum[last + 1] != own:
            hazard, later = 0.0, strata[own, 0]
        first, events = last, 0
        while first >= 0 and time[first] == time[last] and stratum[first] == own:
            if not math.isnan(row[order[first]]):
                later -= 1
                events += event[first]
            first -= 1
        hazard += events / (later + 1)
        for i in range(first + 1, last + 1):
            scores[i] = 0.0 if math.isnan(row[order[i]]) else event[i] - hazard
            strata[own, 1] += scores[i] * scores[i]
            strata[own, 2] += scores[i]
        last = first
    for each in range(len(strata)):
        n, squares, total = max(strata[each, 0], 1.0), strata[each, 1], strata[each, 2]
        strata[each, 1], strata[each, 2] = (squares - total * total / n) / (n * max(n - 1, 1.0)), total / n
    for i in range(order.size):
        scores[i] -= strata[stratum[i], 2]


@subroutine
def _best_split(
    keys: Integers,
    count: int,
    stratum: Indices,
    scores: Floats,
    strata: Floats,
    spare: Integers,
    most_variance: float,
) -> tuple[int, float]:
    """How many tumors are at or below the best cutoff, 0 if none is allowed, and its squared statistic."""
    fewest, most = max(math.floor(LEAST_SHARE * count), 1), math.floor(GREATEST_SHARE * count)
    # A split that nearly follows the strata says no more than one that is too uneven.
    least_variance = (
        most_variance * min(fewest * (count - fewest), most * (count - most)) / (count * count) * (1 - 1e-9)
    )
    for each in range(len(strata)):
        spare[each] = strata[each, 0] - 1
    total = variance = 0.0
    best, best_below = -1.0, 0
    for i in range(most):
        tumor = np.uint32(keys[i] & _PLACE)
        own = stratum[tumor]
        total += scores[tumor]
        variance += strata[own, 1] * spare[own]
        spare[own] -= 2
        if total * total > (_CLEARLY * best + _NOTHING) * variance and i + 1 >= fewest:
            is_between_values = keys[i] >> _SPARE_BITS != keys[i + 1] >> _SPARE_BITS
            if is_between_values and variance >= least_variance:
                best, best_below = total * total / variance, i + 1
    return best_below, best


@kernel
def _search(
    block: Values,
    keys: Integers,
    order: Indices,
    event: Flags,
    time: Indices,
    stratum: Indices,
    scores: Floats,
    strata: Floats,
    found: Floats,
    groups: Groups,
) -> None:
    """Fill in whether each gene varies, its cutoff and statistic where they are defined, and its groups."""
    scored_for_all, spare = False, np.zeros(len(strata), np.int64)
    for gene in range(block.shape[0]):
        row, ordered, count = block[gene], keys[gene], order.size
        while count and math.isnan(row[order[ordered[count - 1] & _PLACE]]):
            count -= 1
        if not (scored_for_all and count == order.size):
            _log_rank_scores(row, order, event, time, stratum, scores, strata)
            scored_for_all = count == order.size
        most_variance = 0.0
        for each in range(len(strata)):
            most_variance += strata[each, 0] * strata[each, 0] * strata[each, 1]
        cutoff = np.float32(np.nan)
        if most_variance > 1e-12 * count:
            found[gene, 0] = ordered[count - 1] >> _SPARE_BITS != ordered[0] >> _SPARE_BITS
            below, best = _best_split(ordered, count, stratum, scores, strata, spare, most_variance)
            if below:
                cutoff = row[order[ordered[below - 1] & _PLACE]]
                found[gene, 1], found[gene, 2] = cutoff, math.sqrt(best)
        for i in range(row.size):
            groups[gene, i] = 1 if row[i] > cutoff else REFERENCE if row[i] <= cutoff else LEFT_OUT

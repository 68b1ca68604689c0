"""Maximally selected log-rank statistics (Lausen and Schumacher 1992), as R's maxstat computes them.

Each tumor has a log-rank score: its event, less the hazard accumulated in its stratum up to its time. A
split's statistic is the sum of the scores at or below the cutoff, over the root of its variance under
permutation within strata. For m of a stratum's n tumors, whose scores have the variance v, that is sum v m (n
- m) / n.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from markerhouse.stats.arrays import Flags, Floats, Groups, Integers, Values, read_only
from markerhouse.stats.compiled import kernel, subroutine
from markerhouse.stats.cox.followup import Followup, Indices, changes
from markerhouse.stats.cox.gene_terms import split_above
from markerhouse.stats.lane_arrays import after, pointers
from markerhouse.stats.tails import normal_tail

LEAST_SHARE, GREATEST_SHARE = 0.1, 0.9
# A later split must beat an earlier one by more than rounding, which depends on the order of the tumors.
_CLEARLY, _NOTHING = 1 + 1e-11, 1e-18
# Few enough for their keys to stay in the processor's caches.
_VALUES_AT_ONCE = 1 << 18
# A single-precision number as a double has this many zeros at its end.
_SPARE_BITS = 29
_TUMOR, _MISSING = (1 << _SPARE_BITS) - 1, 1e300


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


class _Outcomes(NamedTuple):
    """A follow-up, indexed so that no loop over it branches."""

    order: Indices
    event: Flags
    starts: Indices  # of the strata in the order, and its end
    latest: Indices  # for each sample, the first of its stratum that shares its time
    stratum: Indices  # for each tumor


class _Room(NamedTuple):
    # For each tumor or sample.
    scores: Floats
    later: Floats
    sums: Floats
    variances: Floats
    # For each stratum.
    sizes: Floats
    spreads: Floats
    spare: Integers


def best_splits(followup: Followup, values: Values) -> BestSplits:
    """Each gene's best split of the tumors that have both a value and an outcome."""
    block, outcomes = read_only(values), _outcomes(followup)
    blanks, found = np.full(followup.tumors, np.nan), np.full((len(block), 3), np.nan)
    blanks[followup.order] = 0
    height = max(1, _VALUES_AT_ONCE // max(followup.tumors, 1))
    all_keys, strata = np.empty((height, followup.tumors), np.int64), len(outcomes.starts) - 1
    (scores, later, sums, variances), (sizes, spreads) = (
        np.zeros((4, followup.tumors + 1)),
        np.zeros((2, strata)),
    )
    room = _Room(scores, later, sums, variances, sizes, spreads, np.zeros(strata, np.int64))
    for start in range(0, len(block), height):
        rows = slice(start, start + height)
        keys = all_keys[: len(block[rows])]
        _set_keys(block[rows], blanks, keys)
        # NumPy sorts numbers in vector registers, several times faster than it finds their order.
        keys.view(np.float64).sort()
        _search(block[rows], keys, (outcomes, room), found[rows])
    varies, cutoff, statistic = found.T.copy()
    reasons = {"no_outcomes": np.isnan(varies), "constant": varies == 0, "no_split": np.isnan(cutoff)}
    status = np.select(list(reasons.values()), list(reasons), "ok")
    return BestSplits(status, cutoff, statistic, split_above(block, cutoff))


def _outcomes(followup: Followup) -> _Outcomes:
    stratum, places = np.zeros(followup.tumors, np.uint32), np.arange(len(followup.order), dtype=np.uint32)
    stratum[followup.order] = followup.stratum
    starts_stratum, starts_time = changes(followup.stratum), changes(followup.tie // 2)
    starts = np.append(places[starts_stratum], np.uint32(len(places)))
    latest = np.maximum.accumulate(places * (starts_stratum | starts_time))
    return _Outcomes(followup.order, followup.event, starts, latest, stratum)


@kernel
def _set_keys(block: Values, blanks: Floats, keys: Integers) -> None:
    """Each value's bits as a double, with the tumor's number in the spare ones. Missing values sort last.

    `blanks` is NaN for a tumor without an outcome, and else 0, which added leaves no negative zero.
    """
    for gene in range(len(keys)):
        for tumor in range(blanks.size):
            value = block[gene, tumor] + blanks[tumor]
            keys[gene, tumor] = (
                np.float64(value if value == value else _MISSING).view(np.int64) & ~_TUMOR | tumor
            )


@subroutine
def _log_rank_scores(row: Values, outcomes: _Outcomes, strata: int, room: _Room) -> None:
    """Centred scores for the tumors with a value, and each stratum's number of them n, and v / n."""
    order, event, starts, latest, _ = outcomes
    for own in range(strata):
        first, end, n = np.int64(starts[own]), np.int64(starts[own + 1]), 0
        for i in range(first, end):
            room.later[i] = n
            n += row[order[i]] == row[order[i]]
        room.later[end], hazard, total, squares = n, 0.0, 0.0, 0.0
        for i in range(end - 1, first - 1, -1):
            hazard += event[i] * (room.later[i + 1] - room.later[i]) / (room.later[latest[i]] + 1)
            room.sums[i] = hazard
        for i in range(first, end):
            score = (event[i] - room.sums[latest[i]]) * (room.later[i + 1] - room.later[i])
            room.scores[order[i]], total, squares = score, total + score, squares + score * score
        mean = total / max(n, 1)
        room.sizes[own], room.spreads[own] = n, (squares - total * mean) / max(n * (n - 1), 1)
        for i in range(first, end):
            room.scores[order[i]] -= mean


@subroutine
def _best_split(keys: Integers, count: int, stratum: Indices, strata: int, room: _Room) -> tuple[int, float]:
    """How many tumors are at or below the best cutoff, and its squared statistic.

    The number is 0 if no split is allowed, and -1 if the outcomes say nothing.
    """
    fewest, most = max(math.floor(LEAST_SHARE * count), 1), math.floor(GREATEST_SHARE * count)
    total = variance = least_variance = 0.0
    for own in range(strata):
        room.spare[own] = room.sizes[own] - 1
        least_variance += room.sizes[own] ** 2 * room.spreads[own]
    if not least_variance > 1e-12 * count:
        return -1, math.nan
    # A split that nearly follows the strata says no more than one that is too uneven.
    least_variance *= min(fewest * (count - fewest), most * (count - most)) / (count * count) * (1 - 1e-9)
    for i in range(most):
        tumor = keys[i] & _TUMOR
        own = stratum[tumor]
        room.sums[i] = total = total + room.scores[tumor]
        room.variances[i] = variance = variance + room.spreads[own] * room.spare[own]
        room.spare[own] -= 2
    # Numbers of one sign have the order of their bits, and only a search of those is vectorized.
    best = np.int64(-1)
    for i in range(fewest - 1, most):
        is_allowed = ((keys[i] ^ keys[i + 1]) >> _SPARE_BITS != 0) & (room.variances[i] >= least_variance)
        room.sums[i] = squared = room.sums[i] * room.sums[i] / room.variances[i] if is_allowed else -1.0
        best = np.maximum(best, np.float64(squared).view(np.int64))
    bar = max(np.int64(best).view(np.float64) / _CLEARLY - _NOTHING, 0.0) if best >= 0 else 0.0
    for i in range(fewest - 1, most):
        if room.sums[i] >= bar:
            return i + 1, room.sums[i]
    return 0, math.nan


@kernel
def _search(block: Values, keys: Integers, arrays: tuple[_Outcomes, _Room], found: Floats) -> None:
    """Fill in whether each gene varies, and its cutoff and statistic where they are defined."""
    outcomes, room = pointers(arrays[0]), pointers(arrays[1])
    scored_for_all, samples, strata = False, arrays[0].order.size, arrays[1].sizes.size
    for gene in range(len(block)):
        row, ordered = (
            after(pointers(block), gene * block.shape[1]),
            after(pointers(keys), gene * block.shape[1]),
        )
        count = samples
        while count and np.int64(ordered[count - 1]).view(np.float64) > _MISSING / 2:
            count -= 1
        if not (scored_for_all and count == samples):
            _log_rank_scores(row, outcomes, strata, room)
            scored_for_all = count == samples
        below, best = _best_split(ordered, count, outcomes.stratum, strata, room)
        if below >= 0:
            found[gene, 0] = ordered[count - 1] >> _SPARE_BITS != ordered[0] >> _SPARE_BITS
        if below > 0:
            found[gene, 1], found[gene, 2] = row[ordered[below - 1] & _TUMOR], math.sqrt(best)

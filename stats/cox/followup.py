"""A cohort's follow-up in the order that survival models need.

Within each stratum, samples run from the latest time to the earliest, the censored ahead of the events they
are tied with. Those at risk at an event are then the stratum's first, and a sum over them is a running sum.
"""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from markerhouse.stats.arrays import Flags, Floats, Integers

Indices = NDArray[np.uint32]

# R's `aeqSurv` tolerance.
_TIED_WITHIN = float(np.sqrt(np.finfo(np.float64).eps))


class Followup:
    """Times and events, sorted and tied once for any number of models.

    `years`, `events` and the numbers that name `strata` have one entry a tumor, in the order of the gene
    blocks' columns. A tumor with NaN in any has no outcome, and enters no model.
    """

    def __init__(self, years: ArrayLike, events: ArrayLike, strata: ArrayLike | None = None) -> None:
        self.years = np.asarray(years, dtype=np.float64)
        self.events = np.asarray(events, dtype=np.float64)
        self.tumors = len(self.years)
        self.strata = np.zeros(self.tumors) if strata is None else np.asarray(strata, dtype=np.float64)
        known = np.flatnonzero(np.isfinite(self.years + self.events + self.strata))
        time, event = _time_ranks(self.years[known]), self.events[known] != 0
        # Numbered by their first tumors, so that nothing depends on how they were coded.
        _, firsts, codes = np.unique(self.strata[known], return_index=True, return_inverse=True)
        stratum = firsts.argsort().argsort()[codes]
        latest_first = np.lexsort((event, -time, stratum))
        # The tumors that have an outcome. The arrays below follow this order.
        self.order: Indices = known[latest_first].astype(np.uint32)
        self.event: Flags = event[latest_first]
        self.stratum: Indices = stratum[latest_first].astype(np.uint32)
        # Twice the rank of the time, plus the event: equal for samples that share both.
        self.tie: Indices = (2 * time + event)[latest_first].astype(np.uint32)

    @cached_property
    def steps(self) -> Integers:
        """[event times x 4]: the samples that join the risk set, from and to; the first event among them; and
        whether a stratum starts there.
        """
        starts_stratum = changes(self.stratum)
        starts = np.flatnonzero(starts_stratum | changes(self.tie))
        is_event = self.event[starts]
        tied, last = starts[is_event], np.append(starts[1:], len(self.order))[is_event]
        stratum_start = np.flatnonzero(starts_stratum)[self.stratum[tied]]
        first = np.maximum(stratum_start, np.append(0, last)[:-1])
        return np.column_stack([first, last, tied, first == stratum_start])

    def among(self, chosen: Flags) -> "Followup":
        """The same follow-up, with no outcome for the other tumors."""
        if chosen[self.order].all():
            return self
        return Followup(np.where(chosen, self.years, np.nan), self.events, self.strata)

    def complete_in(self, columns: Floats) -> "Followup":
        """`among` the tumors that have every value of [columns x tumors]."""
        return self.among(np.asarray(np.isfinite(columns).all(axis=0)))

    def within(self, levels: ArrayLike) -> "Followup":
        """With each stratum divided by `levels`, which count from 0 and are NaN where unknown."""
        codes = np.asarray(levels, dtype=np.float64)
        return Followup(self.years, self.events, self.strata * (np.nanmax(codes, initial=0) + 1) + codes)

    def folds(self, count: int, seed: int) -> Integers:
        """Each sample's fold, in this order. Each fold has its share of each stratum's events."""
        shuffled = np.random.default_rng(seed).permutation(len(self.order))
        return np.asarray(np.lexsort((shuffled, self.stratum, self.event)).argsort() % count)


def changes(codes: Indices) -> Flags:
    """Where a run of equal codes starts."""
    return np.asarray(np.diff(codes.astype(np.int64), prepend=-1) != 0)


def _time_ranks(years: Floats) -> Integers:
    """Dense ranks, in which times that differ only by rounding are one time."""
    distinct, position = np.unique(years, return_inverse=True)
    scale = np.abs(distinct).mean() if distinct.size else 0.0
    is_new = np.diff(distinct, prepend=-np.inf) > _TIED_WITHIN * max(1.0, scale)
    return np.cumsum(is_new, dtype=np.int64)[position]

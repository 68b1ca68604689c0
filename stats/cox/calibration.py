"""Likelihood-ratio tests that keep their size with few events.

With few events for its columns, a model's likelihood ratio is too large on average, by a factor that depends
on the follow-up and the covariates (Bartlett 1937). That `inflation` is measured on seeded noise terms, so it
is the same whichever genes are tested and however they are cut into blocks:

    inflation = mean(likelihood ratio) / mean(u' V^-1 u),  at least 1

For a noise term x and the martingale residuals M of the covariates alone, u = sum x M and V is its variance.
The denominator is known to average the degrees of freedom, and follows the numerator closely, so dividing by
it removes most of the sampling error.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from markerhouse.stats.arrays import Flags, Floats, Groups, Integers, Spread, Values, read_only
from markerhouse.stats.cox.estimates import CoxModels, GeneEstimates, GroupEstimates
from markerhouse.stats.cox.followup import Followup, Indices

# Makes [rows x terms x tumors] of standard normal noise, [rows x tumors], given which tumors those are.
Design = Callable[[Values, Indices], Values]

# With this many events for each column, the inflation is 1 and nothing is simulated.
ENOUGH_EVENTS = 30
# The shares of the reference and of each group, in the noise that stands for one and for two groups.
USUAL_SHARES = {1: (0.5, 0.5), 2: (0.8, 0.1, 0.1)}

_SEED = 1937
_NOISE_TERMS, _FEWEST_NOISE_TERMS, _MOST_NOISE_VALUES = 2000, 300, 1_500_000
# So many terms are a thread's task.
_PART = 512
# Rows with missing values have fewer events. They share a simulation with those within this factor.
_STEP = 2**0.25
# Bartlett's series runs away where a few tumors carry a gene, while the truth peaks near this.
_MOST_FOR_SKEW = 0.25


class CalibratedModels(CoxModels):
    """`CoxModels` whose estimates carry their inflation."""

    def __init__(self, followup: Followup, covariates: ArrayLike | None = None) -> None:
        super().__init__(followup, covariates)
        self.events = int(self.followup.event.sum())
        self._measured: dict[object, float] = {}

    @cached_property
    def columns(self) -> int:
        """How many coefficients the covariates have."""
        return int(np.linalg.matrix_rank(self.shared)) if self.shared.size else 0

    def genes(self, values: Values, units: Floats, *, ph_test: bool = True) -> GeneEstimates:
        found = super().genes(values, units, ph_test=ph_test)
        return replace(found, inflation=found.inflation * self.term_inflation(found.events))

    def groups(self, groups: Groups, count: int, shares: Sequence[float] | None = None) -> GroupEstimates:
        found = super().groups(groups, count)
        inflation = self.group_inflation(found.events, shares or USUAL_SHARES[count])
        return replace(found, inflation=found.inflation * inflation)

    def calibrate(self, spread: Spread, groups: int = 0) -> None:
        """Before a scan of terms, or of so many groups, in which every worker would do so for itself."""
        if groups:
            self.group_inflation(self.events, USUAL_SHARES[groups], spread)
        else:
            self.term_inflation(self.events, spread)

    def term_inflation(self, events: ArrayLike, spread: Spread = map) -> Floats:
        """For one continuous term, in models that have so many of these `events`."""
        return self.inflation("term", _line, None, events, 1, spread)

    def group_inflation(self, events: ArrayLike, shares: Sequence[float], spread: Spread = map) -> Floats:
        """For one group's indicator beside the others'. `shares` start with the reference's."""
        cuts = np.array([NormalDist().inv_cdf(share) for share in np.cumsum(shares)[:-1]], np.float32)

        def indicators(noise: Values, _: Indices) -> Values:
            above = (noise[:, None] > cuts[:, None]).astype(np.float32)
            above[:, :-1] -= above[:, 1:]
            return above

        others: Design | None = (lambda *noise: indicators(*noise)[:, 1:]) if len(cuts) > 1 else None
        return self.inflation(tuple(shares), indicators, others, events, len(cuts), spread)

    def interaction_inflation(self, events: ArrayLike, levels: Floats, values: ArrayLike = ()) -> Floats:
        """For a slope at each of the `levels` against one for all. The follow-up must be `within` them.

        The noise is normal, so with few events each row of `values` adds what its own skew does.
        """
        order = self.followup.order
        present, codes = np.unique(levels[order], return_inverse=True)
        at_level = (levels == present[:, None]).astype(np.float32)
        # The level with the fewest events decides whether there are enough.
        counts = np.bincount(codes, self.followup.event).astype(np.float64)
        terms = max(len(present), self.events / max(counts.min(initial=self.events), 1))
        inflation = self.inflation(
            levels.tobytes(), lambda noise, own: noise[:, None] * at_level[:, own], _line, events, terms
        )
        if np.size(values) and (is_few := self._is_few(events, terms)).any():
            sides = [np.take(values, order[codes == code], axis=-1) for code in np.flatnonzero(counts)]
            inflation *= 1 + is_few * _excess_for_skew(sides, counts[counts > 0])
        return inflation

    def inflation(
        self,
        name: object,
        full: Design,
        nested: Design | None,
        events: ArrayLike,
        terms: float,
        spread: Spread = map,
    ) -> Floats:
        """For the test of `full` against `nested`, or against the covariates alone, kept by `name`."""
        counts = np.asarray(events)
        inflation = np.ones(counts.shape)
        is_few = self._is_few(counts, terms)
        steps: Integers = np.rint(np.log(self.events / counts[is_few]) / np.log(_STEP)).astype(np.int64)
        distinct, places = np.unique(steps, return_inverse=True)
        for step in distinct.tolist():
            if (name, step) not in self._measured:
                self._measured[name, step] = self._measure(full, nested, _STEP**-step, spread)
        inflation[is_few] = np.array([self._measured[name, step] for step in distinct.tolist()])[places]
        return inflation

    def _is_few(self, events: ArrayLike, terms: float) -> Flags:
        counts = np.asarray(events)
        return np.asarray((counts > 0) & (counts < ENOUGH_EVENTS * (self.columns + terms)))

    def _measure(self, full: Design, nested: Design | None, share_measured: float, spread: Spread) -> float:
        followup, order = self.followup, self.followup.order
        # Only the model's own tumors, so that the noise does not depend on who else is in the cohort.
        own = Followup(followup.years[order], followup.events[order], followup.stratum)
        models, residuals = CoxModels(own, self.shared), self.residuals().astype(np.float32)
        rows = min(_NOISE_TERMS, max(_MOST_NOISE_VALUES // len(order), _FEWEST_NOISE_TERMS))
        size = rows * len(order)
        noise = _noise(size.bit_length())[:size].reshape(rows, -1)
        gaps = np.zeros((1, 1, len(order)), np.float32)
        if share_measured < 1:
            chances = np.random.default_rng(_SEED + 1).random((rows, 1, len(order)), np.float32)
            gaps = np.where(chances > share_measured, np.float32(np.nan), gaps)

        # A column of zeros leaves the covariates alone, on the same tumors.
        designs = list(spread(lambda design: design(noise, order) + gaps if design else gaps, (full, nested)))
        scores = spread(lambda terms: _scores(terms, residuals), designs)
        logliks = [
            spread(models.logliks, np.array_split(terms, 1 + len(terms) // _PART)) for terms in designs
        ]
        larger, smaller = (np.concatenate(list(parts)) for parts in logliks)
        ratios, controls = 2 * (larger - smaller), np.subtract(*scores)
        fitted = np.isfinite(ratios)
        expected = controls[fitted].sum()
        return max(float(ratios[fitted].sum() / expected), 1.0) if expected > 0 else 1.0


@lru_cache(4)
def _noise(bits: int) -> Values:
    """2^bits numbers. The first are the same however many there are, so all models can share them."""
    return read_only(np.random.default_rng(_SEED).standard_normal(1 << bits, np.float32))


def _line(noise: Values, _: Indices) -> Values:
    return noise[:, None]


def _excess_for_skew(sides: Sequence[Floats], events: Floats) -> Floats:
    """What values that are not normal add to an interaction's mean likelihood ratio, per degree of freedom.

    A slope fitted on d events adds b / d, where b = (5 skewness^2 - 3 excess kurtosis) / 12 (Bartlett's
    factor for an exponential family). The interaction adds each side's, less that of the common slope.
    """
    excess = np.zeros(())
    for values, own in zip(sides, events, strict=True):
        known = ~np.isnan(values)
        with np.errstate(all="ignore"):
            count = known.sum(axis=-1)
            mean = values.sum(axis=-1, where=known, dtype=np.float64) / count
            gaps = np.where(known, values - mean[..., None], 0)
            squares = gaps * gaps
            second, third, fourth = ((squares * other).sum(axis=-1) / count for other in (1, gaps, squares))
            factor = (5 * third**2 / second**3 - 3 * (fourth / second**2 - 3)) / 12
        excess = excess + np.nan_to_num(factor) * (1 / own - own / events.sum() ** 2)
    return np.clip(excess / max(len(sides) - 1, 1), 0, _MOST_FOR_SKEW)


def _scores(designs: Values, residuals: Values) -> Floats:
    """u' V^-1 u for each row. Tumors are drawn independently, so V is the sum of their own variances."""
    parts = np.where(np.isnan(designs), np.float32(0), designs)
    parts -= parts.mean(axis=0)
    parts *= residuals
    scores = parts.sum(axis=2, dtype=np.float64)
    variance = (parts @ parts.transpose(0, 2, 1)).mean(axis=0, dtype=np.float64)
    return np.asarray(((scores @ np.linalg.pinv(variance, rcond=1e-6)) * scores).sum(axis=1))

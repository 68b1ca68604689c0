"""Likelihood-ratio tests between nested Cox models, on any degrees of freedom."""

import math
from dataclasses import dataclass

import numpy as np

from markerhouse.stats.arrays import Floats, read_only
from markerhouse.stats.cox.calibration import Design
from markerhouse.stats.cox.estimates import CoxModels
from markerhouse.stats.cox.followup import Followup

# Above the rounding of single precision.
_COLLINEAR = 1e-6


@dataclass(frozen=True)
class ChiSquare:
    """A statistic as R gives it, and what it is divided by before it is compared with chi-square."""

    statistic: float
    df: int
    inflation: float = 1.0

    @property
    def p_value(self) -> float:
        """The finite series of Abramowitz and Stegun, 26.4.4 and 26.4.5, which spares the import of SciPy."""
        half = self.statistic / self.inflation / 2
        if self.df < 1 or math.isnan(half):
            return math.nan
        if half <= 0:
            return 1.0
        powers = np.arange(self.df // 2) + self.df % 2 / 2
        series = sum(math.exp(power * math.log(half) - half - math.lgamma(power + 1)) for power in powers)
        return min(1.0, series + self.df % 2 * math.erfc(math.sqrt(half)))


def likelihood_ratio(
    cox: CoxModels, larger: Floats, smaller: Floats | None, inflation: float = 1.0
) -> ChiSquare:
    """As R's `anova`, for two sets of columns beside the covariates, on the tumors that have the `larger`."""
    gaps = 0 * larger.sum(axis=0, keepdims=True)
    designs = larger + gaps, gaps if smaller is None else smaller + gaps
    followup = cox.followup.complete_in(gaps)
    full, nested = (cox.logliks(read_only(design[np.newaxis])).item() for design in designs)
    more, fewer = (_free_columns(followup, np.vstack([design, cox.covariates])) for design in designs)
    statistic = float(np.maximum(2 * (full - nested), 0)) if more > fewer else math.nan
    return ChiSquare(statistic, more - fewer, inflation)


def _free_columns(followup: Followup, columns: Floats) -> int:
    """How many coefficients the data bear on: the columns' rank among the tumors that are ever compared."""
    blocks = [np.zeros((len(columns), 1))]
    for stratum in np.unique(followup.stratum[followup.event]):
        own = followup.stratum == stratum
        at_risk = columns[:, followup.order[own][: np.flatnonzero(followup.event[own])[-1] + 1]]
        blocks.append(at_risk - at_risk[:, :1])
    differences = np.hstack(blocks)
    lengths = np.linalg.norm(differences, axis=1, keepdims=True)
    return int(np.linalg.matrix_rank(differences / np.where(lengths > 0, lengths, 1), tol=_COLLINEAR))


def resampled(columns: Floats, followup: Followup) -> Design:
    """Noise for `CalibratedModels.inflation`: each tumor takes the `columns` of one drawn at random."""
    drawn = columns[:, followup.order].astype(np.float32)
    # The noise's bits serve as a random whole number.
    return lambda noise, _: np.moveaxis(drawn.take(noise.view(np.uint32) % drawn.shape[1], axis=1), 0, 1)

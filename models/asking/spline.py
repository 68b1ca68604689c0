"""A term's effect as a smooth curve."""

import numpy as np
import polars as pl

from markerhouse.models.asking.cohort_fit import CohortFit
from markerhouse.models.asking.kept import kept
from markerhouse.stats.arrays import Floats
from markerhouse.stats.cox.estimates import fit_terms
from markerhouse.stats.cox.nested import ChiSquare, likelihood_ratio, resampled
from markerhouse.stats.splines import NaturalSpline
from markerhouse.stats.tails import Z_95

# Beyond these shares of the tumors, a curve rests on a handful.
_SHOWN = 0.01, 0.99
_POINTS = 99


class SplineFit:
    """The model of `line`, with a natural spline in the line's place."""

    def __init__(self, line: CohortFit) -> None:
        self._line = line
        self._values = line.term.values[line.followup.order]
        self._spline = NaturalSpline(self._values)
        self.columns = self._spline.columns(line.term.values)

    @kept
    def nonlinearity(self) -> ChiSquare:
        return self.test("bends", self.columns[:1])

    def test(self, name: str, nested: Floats | None) -> ChiSquare:
        """Calibrated on noise with the term's own spread, as outlying values have a bend to themselves."""
        line = self._line
        part = None if nested is None else resampled(nested, line.followup)
        inflation = line.cox.inflation(
            name, resampled(self.columns, line.followup), part, line.events, len(self.columns)
        )
        return likelihood_ratio(line.cox, self.columns, nested, float(inflation))

    def curve(self) -> pl.DataFrame:
        """Hazard ratios against the median value, with pointwise 95% intervals."""
        fit = fit_terms(self._line.followup, self.columns, self._line.model.covariates.matrix)
        median = np.median(self._values, keepdims=True)
        least, most = np.quantile(self._values, _SHOWN)
        values = np.union1d(np.linspace(least, most, _POINTS), median)
        change = self._spline.columns(values) - self._spline.columns(median)
        log_ratio, variance = fit.coefficient @ change, (fit.covariance @ change * change).sum(axis=0)
        reach = Z_95 * np.sqrt(self.nonlinearity.inflation * np.maximum(variance, 0))
        with np.errstate(over="ignore"):
            ratios = np.exp([log_ratio, log_ratio - reach, log_ratio + reach])
        columns = dict(zip(("hazard_ratio", "ci_low", "ci_high"), ratios, strict=True))
        return pl.DataFrame(self._line.keys | {"value": values} | columns)

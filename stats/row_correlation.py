"""Pearson's r between each gene's row in one block and its row in another.

Where both rows have outliers, two can meet by chance, and r has a longer tail than its t-test allows. Under
permutation, r has about the skewness g = g1 g2 / sqrt(n) and the excess kurtosis k = k1 k2 / n, from the
rows' own. By Edgeworth's series, its tail at z is then off by a share of about |g| z^3 / 6 + |k| z^4 / 24.
Where that is over 1, at z = |r| sqrt(n) or at most 4, the slope is also tested with the HC3 variance
(MacKinnon and White 1985), in which no sample can vouch for itself, and the larger p stands.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from markerhouse.stats.arrays import Floats, Integers, Values, read_only
from markerhouse.stats.compiled import kernel, subroutine, vector_kernel

_FAR_TAIL, _MOST_ERROR = 4.0, 1.0
_ALL_THE_LEVERAGE = 1e-9


@dataclass(frozen=True)
class Correlations:
    """One entry a gene. `status` is `ok`, `too_few` or `constant`; only `ok` has an r."""

    status: NDArray[np.str_]
    n: Integers
    degrees_of_freedom: Integers
    r: Floats
    robust_t: Floats  # NaN where the t-test needs no second opinion

    @property
    def p_pearson(self) -> Floats:
        """Of the two-sided t-test, as R's `cor.test`."""
        return self._tail((1 - self.r) * (1 + self.r))

    @property
    def p_value(self) -> Floats:
        with np.errstate(invalid="ignore", divide="ignore"):
            unexplained = self.degrees_of_freedom / (self.degrees_of_freedom + self.robust_t**2)
        return self._tail(np.fmax((1 - self.r) * (1 + self.r), unexplained) + 0 * self.r)

    def _tail(self, unexplained: Floats) -> Floats:
        from scipy.special import betainc

        return np.asarray(betainc(self.degrees_of_freedom / 2, 0.5, unexplained))


def row_correlations(first: Values, second: Values, groups: Integers | None = None) -> Correlations:
    """Over the samples that have both values. With `groups`, the partial correlation given the group.

    Groups count from 0, and a sample in group -1 is left out. Each group that a gene is measured in costs it
    one degree of freedom.
    """
    codes = np.zeros(first.shape[1], np.int64) if groups is None else np.array(groups, np.int64)
    found = np.zeros((4, len(first)))
    _correlate(read_only(first), read_only(second), codes, np.zeros((codes.max(initial=0) + 1, 3)), found)
    n, levels, r = found[0].astype(np.int64), found[1].astype(np.int64), found[2]
    freedom = n - levels - 1
    status = np.select([freedom < 1, np.isnan(r)], ["too_few", "constant"], "ok")
    return Correlations(status, n, freedom, np.where(status == "ok", np.clip(r, -1, 1), np.nan), found[3])


@kernel
def _correlate(first: Values, second: Values, groups: Integers, means: Floats, found: Floats) -> None:
    """Fill in each gene's number of samples, number of groups, r and robust t. `means` is scratch."""
    for gene in range(first.shape[0]):
        x, y = first[gene], second[gene]
        means[:] = 0.0
        for i in range(x.size):
            if groups[i] >= 0 and not math.isnan(x[i] + y[i]):
                own = np.uint32(groups[i])
                means[own, 0], means[own, 1] = means[own, 0] + x[i], means[own, 1] + y[i]
                means[own, 2] += 1
        for group in range(means.shape[0]):
            x_sum, y_sum, count = means[group, 0], means[group, 1], means[group, 2]
            means[group, 0], means[group, 1], means[group, 2] = x_sum / count, y_sum / count, 1 / count
            found[0, gene] += count
            found[1, gene] += count > 0
        xx = yy = xy = x3 = y3 = x4 = y4 = 0.0
        for i in range(x.size):
            if groups[i] >= 0 and not math.isnan(x[i] + y[i]):
                dx, dy = x[i] - means[groups[i], 0], y[i] - means[groups[i], 1]
                xx, yy, xy = xx + dx * dx, yy + dy * dy, xy + dx * dy
                x3, y3, x4, y4 = x3 + dx**3, y3 + dy**3, x4 + dx**4, y4 + dy**4
        n, found[2, gene] = found[0, gene], xy / math.sqrt(xx * yy)
        skewness = math.sqrt(n) * x3 * y3 / (xx * yy) ** 1.5
        kurtosis = (n * x4 / xx**2 - 3) * (n * y4 / yy**2 - 3) / n
        z = min(abs(found[2, gene]) * math.sqrt(n), _FAR_TAIL)
        is_long = abs(skewness) * z**3 / 6 + abs(kurtosis) * z**4 / 24 > _MOST_ERROR
        found[3, gene] = _robust_t(x, y, groups, means, xx, xy) if is_long else math.nan


@subroutine
def _robust_t(x: Values, y: Values, groups: Integers, means: Floats, xx: float, xy: float) -> float:
    """Each residual is that of the fit without its sample. It is 0 if one sample alone sets the slope."""
    variance, slope, inverse = 0.0, xy / xx, 1 / xx
    for i in range(x.size):
        if groups[i] >= 0 and not math.isnan(x[i] + y[i]) and means[groups[i], 2] < 1:
            dx, dy = x[i] - means[groups[i], 0], y[i] - means[groups[i], 1]
            rest = 1 - means[groups[i], 2] - dx * dx * inverse
            if rest < _ALL_THE_LEVERAGE:
                return 0.0
            variance += (dx * (dy - slope * dx) / rest) ** 2
    return xy / math.sqrt(variance)


@vector_kernel
def group_means(values: Values, groups: NDArray[np.int8], count: int) -> Floats:
    """[genes x count]: the mean in each of a gene's own groups, which count from 0; NaN for an empty one."""
    means = np.empty((values.shape[0], count))
    for gene in range(values.shape[0]):
        row, codes = values[gene], groups[gene]
        for group in range(count):
            total = members = 0.0
            for i in range(row.size):
                counts = (codes[i] == group) & (row[i] == row[i])
                total, members = total + (row[i] if counts else 0.0), members + counts
            means[gene, group] = total / members
    return means

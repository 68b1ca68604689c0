"""Normalization between samples, in place. Rows are genes, columns samples, and NaN is missing."""

import numpy as np
from numpy.typing import NDArray

from markerhouse.warehouse.sources.matrices.raw_matrix import Values
from markerhouse.warehouse.sources.tables.threads import column_spans, for_each, in_order, spans

_GRID = 2.0**32
_SPARE_BITS = 2**29 - 1


def centre_medians(values: Values) -> None:
    """Subtract each sample's median."""

    def centre(span: slice) -> None:
        values[:, span] -= median(np.ascontiguousarray(values[:, span].T)).astype(np.float32)

    for_each(centre, column_spans(*values.shape))


def median(values: Values) -> NDArray[np.float64]:
    """Along the second axis, of the values present; NaN, without a warning, where there are none."""
    ordered = np.sort(values, axis=1)
    count = (ordered == ordered).sum(axis=1, keepdims=True)
    lower, upper = (np.take_along_axis(ordered, at, 1) for at in (np.maximum(count - 1, 0) // 2, count // 2))
    return np.squeeze((lower.astype(np.float64) + upper) / 2, axis=1)


def normalize_quantiles(values: Values) -> None:
    """Give every sample the mean distribution of all, as limma's `normalizeQuantiles` does.

    A sample's sorted values are stretched over as many points as there are genes, and these are averaged.
    A value of mean rank r among m then becomes that average's quantile (r - 1) / (m - 1).
    """
    genes, samples = values.shape
    if genes < 2 or samples < 2:
        return
    counts, points = np.empty(samples, np.int64), np.arange(genes)

    def rank(span: slice) -> NDArray[np.float64]:
        """Replace values by their ranks, which saves a second sort, and return the sum of the quantiles."""
        part = values[:, span].copy().T.copy()  # Two steps, since the first is then in the cache.
        total = np.zeros(genes)
        for column, sample in enumerate(part, span.start):
            ordered = _rank_in_place(sample, points)
            counts[column] = len(ordered)
            if len(ordered) == genes:
                total += _on_grid(ordered)
            elif len(ordered) > 1:
                total += _on_grid(_Curve(ordered).at(points * ((len(ordered) - 1) / (genes - 1))))
        values[:, span] = part.T.copy()
        return total

    total = sum(in_order(rank, column_spans(genes, samples)), np.zeros(genes))
    reference = _Curve(total / _GRID / max(1, int(np.count_nonzero(counts > 1))))
    if (counts == genes).all():
        halves = reference.at(np.arange(2 * genes - 1) / 2).astype(np.float32)

        def look_up(span: slice) -> None:
            values[span] = halves.take(values[span].astype(np.intp), mode="clip")

    else:
        stretch = (genes - 1) / (2 * np.maximum(counts - 1, 1))
        # A sample's only value has no rank to speak of, and goes to the middle.
        shift = np.where(counts == 1, (genes - 1) / 2, 0)

        def look_up(span: slice) -> None:
            position = values[span] * stretch
            position += shift
            values[span] = reference.at(position)

    # Small enough for its doubles to stay in the processor's cache.
    for_each(look_up, spans(genes, 6 * samples))


class _Curve:
    """Straight lines through heights at 0, 1, 2 and so on. Unlike `np.interp`, it needs no search."""

    def __init__(self, heights: NDArray[np.floating]) -> None:
        self._heights = heights.astype(np.float64)
        self._slopes = np.zeros(len(heights))
        np.subtract(self._heights[1:], self._heights[:-1], out=self._slopes[:-1])

    def at(self, position: NDArray[np.float64]) -> NDArray[np.float64]:
        """Overwrites `position`, in which NaN stays NaN."""
        below = np.fmax(position, 0).astype(np.intp)
        position -= below
        position *= self._slopes.take(below, mode="clip")
        position += self._heights.take(below, mode="clip")
        return position


def _on_grid(values: NDArray[np.floating]) -> NDArray[np.floating]:
    """Whole numbers, whose sums are exact, so that the order of the samples cannot change the result."""
    return np.rint(values * _GRID)


def _rank_in_place(sample: Values, positions: NDArray[np.int64]) -> Values:
    """Replace each value by twice its mean rank from 0. Returns the values present, sorted."""
    # As a double, a value has spare bits for its position. Sorting those is thrice as fast as argsort.
    keys = sample.astype(np.float64)
    bits = keys.view(np.int64)
    bits |= positions
    keys.sort()
    count = keys.searchsorted(np.nan)
    order = bits[:count] & _SPARE_BITS
    ordered = sample.take(order)
    is_first = np.ones(count + 1, np.bool_)
    np.not_equal(ordered[1:], ordered[:-1], out=is_first[1:-1])
    edges = np.flatnonzero(is_first)
    sample[order] = np.repeat((edges[:-1] + edges[1:] - 1).astype(np.float32), np.diff(edges))
    return ordered

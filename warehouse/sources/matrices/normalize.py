"""Normalization between samples, in place. Rows are genes, columns samples, and NaN is missing."""

import numpy as np
from numpy.typing import NDArray

from markerhouse.warehouse.sources.matrices.raw_matrix import Values
from markerhouse.warehouse.sources.tables.threads import column_spans, for_each, in_order, spans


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
    counts = np.empty(samples, np.int64)

    def rank(span: slice) -> NDArray[np.float64]:
        """Replace values by their ranks, which saves a second sort, and return the sum of the quantiles."""
        part = values[:, span].copy().T.copy()  # Two steps, since the first is then in the cache.
        total = np.zeros(genes)
        for column, sample in enumerate(part, span.start):
            ordered = _rank_in_place(sample)
            counts[column] = len(ordered)
            if len(ordered) == genes:
                total += _on_grid(ordered)
            elif len(ordered) > 1:
                stretched = np.linspace(0, len(ordered) - 1, genes)
                total += _on_grid(np.interp(stretched, np.arange(len(ordered)), ordered))
        values[:, span] = part.T.copy()
        return total

    total = sum(in_order(rank, column_spans(genes, samples)), np.zeros(genes))
    reference = total / max(1, int(np.count_nonzero(counts > 1)))
    if (counts == genes).all():
        halves = np.interp(np.arange(2 * genes - 1) / 2, np.arange(genes), reference).astype(np.float32)

        def look_up(span: slice) -> None:
            values[span] = halves.take(values[span].astype(np.intp), mode="clip")

    else:
        stretch = (genes - 1) / (2 * np.maximum(counts - 1, 1))
        # A sample's only value has no rank to speak of, and goes to the middle.
        shift = np.where(counts == 1, (genes - 1) / 2, 0)
        steps = np.append(np.diff(reference), 0)

        def look_up(span: slice) -> None:
            position = values[span] * stretch
            position += shift
            below = np.fmax(position, 0).astype(np.intp)
            position -= below
            position *= steps.take(below, mode="clip")
            values[span] = position + reference.take(below, mode="clip")

    # Small enough for its doubles to stay in the processor's cache.
    for_each(look_up, spans(genes, 6 * samples))


def _on_grid(values: NDArray[np.floating]) -> NDArray[np.float64]:
    """Multiples of 2^-32. Their sums are exact, so the order of the samples cannot change the result."""
    return np.rint(values * 2.0**32).astype(np.float64) / 2.0**32


def _rank_in_place(sample: Values) -> Values:
    """Replace each value by twice its mean rank from 0. Returns the values present, sorted."""
    count = len(sample) - int(np.count_nonzero(np.isnan(sample)))
    # Sorting the bits with each one's position packed below them is three times as fast as argsort.
    bits = (sample + np.float32(0)).view(np.int32)
    if count < len(sample):
        bits[np.isnan(sample)] = np.iinfo(np.int32).max
    keys = (bits ^ ((bits >> 31) & 0x7FFFFFFF)).astype(np.int64) << 32
    keys |= np.arange(len(sample))
    keys.sort()
    order = keys[:count] & 0xFFFFFFFF
    ordered = sample.take(order)
    is_first = np.ones(count + 1, np.bool_)
    np.not_equal(ordered[1:], ordered[:-1], out=is_first[1:-1])
    edges = np.flatnonzero(is_first)
    sample[order] = np.repeat((edges[:-1] + edges[1:] - 1).astype(np.float32), np.diff(edges))
    return ordered

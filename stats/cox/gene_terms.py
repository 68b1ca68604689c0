"""How a gene's values enter a survival model: by mode, by outer quartile, or per standard deviation."""

import numpy as np

from markerhouse.stats.arrays import Floats, Groups, Values
from markerhouse.stats.compiled import kernel, vector_kernel
from markerhouse.stats.cox.estimates import LEFT_OUT, REFERENCE
from markerhouse.stats.quantiles import row_quantiles

_LOW, _HIGH, _TOP = 1, 2, 1


def split_modes(values: Values, cutoff_low: Floats, cutoff_high: Floats) -> Groups:
    """Group 1 is strictly below the low cutoff and group 2 strictly above the high one."""
    return _split(values, np.column_stack([cutoff_low, cutoff_high]), (_LOW, REFERENCE, _HIGH))


def split_above(values: Values, cutoff: Floats) -> Groups:
    """Group 1 is strictly above the cutoff. Without one, all tumors are left out."""
    return _split(values, np.column_stack([cutoff, cutoff]), (REFERENCE, REFERENCE, _TOP))


def split_quartiles(values: Values) -> tuple[Groups, Floats]:
    """The top quartile against the bottom one, ties included, and the difference of their means.

    Where the quartiles are equal, all tumors are left out and the difference is NaN.
    """
    quartiles = row_quantiles(values, [0.25, 0.75])
    quartiles[quartiles[:, 0] == quartiles[:, 1]] = np.nan
    # One double inwards turns "at or beyond" into "strictly beyond".
    groups = _split(values, np.nextafter(quartiles, [np.inf, -np.inf]), (REFERENCE, LEFT_OUT, _TOP))
    return groups, _mean_differences(values, groups)


def _split(values: Values, cutoffs: Floats, codes: tuple[int, int, int]) -> Groups:
    groups = np.empty(values.shape, dtype=np.int8)
    _fill_groups(values, np.ascontiguousarray(cutoffs), codes, groups)
    return groups


@kernel
def _fill_groups(values: Values, cutoffs: Floats, codes: tuple[int, int, int], groups: Groups) -> None:
    below, between, above = codes
    for gene in range(values.shape[0]):
        low, high = cutoffs[gene, 0], cutoffs[gene, 1]
        for tumor in range(values.shape[1]):
            value = np.float64(values[gene, tumor])
            rest = between if value >= low else LEFT_OUT
            groups[gene, tumor] = below if value < low else above if value > high else rest


@vector_kernel
def _mean_differences(values: Values, groups: Groups) -> Floats:
    differences = np.empty(values.shape[0])
    for gene in range(values.shape[0]):
        top = bottom = top_count = bottom_count = 0.0
        for tumor in range(values.shape[1]):
            value, group = np.float64(values[gene, tumor]), groups[gene, tumor]
            # Weights rather than branches, so that the loop vectorizes.
            in_top, in_bottom = np.float64(group == _TOP), np.float64(group == REFERENCE)
            value = value if value == value else np.float64(0)
            top, top_count = top + in_top * value, top_count + in_top
            bottom, bottom_count = bottom + in_bottom * value, bottom_count + in_bottom
        differences[gene] = top / top_count - bottom / bottom_count
    return differences


@vector_kernel
def standard_deviations(values: Values) -> Floats:
    """R's `sd` of each gene's values; NaN for fewer than two."""
    deviations = np.empty(values.shape[0])
    for gene in range(values.shape[0]):
        count = total = squares = 0.0
        for tumor in range(values.shape[1]):
            value = np.float64(values[gene, tumor])
            count += value == value
            total += value if value == value else 0.0
        mean = total / count
        for tumor in range(values.shape[1]):
            gap = np.float64(values[gene, tumor]) - mean
            squares += gap * gap if gap == gap else 0.0
        deviations[gene] = np.sqrt(squares / (count - 1)) if count > 1 else np.nan
    return deviations

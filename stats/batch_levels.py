"""Takes batches' offsets out of each gene, as far as they are more than chance.

In a one-way analysis of variance with random effects, tumors vary by s^2 within a batch and batches by t^2.
The best prediction of the offset of a batch of n is its mean's distance from the gene's, times
t^2 / (t^2 + s^2 / n). So small batches that do not differ leave a gene's shape as it is.
"""

from collections.abc import Sequence

import numpy as np

from markerhouse.stats.arrays import Flags, Values


def levelled(values: Values, batches: Sequence[Flags]) -> Values:
    """If there are batches, a tumor in none is left out, as it is of strata."""
    if not batches:
        return values
    members = np.array(batches, np.float64)
    is_known = ~np.isnan(values) & members.any(axis=0)
    sizes, n = is_known @ members.T, np.maximum(is_known.sum(axis=1, keepdims=True), 1)
    centre = values.sum(axis=1, dtype=np.float64, where=is_known, keepdims=True) / n
    centred, count = np.where(is_known, values - centre, 0), (sizes > 0).sum(axis=1, keepdims=True)
    means = centred @ members.T / np.maximum(sizes, 1)
    between = (sizes * means**2).sum(axis=1, keepdims=True)
    with np.errstate(divide="ignore", invalid="ignore"):
        within = np.maximum((centred**2).sum(axis=1, keepdims=True) - between, 0) / (n - count)
        among = np.maximum(between - (count - 1) * within, 0) / (
            n - (sizes**2).sum(axis=1, keepdims=True) / n
        )
        offsets = np.nan_to_num(means * among / (among + within / sizes))
    return np.where(is_known, values - offsets @ members, np.nan).astype(np.float32)

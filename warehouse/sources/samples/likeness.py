"""How alike two arrays are, beyond what a common subtype explains.

Each gene is standardized, so that scaling does not matter, and the strongest axes of variation are damped.
Arrays are then compared by correlation. A pair's `gap` is their distance over that of farther neighbours.
Among strangers scattered in m dimensions a gap under g has a chance of about g^(m/2), so the fewer the genes,
the smaller a gap must be to mean anything.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# Genes by arrays, or arrays by dimensions.
Values = NDArray[np.float32]
Indices = NDArray[np.int64]

MIN_ARRAYS = 10
MIN_GENES = 3
MAX_GENES = 256
_MIN_PRESENT = 0.8
_MAX_TIED = 0.1
# A copy needs this many different values, and the product of the genes' shares of ties to be this small.
_MIN_COPIED, _MAX_CHANCE_OF_A_COPY, _LEAST_TIED = 5, 1e-14, 1e-4
_CELLS_AT_ONCE = 1 << 22


class Profiles(NamedTuple):
    """Some genes of a cohort. `tied` is each one's share of pairs of arrays with equal values."""

    values: Values
    tied: NDArray[np.float64]
    spread: Values
    is_usable: NDArray[np.bool_]


def profiles_of(values: Values) -> Profiles:
    ordered = np.sort(values, axis=1)
    tied = _share_tied(ordered)
    is_usable = (tied < _MAX_TIED) & _mostly_present(values, 1)
    spread = np.zeros(len(values), np.float32)
    spread[is_usable] = np.nanstd(ordered[is_usable], axis=1, dtype=np.float64)
    return Profiles(values, tied, spread, is_usable)


def telling_genes(*cohorts: Profiles) -> tuple[Indices, float]:
    """The most variable genes that all measure well, and the distance that their rounding could hide."""
    usable = np.flatnonzero(np.all([each.is_usable for each in cohorts], axis=0))
    spread = np.prod([each.spread[usable] for each in cohorts], axis=0, dtype=np.float64)
    genes = usable[np.argsort(-spread, kind="stable")[:MAX_GENES]]
    tied = np.max([each.tied[genes] for each in cohorts], axis=0)
    # Rounding a standard normal to steps of h ties h / 3.5 of all pairs.
    return genes, 1e-6 + float(np.sum((3.5 * tied) ** 2)) / max(len(genes), 1)


def copy_keys(profiles: Profiles) -> dict[int, bytes]:
    """What is equal for copies, by column. Arrays so plain that chance could repeat them have none."""
    values, tied = profiles.values, profiles.tied
    keys = [column.tobytes() for column in np.ascontiguousarray(values.T)]
    if len(distinct := {key: at for at, key in enumerate(keys)}) < len(keys):
        tied = _share_tied(np.sort(values[:, list(distinct.values())], axis=1))
    chance = np.log(np.maximum(tied, _LEAST_TIED)[_mostly_present(values, 1)]).sum()
    if chance > np.log(_MAX_CHANCE_OF_A_COPY):
        return {}
    ordered = np.sort(values, axis=0)
    levels = 1 + (ordered[1:] > ordered[:-1]).sum(axis=0)
    return {int(at): keys[at] for at in np.flatnonzero(levels >= _MIN_COPIED)}


def standardized(values: Values, anchors: Indices | slice = slice(None)) -> Values:
    """Z-scores by the anchor arrays' means and spreads; 0 where missing, and for poorly measured arrays."""
    missing = np.isnan(values)
    known = np.maximum((~missing[:, anchors]).sum(axis=1, keepdims=True), 1).astype(np.float32)
    centred = values - np.nansum(values[:, anchors], axis=1, keepdims=True) / known
    centred[missing | (missing.mean(axis=0) > 1 - _MIN_PRESENT)] = 0
    spread = np.sqrt(np.square(centred[:, anchors]).sum(axis=1, keepdims=True) / known)
    scores: Values = centred / np.where(spread > 0, spread, np.float32(np.inf))
    return scores


def damped(scores: Values) -> tuple[Values, Values]:
    """Each array as a unit vector, and the length that it had, over the median length.

    With C the genes' covariance, arrays x and y have the product x' (C + noise I)^-1 y.
    """
    genes, arrays = scores.shape
    covariance = scores @ scores.T / arrays + (0.5 + 2 * genes / arrays) * np.eye(genes)
    points = scores.T @ _inverse(np.linalg.cholesky(covariance).astype(np.float32)).T
    length = np.maximum(np.linalg.norm(points, axis=1), np.float32(1e-12))
    return points / length[:, None], length / np.median(length)


def correlations(points: Values, others: Values) -> Iterator[tuple[Indices, Values]]:
    """Of unit vectors, a few of `points` at a time: their numbers, and their r with all the others."""
    for part in np.array_split(np.arange(len(points)), 1 + len(points) * len(others) // _CELLS_AT_ONCE):
        yield part, points[part] @ others.T


def stretched(distance: Values, length: Values, other_length: Values) -> Values:
    """1 - r, made larger for outliers: two in one direction correlate well without being close."""
    apart: Values = np.maximum(distance, 0) * np.maximum(length * other_length, 1)
    return apart


def _inverse(lower: Values) -> Values:
    """Of a triangular matrix, by halves: several times faster than NumPy, and SciPy is slow to import."""
    if (half := len(lower) // 2) < 32:
        return np.linalg.inv(lower).astype(np.float32)
    first, last = _inverse(lower[:half, :half]), _inverse(lower[half:, half:])
    return np.block(
        [[first, np.zeros_like(lower[:half, half:])], [-last @ lower[half:, :half] @ first, last]]
    )


def _mostly_present(values: Values, axis: int) -> NDArray[np.bool_]:
    present: NDArray[np.bool_] = np.isnan(values).mean(axis=axis) <= 1 - _MIN_PRESENT
    return present


def _share_tied(ordered: Values) -> NDArray[np.float64]:
    position = np.arange(1, ordered.shape[1], dtype=np.int32)
    run_start = np.maximum.accumulate(position * (ordered[:, 1:] != ordered[:, :-1]), axis=1)
    share: NDArray[np.float64] = (position - run_start).sum(axis=1) / max(position.sum(), 1)
    return share

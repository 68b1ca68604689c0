"""The arrays that the numerics pass around."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]
# A gene block as stored: C-ordered, one row a gene, NaN where a value is missing.
Values = NDArray[np.float32]
# Each tumor's group, for each gene.
Groups = NDArray[np.int8]
# `map`, or an executor's.
Spread = Callable[..., Iterable[Any]]


def read_only(block: NDArray[Any]) -> Values:
    """A block as every kernel takes it. Polars lends its arrays read-only, which to numba is another type."""
    view = np.ascontiguousarray(block, np.float32).view()
    view.flags.writeable = False
    return view


def aligned_rows(rows: int, length: int) -> Floats:
    """Zeros, in rows of at least `length` that start on cache lines, where vector loads are twice as fast."""
    width = (length // 8 + 1) * 8
    room = np.zeros(rows * width + 8)
    return room[-room.ctypes.data // 8 % 8 :][: rows * width].reshape(rows, width)

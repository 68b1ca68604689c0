"""A missing number is null in tables and NaN in arrays."""

from typing import Any

import polars as pl
import polars.selectors as cs
from numpy.typing import NDArray


def finite(rows: pl.DataFrame) -> pl.DataFrame:
    """With null for NaN and infinity."""
    return rows.with_columns(pl.when(cs.float().is_finite()).then(cs.float()).name.keep())


def with_nan(column: pl.Series) -> NDArray[Any]:
    """Polars fills gaps several times faster by itself than on the way to NumPy."""
    return (column.fill_null(float("nan")) if column.has_nulls() else column).to_numpy()

"""Make genes and samples unique."""

from collections import Counter

import numpy as np
import polars as pl

from markerhouse.warehouse.errors import InputError
from markerhouse.warehouse.sources.genes.names import parse_gene_names
from markerhouse.warehouse.sources.matrices.normalize import median
from markerhouse.warehouse.sources.matrices.raw_matrix import RawMatrix, Values
from markerhouse.warehouse.sources.matrices.row_names import SEQUENCE_ID, are_probes, share_like
from markerhouse.warehouse.sources.tables.threads import spans
from markerhouse.warehouse.wording import counted, examples

_HIGH_LOG = 3


def usual_collapse(matrix: RawMatrix, scale: str) -> str:
    """For values as read. In RNA-seq a gene's rows are its parts; on an array each measures the whole."""
    if scale == "counts":
        return "sum"
    if scale == "z" or are_probes(matrix):
        return "mean"
    values, ids = matrix.values, matrix.rows["id"]
    # No spot of an array is dark.
    if np.fmin.reduce(values, axis=None) == 0 and np.mean(values == 0) > 0.01:
        return "sum"
    if scale == "linear":
        is_per_million = abs(np.nansum(values[:, 0], dtype=np.float64) / 1e6 - 1) < 0.01
        return "sum" if is_per_million or share_like(ids, SEQUENCE_ID) > 0.5 else "mean"
    # Arrays' logs go by RefSeq ids too. In centred logs and ratios, no gene is high in every sample.
    sequenced = share_like(ids, SEQUENCE_ID) - share_like(ids, "^[NX][MR]_") > 0.5
    return "sum" if sequenced and np.fmax.reduce(np.fmin.reduce(values, axis=1)) > _HIGH_LOG else "mean"


def collapse_genes(matrix: RawMatrix, method: str, added: int = 0) -> None:
    """Turn `rows` into genes: drop those that name no single gene, and merge those that name the same.

    A sum is of x, where the values are log2(x + `added`).
    """
    named, notes = parse_gene_names(matrix.rows["symbol"], matrix.rows["entrez"])
    matrix.notes += notes
    genes = (
        named.with_row_index("rows")
        .drop_nulls("name")
        .group_by(pl.col("name").str.to_lowercase().alias("key"), maintain_order=True)
        .agg("rows", pl.col("name", "source_name", "entrez").min())
    )
    if genes.is_empty():
        ids = examples(matrix.rows["id"].drop_nulls().head(3)) or "their ids are empty"
        raise InputError(
            f"No row of {matrix.name} names a single gene ({ids}). Check --probes and --symbol-column."
        )
    sizes = genes["rows"].list.len()
    if len(merged := genes.filter(sizes > 1)):
        rows = counted(int(sizes.filter(sizes > 1).sum()), "row")
        matrix.notes.append(
            f"Collapsed {rows} into {counted(len(merged), 'gene')} by their {method}: "
            f"{examples(merged['name'].sort(), 3)}."
        )
    if len(genes) < len(named):
        matrix.values = _merge_rows(matrix.values, genes["rows"], method, added)
    matrix.rows = genes.select("name", "source_name", "entrez")


def _merge_rows(values: Values, groups: pl.Series, method: str, added: int) -> Values:
    """One row for each list of row numbers. Groups of one size are merged together."""
    merged = np.empty((len(groups), values.shape[1]), np.float32)
    sizes = groups.list.len().to_numpy()
    for size in np.unique(sizes).tolist():
        places = np.flatnonzero(sizes == size)
        members = groups.gather(places).list.to_array(size).to_numpy()
        for span in spans(len(places), size * values.shape[1]):
            for across in spans(values.shape[1], size):
                merged[places[span], across] = _merge(values[members[span], across], method, added)
    return merged


def _merge(stacks: Values, method: str, added: int = 0) -> Values:
    """Along the second axis, of the values present."""
    if stacks.shape[1] == 1:
        return stacks[:, 0]
    if method == "median":
        return median(stacks).astype(np.float32)
    if method == "max":
        return np.asarray(np.fmax.reduce(stacks, axis=1))
    # Sorted, so that rounding does not depend on the order of the file.
    ordered, present = np.sort(stacks, axis=1).astype(np.float64), (stacks == stacks).sum(axis=1)
    with np.errstate(invalid="ignore", divide="ignore"):
        if method == "mean":
            return np.asarray(np.nansum(ordered, axis=1) / present, np.float32)
        top = np.fmax.reduce(ordered, axis=1)
        shares = np.nansum(np.exp2(ordered - top[:, None]), axis=1)
        return np.asarray(top + np.log2(shares - (added and (present - 1) * np.exp2(-top))), np.float32)


def settle_duplicates(matrix: RawMatrix, method: str | None) -> None:
    """Keep the first of the columns that share a name, or their mean, or none."""
    names = [sample.name for sample in matrix.samples]
    repeated = sorted(name for name, copies in Counter(names).items() if copies > 1)
    if not repeated:
        return
    if method is None:
        raise InputError(
            f"{matrix.name} has {counted(len(repeated), 'sample')} more than once: {examples(repeated)}. "
            "Say what to do with --duplicates first, mean or drop."
        )
    places: dict[str, list[int]] = {}
    for at, name in enumerate(names):
        places.setdefault(name, []).append(at)
    keep = np.ones(len(names), np.bool_)
    for name in repeated:
        first, *later = places[name]
        keep[later], keep[first] = False, method != "drop"
        if method == "mean":
            matrix.values[:, first] = _merge(matrix.values[:, places[name]], "mean")
    if not keep.any():
        raise InputError(f"Every sample of {matrix.name} is repeated, so --duplicates drop leaves none.")
    matrix.keep_samples(keep)
    done = {"first": "Kept the first of", "mean": "Averaged", "drop": "Dropped all of"}[method]
    matrix.notes.append(
        f"{done} the columns of {counted(len(repeated), 'repeated sample')}: {examples(repeated)}."
    )

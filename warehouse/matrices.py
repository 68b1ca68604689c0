"""Writes a cohort's matrices to the long `_values` table, and reads them back as arrays."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from markerhouse import sql
from markerhouse.warehouse.digests import frame_digest
from markerhouse.warehouse.errors import WarehouseError
from markerhouse.warehouse.sources.records import Matrix
from markerhouse.warehouse.sources.samples.repeats import repeat_groups, rows_to_compare
from markerhouse.warehouse.store import Store

_WRITE_VALUES = 500_000
# Larger buffers would come fresh from the system each time, which takes longer than filling them.
_READ_VALUES = _AHEAD_VALUES = 2_000_000
# Reading this many unwanted values costs about as much as one more query.
_GAP_VALUES = 250_000


def store_matrix(store: Store, cohort: str, kind: str, matrix: Matrix, fingerprint: str) -> None:
    """Replace a cohort's matrix of one kind."""
    delete_matrices(store, cohort=cohort, kind=kind)
    [matrix_id] = store.column("SELECT coalesce(max(matrix_id), 0) + 1 FROM _matrices")
    store.insert(
        "_matrices",
        matrix_id=matrix_id,
        cohort=cohort,
        kind=kind,
        scale=matrix.scale,
        values_fingerprint=fingerprint,
    )
    samples = matrix.samples.with_row_index("column").sort("sample")
    if kind == "expression":
        compared = matrix.values[rows_to_compare(matrix.genes["name"])]
        samples = samples.with_columns(repeat_groups(compared.take(samples["column"].to_numpy(), axis=1)))
    store.insert("_matrix_columns", samples.drop("column").with_row_index("slot"), matrix_id=matrix_id)

    names = matrix.genes.select(folded_name=pl.col("name").str.to_lowercase()).with_row_index("row")
    store.execute(sql.text("derive/gene_keys"), names=names)
    order = store.frame(sql.text("select/gene_ids"), names=names)
    genes = matrix.genes.select("name", "source_name", "entrez")[order["row"]].with_columns(order["gene_id"])
    _store_labelled(store, matrix_id, cohort, kind, genes, store.select("_annotation"))
    if not store.is_rehearsal:
        _store_values(store, matrix_id, matrix.values, order, samples["column"].to_numpy())


def replace_values(store: Store, matrix_id: int, values: NDArray[np.float32], gene_ids: pl.Series) -> None:
    """`values` are in stored order."""
    store.delete("_values", matrix_id=matrix_id)
    slots = np.arange(values.shape[1], dtype=np.uint32)
    _store_values(store, matrix_id, values, gene_ids.to_frame().with_row_index("row"), slots)


def find_stored_repeats(store: Store) -> None:
    """Mark repeated arrays as a load does, in matrices that an earlier format stored."""
    for matrix_id in store.select("_matrices", kind="expression")["matrix_id"]:
        columns = store.select("_matrix_columns", matrix_id=matrix_id).sort("slot")
        matrix = StoredMatrix(store, matrix_id, columns.height)
        groups = repeat_groups(matrix.read(rows_to_compare(matrix.names["name"])))
        store.delete("_matrix_columns", matrix_id=matrix_id)
        store.insert("_matrix_columns", columns.with_columns(groups))


def relabel_matrices(store: Store) -> None:
    annotation = store.select("_annotation")
    for matrix_id, cohort, kind in store.rows("SELECT matrix_id, cohort, kind FROM _matrices"):
        genes = store.select("_matrix_rows", matrix_id=matrix_id)
        store.delete("_matrix_rows", matrix_id=matrix_id)
        _store_labelled(store, matrix_id, cohort, kind, genes, annotation)


def delete_matrices(store: Store, **key: str) -> None:
    for matrix_id in store.select("_matrices", **key)["matrix_id"]:
        for table in ("_values", "_matrix_rows", "_matrix_columns", "_matrices"):
            store.delete(table, matrix_id=matrix_id)


class StoredMatrix:
    """`genes` has `gene_id` and `gene`, in stored order. Threads may share it in `Store.scanning`."""

    def __init__(self, store: Store, matrix_id: int, width: int) -> None:
        self._store = store
        self._id = matrix_id
        self.genes = store.select("_matrix_rows", "gene_id", "gene", matrix_id=matrix_id).sort("gene_id")
        self._gene_ids = self.genes["gene_id"].to_numpy()
        self.width = width
        self.bytes = 4 * self.genes.height * width
        self._kept: tuple[NDArray[np.float32], NDArray[np.bool_]] | None = None
        self._keeps_reads = False

    def make_room(self, *, keeps_reads: bool) -> None:
        self._keeps_reads = keeps_reads
        height = self.genes.height
        self._kept = np.empty((height, self.width), np.float32), np.zeros(height, bool)

    def read_ahead(self) -> bool:
        """Keep the next few rows. Returns whether there were any, and room for them."""
        if self._kept is None:
            return False
        rows = np.flatnonzero(~self._kept[1])[: max(1, _AHEAD_VALUES // self.width)]
        if len(rows):
            self._kept[0][as_slice(rows)] = self._read_stored(rows)
            self._kept[1][rows] = True
        return bool(len(rows))

    @cached_property
    def names(self) -> pl.DataFrame:
        """`genes`, with `name`, `source_name` and `entrez` too."""
        return self._store.select("_matrix_rows", matrix_id=self._id).sort("gene_id")

    @cached_property
    def row_of(self) -> dict[str, int]:
        return {gene: row for row, gene in enumerate(self.genes["gene"].to_list())}

    def read(self, rows: NDArray[np.int64]) -> NDArray[np.float32]:
        """All the slots of the given rows, in the order asked for. They are not the caller's to change."""
        if self._kept is None or not (self._keeps_reads or self._kept[1][rows].all()):
            return self._read_stored(rows)
        values, is_kept = self._kept
        if len(new := rows[~is_kept[rows]]):
            values[as_slice(new)] = self._read_stored(new)
            is_kept[new] = True
        return values[as_slice(rows)]

    def _read_stored(self, rows: NDArray[np.int64]) -> NDArray[np.float32]:
        if isinstance(as_slice(rows), slice):
            return self._read_span(rows[0], rows[-1])
        values = np.empty((len(rows), self.width), np.float32)
        order = np.argsort(rows, kind="stable")
        for places in np.split(order, self._breaks(rows[order])) if len(rows) else ():
            wanted = rows[places]
            values[as_slice(places)] = self._read_span(wanted[0], wanted[-1])[wanted - wanted[0]]
        return values

    def _breaks(self, ascending: NDArray[np.int64]) -> NDArray[np.int64]:
        """Between groups of rows that lie close enough together to be read in one query."""
        stretch = (ascending - ascending[0]) // max(1, _READ_VALUES // self.width)
        return np.flatnonzero((np.diff(ascending) * self.width > _GAP_VALUES) | (np.diff(stretch) > 0)) + 1

    def _read_span(self, first: int, last: int) -> NDArray[np.float32]:
        bounds = {"matrix_id": self._id, "first": self._gene_ids[first], "last": self._gene_ids[last]}
        expected = int(last - first + 1) * self.width
        cells = self._store.numbers(sql.text("select/block_values"), expected, **bounds)
        if len(cells) != expected:
            raise WarehouseError(
                "A matrix has lost or gained values. Run `markerhouse check`, and load it again."
            )
        return cells.reshape(-1, self.width)


def as_slice(indices: NDArray[np.int64]) -> slice | NDArray[np.int64]:
    """Consecutive indices as a slice, which picks without copying; others as they are."""
    is_run = len(indices) and indices[0] >= 0 and (np.diff(indices) == 1).all()
    return slice(indices[0], indices[-1] + 1) if is_run else indices


def _store_labelled(
    store: Store, matrix_id: int, cohort: str, kind: str, genes: pl.DataFrame, annotation: pl.DataFrame
) -> None:
    # It brings in the file readers, which a build has no use for.
    from markerhouse.warehouse.sources.genes.labels import label_genes

    # By name, so that neither labels nor notes depend on what was loaded before.
    by_name = genes.sort("name")
    labels, notes = label_genes(by_name.select("name", "source_name", "entrez"), annotation)
    labelled = by_name.with_columns(gene=labels)
    store.insert("_matrix_rows", labelled, matrix_id=matrix_id)
    store.update(
        "_matrices", {"matrix_id": matrix_id}, labels_fingerprint=frame_digest(labelled.select("gene"))
    )
    store.update("sources", {"cohort": cohort, "kind": kind}, gene_notes="\n".join(notes) or None)


def _store_values(
    store: Store,
    matrix_id: int,
    values: NDArray[np.float32],
    order: pl.DataFrame,
    columns: NDArray[np.uint32],
) -> None:
    import pyarrow as pa

    width = len(columns)
    height = max(1, _WRITE_VALUES // width)
    slots = np.tile(np.arange(width, dtype=np.int32), height)
    schema = pa.schema({"gene_id": pa.int32(), "slot": pa.int32(), "value": pa.float32()})

    def batches() -> Iterator[pa.RecordBatch]:
        for block in order.iter_slices(height):
            cells = values[block["row"].to_numpy()].take(columns, axis=1).ravel()
            long = {
                "gene_id": block["gene_id"].to_numpy().repeat(width),
                "slot": slots[: len(cells)],
                "value": cells,
            }
            yield from pl.DataFrame(long, nan_to_null=True).to_arrow().to_batches()

    # One stream, since a transaction keeps every frame that it is handed in memory until it ends.
    cells = pa.RecordBatchReader.from_batches(schema, batches())
    store.execute("INSERT INTO _values SELECT $matrix_id, * FROM cells", matrix_id=matrix_id, cells=cells)

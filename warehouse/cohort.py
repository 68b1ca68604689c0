"""Reads one cohort's curated data, and keeps note of what was read."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from markerhouse import sql
from markerhouse.warehouse.caching.curated_cache import CuratedCache
from markerhouse.warehouse.conditions import (
    CALLS,
    is_pam50,
    needs_attributes,
    samples_meeting,
    subgroup_condition,
)
from markerhouse.warehouse.errors import UsageError
from markerhouse.warehouse.matrices import StoredMatrix, as_slice
from markerhouse.warehouse.sandbox import evaluate, names_in
from markerhouse.warehouse.settings import parse_setting
from markerhouse.warehouse.sources.records import CLINICAL_FIELDS, YIELDING_FIELDS
from markerhouse.warehouse.store import Store
from markerhouse.warehouse.wording import suggestion

Result = TypeVar("Result")
Genes = Sequence[str] | pl.Series
# Told the cohort (None for the whole warehouse) and the item of `_inputs` behind each read.
OnRead = Callable[[str | None, str], None]

_ANY_SUBTYPE = "subtype_or_pam50"
_BLOCK_VALUES = 2_000_000
# Ctrl-C waits for the blocks in hand, and a mixture fit costs much the same however few the tumors.
_MIN_BLOCK_GENES, _MAX_BLOCK_GENES = 32, 4_000


def require_cohort(store: Store, name: str) -> None:
    if name not in (known := store.column("SELECT cohort FROM _cohorts ORDER BY cohort")):
        raise UsageError(f"There is no cohort {name}. {suggestion(name, known)}")


@dataclass(frozen=True)
class Blocks:
    """Blocks of genes whose values are read as each one's turn comes."""

    genes: list[pl.DataFrame]
    read: Callable[[pl.DataFrame], pl.DataFrame]

    def __len__(self) -> int:
        return len(self.genes)

    def __iter__(self) -> Iterator[pl.DataFrame]:
        return map(self.read, self.genes)

    def apply(self, function: Callable[[pl.DataFrame], Result], genes: pl.DataFrame) -> Result:
        """To one of `genes`, which any thread may do in `Store.scanning`."""
        return function(self.read(genes))


class Cohort:
    """Everything about samples comes one entry an analyzed tumor, in the order of `tumors`."""

    def __init__(
        self,
        store: Store,
        name: str,
        on_read: OnRead = lambda cohort, item: None,
        cache: CuratedCache | None = None,
        workers: int = 1,
    ) -> None:
        self.name = name
        self._store = store
        self._on_read = on_read
        self._workers = workers
        self._cache = cache or CuratedCache(store)
        self._outcomes: dict[str, pl.DataFrame] = {}
        self._met: dict[str, pl.Series] = {}
        self._slots: dict[str, dict[str, int]] = {}

    def setting(self, key: str) -> Any:
        self._note(f"setting:{key}")
        return parse_setting(key, self._settings[key])

    @property
    def root(self) -> str:
        """The loaded cohort that this one is cut from, or its own name."""
        self._note("lineage")
        return self._root

    def other(self, name: str) -> "Cohort":
        """Another cohort, whose reads are noted with this one's."""
        return self if name == self.name else Cohort(self._store, name, self._on_read, self._cache)

    def knows(self, name: str) -> bool:
        """Whether the warehouse has a cohort of this name, with analyzed tumors."""
        self._on_read(name, "tumors")
        return self._cache.select("clinical", cohort=name)["analyzed"].any()

    def shared(self, item: str | None, statement: str, /, **given: Any) -> pl.DataFrame:
        """Rows that serve all cohorts. `item` is the one in `_inputs` that changes when they do."""
        if item:
            self._on_read(None, item)
        return self._store.frame(statement, **given)

    @property
    def source_names(self) -> list[str]:
        """The names of its root's files, and the words that most samples there share."""
        self._on_read(self.root, "sources")
        return self._store.column(sql.text("select/source_names"), cohort=self._root)

    @property
    def subtype_calls(self) -> pl.DataFrame:
        self._note("tumors", "subtype_calls")
        return self._by_tumor("subtype_calls")

    @property
    def declaring_subsets(self) -> list[str]:
        """The subsets of its root that set `shares_patients_with` themselves."""
        self._note("declaring_subsets")
        return self._declaring_subsets

    @property
    def tumors(self) -> list[str]:
        """The analyzed tumors, by name."""
        self._note("tumors")
        return self._analyzed["sample"].to_list()

    @property
    def normals(self) -> list[str]:
        self._note("normals")
        measured = self._slots_of("expression")
        return [sample for sample in self._clinical.filter(tissue="normal")["sample"] if sample in measured]

    @property
    def scale(self) -> str | None:
        """`log2` or `z`."""
        return self._matrices["expression"]["scale"] if self.has("expression") else None

    def has(self, kind: str) -> bool:
        """Whether `expression`, `cnv` or `garp` is loaded."""
        self._note(kind)
        return kind in self._matrices

    def genes(self, kind: str = "expression") -> pl.Series:
        """In stored order, which depends on earlier loads: sort them where order could change a result."""
        return self._matrix(kind).genes["gene"]

    def find_gene(self, name: str, kind: str = "expression") -> str:
        """The gene that a user means by a name."""
        if name in self.genes(kind):
            return name
        from markerhouse.warehouse.gene_lookup import find_gene

        self._on_read(None, "genes")
        return find_gene(self._store, name, self._matrix(kind).names, f"{self.name} has no {kind} for")

    def outcomes(self, endpoint: str, horizon: float | None = None) -> pl.DataFrame:
        """`years` and `event`, censored at `horizon` or the setting's; null for a tumor without them."""
        self._note("tumors", f"outcomes:{endpoint}")
        horizon = horizon or self.setting("horizon_years")
        if endpoint not in self._outcomes:
            self._outcomes[endpoint] = self._by_tumor("outcomes", endpoint=endpoint)
        years = pl.col("years")
        return self._outcomes[endpoint].select(
            years.clip(upper_bound=horizon), pl.col("event") & (years <= horizon)
        )

    def field(self, name: str) -> pl.Series:
        """A clinical field, even if a source has a column of its name."""
        self._note("tumors", f"variable:{name}")
        return self._analyzed[name]

    def meets(self, where: str, option: str = "--where") -> pl.Series:
        """Whether each tumor meets a condition on its fields, attributes and subtype; null if unknown."""
        used = names_in(where, option)
        self._note("tumors", *(f"variable:{name}" for name in CLINICAL_FIELDS if name in used))
        self._note(*(["subtype_calls"] if used.keys() & CALLS else []))
        columns = [self.variable(_ANY_SUBTYPE)] if _ANY_SUBTYPE in used else []
        if needs_attributes(where, option, [*CLINICAL_FIELDS, _ANY_SUBTYPE]):
            named = [name for name in self._attribute_names if name.lower() in used]
            self._note("attribute_names", *(f"attribute:{name}" for name in named))
        if where not in self._met:
            tumors = self._analyzed.drop("cohort").with_columns(columns)
            self._met[where] = samples_meeting(self._store, self.name, tumors, where, option)
        return self._met[where]

    @cached_property
    def subgroups(self) -> dict[str, str]:
        """The warehouse's subgroups and their conditions. Listing them is not noted as a read."""
        return dict(self._cache.select("subgroups").iter_rows())

    def subgroup(self, name: str) -> pl.Series:
        """`meets` for a subgroup's condition."""
        self._on_read(None, f"subgroup:{name}")
        return self.meets(subgroup_condition(self.subgroups, name), f"The subgroup {name},")

    def variable(self, name: str) -> pl.Series:
        """A clinical field, an attribute, `pam50`, `expression:GENE` or `cnv:GENE`; null if missing."""
        self._note("tumors")
        if name in CLINICAL_FIELDS:
            return self._field_or_column(name)
        if name == _ANY_SUBTYPE:
            recorded = self.field("subtype")
            return (recorded if is_pam50(recorded) else self.variable("pam50_call")).alias(name)
        if name in CALLS:
            self._note("attribute_names")
            if not (own := [column for column in self._attribute_names if column.lower() == name]):
                return self.subtype_calls["pam50"].alias(name)
            name = name if name in own else min(own)
        kind, _, gene = name.partition(":")
        if gene and kind in {"expression", "cnv"}:
            values = self.values([self.find_gene(gene, kind)], kind)[0]
            return pl.Series(name, values, pl.Float64).fill_nan(None)
        return self._attribute(name)

    def values(self, genes: Genes, kind: str = "expression") -> NDArray[np.float32]:
        """The given genes in their order, by tumors; NaN where a value is missing or a tumor not measured."""
        return self._reader(kind)(genes)

    def blocks(
        self, genes: Genes | pl.DataFrame | None = None, *, normals: bool = False, paired: str | None = None
    ) -> "Blocks":
        """Expression a block of genes at a time, in stored order: `gene`, and the tumors' `values`.

        If `genes` is a frame with a row for each `gene`, its other columns come along. `normals` adds a
        column of that name. `paired`, `cnv` or `garp`, adds one too, and keeps the genes that have both.
        """
        matrix = self._matrix("expression")
        samples = {"values": self.tumors} | ({"normals": self.normals} if normals else {})
        slots = {column: self._slots_for("expression", names) for column, names in samples.items()}
        wanted = matrix.genes.select("gene").with_row_index("_row")
        if genes is not None:
            listed = (
                genes
                if isinstance(genes, pl.DataFrame)
                else pl.DataFrame({"gene": genes}, {"gene": pl.String})
            )
            wanted = wanted.join(listed, on="gene", maintain_order="left")
        if paired:
            wanted = wanted.filter(pl.col("gene").is_in(self.genes(paired).implode()))
        # Other threads will call `read`, so all that needs the store is looked up here.
        others = {paired: self._reader(paired)} if paired else {}

        def read(block: pl.DataFrame) -> pl.DataFrame:
            cells = matrix.read(block["_row"].cast(pl.Int64).to_numpy())
            arrays = {column: _columns(cells, picked) for column, picked in slots.items()}
            arrays |= {column: values(block["gene"]) for column, values in others.items()}
            return block.drop("_row").hstack(pl.DataFrame(arrays))

        # The fewest blocks that give every worker as many as the others.
        most = min(max(1, _BLOCK_VALUES // matrix.width), _MAX_BLOCK_GENES)
        count = self._workers * max(1, math.ceil(wanted.height / most / self._workers))
        height = min(most, max(_MIN_BLOCK_GENES, math.ceil(wanted.height / count)))
        return Blocks(list(wanted.iter_slices(height)), read)

    def _by_tumor(self, table: str, **key: str) -> pl.DataFrame:
        rows = self._cache.select(table, cohort=self.name, **key)
        return self._analyzed.select("sample").join(rows, on="sample", how="left", maintain_order="left")

    def _attribute(self, name: str) -> pl.Series:
        self._note(f"attribute:{name}")
        cells = self._store.frame(sql.text("select/tumor_attribute"), cohort=self.name, attribute=name)
        return evaluate(cells, "value", name).alias(name)

    def _field_or_column(self, name: str) -> pl.Series:
        """The field, unless it yields to a source's column that is more than a recoding of it."""
        field = self.field(name)
        alike = [c for c in self._attribute_names if c.lower() == name] if name in YIELDING_FIELDS else []
        if not alike:
            return field
        column = self._attribute(max(alike))
        pairs = pl.DataFrame([field, column.alias("column")]).n_unique()
        same = pairs == field.n_unique() == column.n_unique() and field.is_null().equals(column.is_null())
        return field if same and field.dtype == pl.Boolean else column.alias(name)

    def _note(self, *items: str) -> None:
        for item in items:
            self._on_read(self.name, item)

    def _matrix(self, kind: str) -> StoredMatrix:
        if not self.has(kind):
            raise UsageError(f"{self.name} has no {kind} values. Load them with `markerhouse load {kind}`.")
        return self._cache.matrix(self._matrices[kind]["matrix_id"])

    def _reader(self, kind: str) -> Callable[[Genes], NDArray[np.float32]]:
        matrix = self._matrix(kind)
        row_of, slots = matrix.row_of, self._slots_for(kind, self.tumors)
        return lambda genes: _columns(
            matrix.read(np.array([row_of[gene] for gene in genes], np.int64)), slots
        )

    def _slots_for(self, kind: str, samples: list[str]) -> NDArray[np.int64]:
        slot_of = self._slots_of(kind)
        return np.array([slot_of.get(sample, -1) for sample in samples], np.int64)

    def _slots_of(self, kind: str) -> dict[str, int]:
        if kind not in self._slots:
            slots = self._cache.select("_slots", cohort=self.name, kind=kind)
            self._slots[kind] = dict(slots.select("sample", "slot").iter_rows())
        return self._slots[kind]

    @cached_property
    def _root(self) -> str:
        return str(self._cache.select("_cohorts", cohort=self.name)["root"].item())

    @cached_property
    def _attribute_names(self) -> list[str]:
        return self._store.column(
            "SELECT DISTINCT attribute FROM _attributes WHERE cohort = $c", c=self._root
        )

    @cached_property
    def _declaring_subsets(self) -> list[str]:
        return self._cache.select("_declaring_subsets", cohort=self.name)["subset"].to_list()

    @cached_property
    def _matrices(self) -> dict[str, dict[str, Any]]:
        return {row["kind"]: row for row in self._cache.select("_matrices", cohort=self._root).to_dicts()}

    @cached_property
    def _settings(self) -> dict[str, str | None]:
        return dict(self._cache.select("settings", cohort=self.name).select("key", "value").iter_rows())

    @cached_property
    def _clinical(self) -> pl.DataFrame:
        return self._cache.select("clinical", cohort=self.name).sort("sample")

    @cached_property
    def _analyzed(self) -> pl.DataFrame:
        return self._clinical.filter("analyzed")


def _columns(cells: NDArray[np.float32], slots: NDArray[np.int64]) -> NDArray[np.float32]:
    """A copy, with NaN for a slot of -1."""
    if isinstance(run := as_slice(slots), slice):
        return cells[:, run].copy()
    picked = cells.take(slots, axis=1)
    picked[:, slots < 0] = np.nan
    return picked

"""One load: read the source, unless it is already in place, and store it as read."""

import json
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from markerhouse.warehouse.changes.annotation import apply_annotation, place_segments
from markerhouse.warehouse.changes.signatures import free_names, named_cohorts, store_signatures
from markerhouse.warehouse.changes.stored_clinical import store_clinical
from markerhouse.warehouse.digests import checksum, digest, frame_digest
from markerhouse.warehouse.errors import UsageError
from markerhouse.warehouse.lookahead import in_background
from markerhouse.warehouse.matrices import store_matrix
from markerhouse.warehouse.schema import FORMAT_VERSION
from markerhouse.warehouse.sources import options as kinds
from markerhouse.warehouse.sources.genes.annotation import read_genes
from markerhouse.warehouse.sources.genes.signatures import read_signatures
from markerhouse.warehouse.sources.matrices.cnv import read_cnv
from markerhouse.warehouse.sources.matrices.expression import read_expression
from markerhouse.warehouse.sources.matrices.steps import read_garp
from markerhouse.warehouse.sources.records import Matrix
from markerhouse.warehouse.sources.samples.clinical import read_clinical
from markerhouse.warehouse.sources.samples.outcomes import read_outcomes
from markerhouse.warehouse.store import Store
from markerhouse.warehouse.wording import examples

_FILE_OPTIONS = ("files", "normals", "probes")


class Load:
    """There is one source for each cohort, kind and part; `replace` lets a new one take its place."""

    def __init__(self, store: Store, cohort: str | None, options: kinds.Options, *, replace: bool) -> None:
        self.store = store
        self.cohort = cohort
        self.options = options
        self.replace = replace
        [self.kind] = (kind for kind, model in kinds.KINDS.items() if type(options) is model)
        self.notes: list[str] = []
        self.changed = False
        self._checksums = in_background(
            lambda: [(role, _name(source), checksum(source)) for role, source in self._sources()]
        )

    def run(self) -> None:
        _STEPS[self.kind](self, self.options)

    @cached_property
    def fingerprint(self) -> str:
        return digest([(role, sha256) for role, _, sha256 in self._files], self._other_options)

    def is_new(self, part: str | None = None, fingerprint: str | None = None) -> bool:
        """Whether there is anything to store. Refuses to replace another source unasked."""
        held = self.store.select("sources", cohort=self.cohort, kind=self.kind, part=part)
        if held.is_empty():
            return True
        what = f"{self.kind} ({part})" if part else self.kind
        if held["fingerprint"][0] == (fingerprint or self.fingerprint):
            # A file's name can give its sample or its genome build.
            is_renamed = not fingerprint and set(held.select("file", "sha256").rows()) != self._named_files
            if self.replace and (is_renamed or held["format"][0] != FORMAT_VERSION):
                return True
            again = " Add --replace to read it under its new name." if is_renamed else ""
            if held["format"][0] != FORMAT_VERSION:
                again = " An earlier release read it: add --replace to read it again."
            self.notes.append(f"The same {what} is already loaded: nothing changed.{again}")
            return False
        if not self.replace:
            together = ", or give all the files in one command" if part is None else ""
            raise UsageError(
                f"{self.cohort or 'The warehouse'} already has {what} from {self._difference(held)}. "
                f"Add --replace to load this in its place{together}."
            )
        return True

    def record(self, notes: list[str], part: str | None = None, fingerprint: str | None = None) -> None:
        notes = [self._without_folders(note) for note in notes]
        key = {"cohort": self.cohort, "kind": self.kind, "part": part}
        self.store.delete("sources", **key)
        self.store.insert(
            "sources",
            pl.DataFrame([row[1:] for row in self._files], ["file", "sha256"], orient="row"),
            **key,
            options=json.dumps(self._other_options, sort_keys=True, ensure_ascii=False),
            fingerprint=fingerprint or self.fingerprint,
            notes="\n".join(notes),
            format=FORMAT_VERSION,
        )
        self.notes += notes
        self.changed = True

    def put(self, table: str, rows: pl.DataFrame, **key: str | None) -> None:
        self.store.delete(table, **key)
        self.store.insert(table, rows, **key)

    def put_matrix(self, matrix: Matrix) -> None:
        self.record(matrix.notes)
        fingerprint = digest(self.fingerprint, matrix.samples["sample"].to_list())
        store_matrix(self.store, str(self.cohort), self.kind, matrix, fingerprint)

    @property
    def _files(self) -> list[tuple[str, str, str]]:
        """Each file's option, name and checksum."""
        return self._checksums.result()

    @property
    def _named_files(self) -> set[tuple[str, str]]:
        return {(name, sha256) for _, name, sha256 in self._files}

    def _sources(self) -> Iterator[tuple[str, kinds.Source]]:
        for role in _FILE_OPTIONS:
            given = getattr(self.options, role, None)
            for source in given if isinstance(given, list) else [] if given is None else [given]:
                yield role, source

    def _without_folders(self, note: str) -> str:
        """Notes are stored, so they must be the same wherever the files lay, and give no path away."""
        names = {str(source): _name(source) for _, source in self._sources() if isinstance(source, Path)}
        if not names:
            return note
        paths = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        return re.sub(rf"(?<!\S)({paths})(?!\w)", lambda match: names[match[0]], note)

    @property
    def _other_options(self) -> dict[str, Any]:
        return self.options.model_dump(exclude=set(_FILE_OPTIONS), exclude_defaults=True)

    def _difference(self, held: pl.DataFrame) -> str:
        earlier = dict(held.select("file", "sha256").iter_rows())
        if edited := [name for _, name, sha256 in self._files if earlier.get(name, sha256) != sha256]:
            return f"{examples(edited)}, which has changed since"
        if earlier.keys() == {name for _, name, _ in self._files}:
            options = held["options"][0]
            given = "no options" if options == "{}" else f"other options: {options}"
            return f"{examples(earlier)}, loaded with {given}"
        return examples(earlier)


def _name(source: kinds.Source) -> str:
    return source.absolute().name if isinstance(source, Path) else "data frame"


def _expression(load: Load, options: kinds.ExpressionOptions) -> None:
    if load.is_new():
        load.put_matrix(read_expression(options))


def _garp(load: Load, options: kinds.GarpOptions) -> None:
    if load.is_new():
        load.put_matrix(read_garp(options))


def _cnv(load: Load, options: kinds.CnvOptions) -> None:
    if not load.is_new():
        return
    read = read_cnv(options)
    if isinstance(read, Matrix):
        load.store.delete("_segments", cohort=load.cohort)
        load.put_matrix(read)
    else:
        load.record(read.notes)
        load.put("_segments", read.rows.with_columns(build=pl.lit(read.build)), cohort=load.cohort)
        load.notes += place_segments(load.store, str(load.cohort))


def _clinical(load: Load, options: kinds.ClinicalOptions) -> None:
    if load.is_new():
        records = read_clinical(options)
        load.record(records.notes)
        store_clinical(load.store, str(load.cohort), records)


def _outcomes(load: Load, options: kinds.OutcomeOptions) -> None:
    if load.is_new(options.endpoint):
        records = read_outcomes(options)
        load.record(records.notes, options.endpoint)
        load.put("_outcome_records", records.rows, cohort=load.cohort, endpoint=options.endpoint)


def _genes(load: Load, options: kinds.GeneOptions) -> None:
    for records in read_genes(options):
        # By content, since a file may have come alone or together with the other role's.
        fingerprint = digest(frame_digest(records.rows), records.build)
        if load.is_new(records.role, fingerprint):
            load.record(records.notes, records.role, fingerprint)
            rows = records.rows.with_columns(build=pl.lit(records.build, pl.String))
            load.put("_gene_records", rows, role=records.role)
    if load.changed:
        apply_annotation(load.store)
        for cohort in load.store.column("SELECT DISTINCT cohort FROM _segments ORDER BY cohort"):
            load.notes += [f"{cohort}: {note}" for note in place_segments(load.store, cohort)]


def _signatures(load: Load, options: kinds.SignatureOptions) -> None:
    rows, own_cohorts, notes = read_signatures(options)
    names = rows["signature"].unique().sort()
    # Frames have no name to tell one from another.
    part = ", ".join(_name(file) if isinstance(file, Path) else examples(names) for file in options.files)
    if load.store.column("SELECT count(DISTINCT signature) FROM _signatures WHERE part = $p", p=part)[
        0
    ] < len(names):
        # The same file brings back those that were dropped.
        load.store.delete("sources", kind="signatures", part=part, fingerprint=load.fingerprint)
    if load.is_new(part):
        named = named_cohorts(load.store, options.trained_on)
        free_names(load.store, part, names, replace=load.replace)
        load.record(notes, part)
        load.notes += store_signatures(load.store, part, rows, own_cohorts, named)


_STEPS: dict[str, Callable[[Load, Any], None]] = {
    "expression": _expression,
    "clinical": _clinical,
    "outcomes": _outcomes,
    "cnv": _cnv,
    "garp": _garp,
    "genes": _genes,
    "signatures": _signatures,
}

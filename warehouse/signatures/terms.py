"""The gene set that a user means by `score:NAME` or by a list of genes."""

import re

import polars as pl

from markerhouse.warehouse.cohort import Cohort
from markerhouse.warehouse.errors import UsageError
from markerhouse.warehouse.held_constant import is_score, split_treatment
from markerhouse.warehouse.signatures.stored import find_signature, plain_sets
from markerhouse.warehouse.sources.genes.labels import label_names
from markerhouse.warehouse.wording import examples, name_key

MOST_LISTED_GENES = 2_000


def signatures_among(covariates: list[str]) -> set[str]:
    """The `name_key` of each that is a score."""
    terms = (split_treatment(name)[1] for name in covariates)
    return {name_key(term.partition(":")[2]) for term in terms if is_score(term)}


def gene_set(cohort: Cohort, term: str) -> pl.DataFrame:
    """The SET_COLUMNS for `score:NAME`, a module as in `score:nki/1`, or genes as in `score:AURKA,-ESR1`."""
    text = term.partition(":")[2].strip()
    listed = list(dict.fromkeys(re.findall(r"-?[^\s,;+-][^\s,;+]*", text)))
    try:
        return find_signature(cohort, text)
    except UsageError:
        if (genes := _module_genes(cohort, text)).height:
            return plain_sets(genes.with_columns(module=pl.lit(text)))
        if len(listed) < 2:
            raise
    if len(listed) > MOST_LISTED_GENES:
        raise UsageError(f"A list has at most {MOST_LISTED_GENES:,} genes. Use `load signatures` for more.")
    names = pl.Series([name.removeprefix("-") for name in listed])
    labels = label_names(names, cohort.shared("genes", "FROM _annotation"))
    sides = {(gene, "low" if name[0] == "-" else "high") for name, gene in zip(listed, labels, strict=True)}
    rows = pl.DataFrame(sorted(sides), ["gene", "direction"], orient="row")
    if len(both := rows.filter(pl.col("gene").is_duplicated())["gene"].unique().sort()):
        raise UsageError(f"The list has {examples(both)} as both high and low.")
    return plain_sets(rows.with_columns(module=pl.lit(text)))


def module_origin(cohort: Cohort, name: str) -> str | None:
    """The cohort that a name such as nki/1 is a built module of; None for any other name."""
    return next(iter(_module_genes(cohort, name)["cohort"]), None)


def _module_genes(cohort: Cohort, name: str) -> pl.DataFrame:
    # Not noted as a read: no setting may name a module, so no stage comes here for one.
    return cohort.shared(None, "FROM module_genes WHERE cohort || '/' || module = $name", name=name)

"""Rows that are no genes and columns that are no samples, though they hold numbers."""

import re
from collections.abc import Callable
from itertools import takewhile

import numpy as np
import polars as pl

from markerhouse.warehouse.sources.matrices.layout import LEADING
from markerhouse.warehouse.sources.matrices.raw_matrix import RawMatrix, Values
from markerhouse.warehouse.sources.matrices.row_names import id_column
from markerhouse.warehouse.sources.tables import column_names as known
from markerhouse.warehouse.sources.tables.cells import TOTALS
from markerhouse.warehouse.wording import counted, examples

_ENDPOINT = r"(os|dss|[der]fs|d[mr]fs|[dp]f[is])"
_NOT_GENES = {
    # Wherever they stand, as after sorting by name. EFS by itself is a gene.
    "of follow-up": rf"(?i)^(({_ENDPOINT}|fu|vital|(overall.?)?surv(ival)?)[_. ]?"
    rf"(time|stat(us)?|event|months?|days?|years?)|[te][_.]{_ENDPOINT}"
    r"|os|dss|[dr]fs|d[mr]fs|pf[is]|time|status|event)$",
    "of unassigned reads": r"(?i)^(N_(unmapped|multimapping|noFeature|ambiguous)"
    r"|(__)?(no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique))$",
    "of controls": r"(?i)^(AFFX|(POS|NEG)_[A-H]\b|g?(Spike)?ERCC[-_.]\d{5}|SIRV\d|\([-+]\)"
    r"|(GE_)?(Dark|Bright)Corner|(negative|positive)[ _]?control|NegProbe|r60_|(NC\d|DCP|ETG\d\d)_\d)",
    "of totals": TOTALS,
    "of chromosome Y copies of X genes": r"(?i)_PAR_Y($|[|_])|^ENSGR\d",
}
_CONTROL_CLASS = r"(?i)^(pos(itive)?|neg(ative)?|ligation|spike.*|(.*\W)?control(\W.*)?|-?1|true)$"
# A word or a unit, where symbols are in capitals and ids have digits.
_WORD = r"^\D*[a-z]{3}\D*$|%|\([a-z]+\)"
_FOLLOW_UP = rf"(?i)^({_ENDPOINT}|fu)([_. ]|\d+y)|[_. ]({_ENDPOINT}|pct|ror)$"
# With fewer values, a row or column can be whole or small by chance.
_ENOUGH_VALUES = 10
_BODY_CELLS = 100_000


def drop_annotation(matrix: RawMatrix) -> None:
    """Annotation under names that we do not know lies at a matrix's edges, and is unlike the rest."""
    for find, keep in ((_about_samples, matrix.keep_rows), (_about_genes, matrix.keep_samples)):
        names, found = find(matrix)
        if found:
            matrix.notes.append(
                f"Took these for annotation, not values: {examples((names[at] for at in found), 12)}."
            )
            keep(~np.isin(np.arange(len(names)), found))


def _at_edges(count: int, is_extra: Callable[[int], bool]) -> list[int]:
    left, right = (list(takewhile(is_extra, side[:LEADING])) for side in (range(count), range(count)[::-1]))
    return [] if LEADING in (len(left), len(right)) or 2 * len(left + right) > count else left + right[::-1]


def _body(values: Values) -> Values:
    """The values present in some rows of the middle third of the columns."""
    middle = values[:, values.shape[1] // 3 : values.shape[1] - values.shape[1] // 3]
    return _present(middle[:: 1 + middle.size // _BODY_CELLS])


def _present(values: Values) -> Values:
    return values[~np.isnan(values)]


def _whole(values: Values) -> float:
    return float(np.count_nonzero(values == np.rint(values)) / max(1, len(values)))


def _about_samples(matrix: RawMatrix) -> tuple[list[str], list[int]]:
    """Follow-up, ages and the like among the genes."""
    ids = matrix.rows[id_column(matrix.rows)].fill_null("")
    names, is_word = ids.to_list(), ids.str.contains(_WORD).to_numpy()
    is_word = (
        is_word
        & (len(names) >= _ENOUGH_VALUES)
        & (ids.str.contains("^[^a-z]+$|[0-9]_").sum() > len(names) / 2)
    )
    among_decimals = _whole(_body(matrix.values.T)) < 0.05

    def is_extra(at: int) -> bool:
        name, row = names[at], _present(matrix.values[at])
        if (
            known.gene_likeness([name]) > 0
            or name.upper() in ("", "ER", "PR", "HER2")
            or re.match(TOTALS, name)
        ):
            return False
        is_coded = among_decimals and len(row) >= _ENOUGH_VALUES and _whole(row) == 1 and np.ptp(row) > 0
        return bool(
            is_coded or is_word[at] or re.search(_FOLLOW_UP, name) or known.describes_rows(name, False)
        )

    return names, _at_edges(len(names), is_extra)


def _about_genes(matrix: RawMatrix) -> tuple[list[str], list[int]]:
    """Ids, positions and statistics among the samples."""
    names, body = [sample.name for sample in matrix.samples], _body(matrix.values)
    whole, low, high = _whole(body), body.min(initial=np.inf), body.max(initial=0)

    def is_extra(at: int) -> bool:
        column = _present(matrix.values[:, at])
        if _whole(column) == 1:
            numbers_rows = len(column) >= 100 and len(np.unique(column)) == len(column)
            if whole == 1:
                # Counts repeat, and ids do not.
                repeats = len(np.unique(matrix.values[:, len(names) // 2])) < 0.8 * len(column)
                return numbers_rows and repeats and not re.search(r"\d", names[at])
            return bool(numbers_rows or (high < 30 and column.max(initial=0) > 100))
        # A sample's name has a number, and one on another scale is an error that is reported later.
        if len(column) < _ENOUGH_VALUES or re.search(r"\d", names[at].lower().replace("log2", "")):
            return False
        is_share = column.min() >= 0 and column.max() <= 1 and high > 5
        return bool(
            is_share or (whole == 1 and _whole(column) < 0.5) or (low >= 0 and np.mean(column < 0) > 0.2)
        )

    return names, _at_edges(len(names), is_extra) if len(names) > 2 else []


def drop_controls(matrix: RawMatrix) -> None:
    """Rows that a column of the matrix calls controls, as NanoString's and Agilent's do, or totals."""
    first = matrix.rows.to_series()
    _drop_rows(matrix, first.str.contains(TOTALS), first, "of totals")
    if (at := known.find(matrix.rows.columns, known.PROBE_CLASS)) is not None:
        found = matrix.rows.to_series(at).str.contains(_CONTROL_CLASS)
        _drop_rows(matrix, found, matrix.rows[id_column(matrix.rows)], "of controls")


def drop_non_genes(matrix: RawMatrix) -> None:
    """Of a matrix whose rows are named. These go before any sum of counts."""
    for reason, pattern in _NOT_GENES.items():
        ids = matrix.rows["id"]
        by_symbol = matrix.rows["symbol"].str.contains(pattern) if reason == "of controls" else False
        _drop_rows(matrix, ids.str.contains(pattern) | by_symbol, ids, reason)
    names = pl.Series([sample.name for sample in matrix.samples])
    totals = names.str.contains(TOTALS)
    if totals.any() and not totals.all():
        matrix.notes.append(f"Left out as totals, not samples: {examples(names.filter(totals))}.")
        matrix.keep_samples(~totals.to_numpy())


def _drop_rows(matrix: RawMatrix, found: pl.Series, ids: pl.Series, reason: str) -> None:
    if len(names := ids.filter(found).sort()):
        matrix.notes.append(f"Dropped {counted(len(names), 'row')} {reason}: {examples(names, 3)}.")
        matrix.keep_rows(~found.fill_null(False).to_numpy())

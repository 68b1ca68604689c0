"""Delimited text as cells. Polars reads them as one long column, so a table's width costs nothing."""

import io
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from markerhouse.warehouse.missing import with_nan
from markerhouse.warehouse.sources.tables.cells import LINE_BREAK, LONE_QUOTE

# No text holds a NUL, so a cell of one can mark the end of a row.
_ROW_END = "\0"
_PLAIN_NAME = re.compile(rb'[^"]*|"[^"]*"')
_LONGEST_CELL = 1 << 16
_INSIDE_QUOTES = rb'[^"]*+(?:""[^"]*+)*+'


def split_cells(
    text: bytes, separator: bytes, width: int = 0
) -> tuple[pl.Series, NDArray[np.int64], NDArray[np.int64]]:
    """The cells of whole lines, for `typed`; and each row's number of cells, and of lines above it."""
    text = _plainly_quoted(text, separator, width) if b'"' in text else text
    end = _ROW_END.encode() + separator
    cells = _read_column(end + text.replace(b"\n", separator + end), separator, pl.String())
    is_end = cells.eq_missing(_ROW_END)
    ends = is_end.arg_true().to_numpy().astype(np.int64)
    above = np.arange(len(ends) - 1)
    if b"\0" in text:
        above += cells.str.count_matches(LINE_BREAK).fill_null(0).cum_sum().to_numpy()[ends[:-1]]
    return cells.filter(~is_end), np.diff(ends) - 1, above


def split_numbers(
    text: bytes, separator: bytes, labels: int, numbers: int
) -> tuple[list[list[str]], NDArray[np.float32]] | None:
    """The first `labels` columns, and the rest; or None unless each line is plain names, then numbers or NA.

    Twice as quick as `split_cells`, since no number is ever held as a string.
    """
    names, parts = [], [b"inf"]
    for line in io.BytesIO(text):
        *cells, rest = line.split(separator, labels)
        if (
            len(cells) < labels
            or not all(map(_PLAIN_NAME.fullmatch, cells))
            or not b"".join(cells).strip(b' "')
        ):
            return None
        names.append(cells)
        parts += [rest[:-1], b"inf"]
    column = separator.join(parts)
    missing = [word for word in ("NA", "null") if word[1].encode() in column] or None
    try:
        values = with_nan(_read_column(column, separator, pl.Float32(), quote_char=None, null_values=missing))
        rows = values[1:].reshape(len(names), numbers + 1)
    except (pl.exceptions.ComputeError, ValueError):
        return None
    # Only the ends of rows may be infinite.
    if np.count_nonzero(np.isinf(values)) > len(names) + 1 or not np.isinf(rows[:, -1]).all():
        return None
    return [[row[at].strip(b'"').decode() for row in names] for at in range(labels)], rows[:, :-1].copy()


def _read_column(text: bytes, separator: bytes, kind: pl.DataType, **options: Any) -> pl.Series:
    return pl.read_csv(
        text, has_header=False, separator="\n", eol_char=separator.decode(), schema={"cell": kind}, **options
    ).to_series()


def _opening_quote(separators: bytes) -> bytes:
    # Starting with the quote itself lets a search skip quickly over text that has none.
    return rb'"(?:(?<![^%b\n]")|(?<=[%b] "))' % (separators, separators)


# A line. A comment goes on past a break inside quotes, unless one of GEO's own lines follows that.
_QUOTED = _opening_quote(b"\t,;") + rb'(?:[^"\n]++|""|\n(?![!^]\w+[_ ]))*+"(?= *[\t,;\n])'
RECORD = re.compile(rb'((?=[ "]*[!#])(?:[^"\n]++|%b|")*+|[^\n]*+)\n' % _QUOTED)


def row_ends(text: bytes, separators: bytes) -> Iterator[int]:
    """In whole lines. A row goes on past a break in a quoted cell."""
    cell = _opening_quote(separators) + _INSIDE_QUOTES + rb'"(?= *[%b\n])' % separators
    return (row.end() for row in re.finditer(rb'(?:[^"\n]++|%b|")*+\n' % cell, text))


def whole_rows(text: bytes, separators: bytes) -> bytes:
    """Of whole lines that more may follow: without a last row that ends inside quotes."""
    still_open = re.compile(_opening_quote(separators) + _INSIDE_QUOTES + rb"\Z")
    if not (quote := still_open.search(text, max(0, len(text) - _LONGEST_CELL))):
        return text
    return text[: max((end for end in row_ends(text, separators) if end <= quote.start()), default=0)]


def count_cells(text: bytes, separator: bytes) -> list[int]:
    """In each row that is not blank."""
    bare = re.sub(_opening_quote(b"\t,; ") + _INSIDE_QUOTES + rb'"(?![^\t,; \n])', b"q", text)
    return [line.count(separator) + 1 for line in bare.splitlines() if line.strip()]


def _plainly_quoted(text: bytes, separator: bytes, width: int) -> bytes:
    """Polars takes each quote for a cell's first or last character, so any other gets a stand-in."""
    # Quoted cells that follow each other are one match, which is much quicker.
    cells = rb'%b"(?:%b"[^"\n]*+")*(?= *[%b\n])' % (_INSIDE_QUOTES, separator, separator)
    padding, parts, done = b" ".strip(separator), [], 0
    for match in re.finditer(_opening_quote(separator) + cells, text):
        if width > 1 and b"\n" in match[0] and b", " not in match[0]:
            # Two lone quotes can look like one cell. Their lines then have the table's width already.
            lines = text[text.rfind(b"\n", 0, match.start()) + 1 : text.find(b"\n", match.end())]
            if all(size >= width for line in lines.split(b"\n") for size in count_cells(line, separator)):
                continue
        parts += [text[done : match.start()].strip(padding).replace(b'"', LONE_QUOTE.encode())]
        parts += [match[0].replace(b"\n", LINE_BREAK.encode())]
        done = match.end()
    return b"".join([*parts, text[done:].strip(padding).replace(b'"', LONE_QUOTE.encode())])

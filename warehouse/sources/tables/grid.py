"""A table as a header and a stream of blocks of rows. Every reader of delimited text stands on this."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import polars as pl
from numpy.typing import NDArray

from markerhouse.warehouse.errors import InputError
from markerhouse.warehouse.sources import limits
from markerhouse.warehouse.sources.options import Source
from markerhouse.warehouse.sources.tables import containers, files
from markerhouse.warehouse.sources.tables import header as head_rules
from markerhouse.warehouse.sources.tables.cells import typed
from markerhouse.warehouse.sources.tables.rows import RECORD, split_cells, whole_rows
from markerhouse.warehouse.wording import counted

_HEAD_BYTES = 2 * limits.MIB
_GEO_TABLE_END = re.compile(rb'^"?!\w*_table_end', re.MULTILINE | re.IGNORECASE)


@dataclass(frozen=True)
class Block:
    """Whole lines of a table, and the number of the first."""

    text: bytes
    first_line: int


@dataclass(frozen=True)
class Grid:
    """`header` is as typed, with "" for a column that has no name. `blocks` can be read once.

    `frame` is the same table with its types, if it came as one.
    """

    name: str
    preamble: list[str]
    header: list[str]
    separator: bytes
    blocks: Iterator[Block]
    notes: list[str]
    frame: pl.DataFrame | None = None


def source_name(source: Source) -> str:
    return "the data frame" if isinstance(source, pl.DataFrame) else str(source)


def open_grid(source: Source, header: bool = True) -> Grid:
    name = source_name(source)
    if isinstance(source, pl.DataFrame):
        return _typed_grid(name, source, header)
    pieces = files.read_bytes(source)
    first = next(pieces, b"")
    pieces = chain([first], pieces)
    if first.startswith(files.PARQUET) and b"\0" in first:
        content = source if files.starts_with(source, files.PARQUET) else files.whole(source, pieces)
        return _typed_grid(name, containers.read_parquet(source, content), header)
    if first.startswith(files.WORKBOOKS):
        notes: list[str] = []
        blocks = containers.workbook_blocks(source, files.whole(source, pieces), notes)
        grid = parse_grid(name, blocks, header, separator=b"\t")
        grid.notes.extend(notes)
        return grid
    return parse_grid(name, files.text_blocks(source, pieces), header)


def _typed_grid(name: str, table: pl.DataFrame | Iterator[bytes], header: bool) -> Grid:
    if not isinstance(table, pl.DataFrame):
        return parse_grid(name, table, header, separator=b"\t", titles=False)
    grid = _typed_grid(name, containers.frame_blocks(name, table), header)
    return replace(grid, frame=table if header and not grid.preamble else None)


def parse_grid(
    name: str, blocks: Iterator[bytes], header: bool, separator: bytes | None = None, titles: bool = True
) -> Grid:
    comments, text = _skip_comments(name, blocks, titles)
    is_geo = any(line.lstrip(b'"').startswith(b"!") for line in comments)
    head = head_rules.first_lines(_until_table_end(text) if is_geo else text, is_cut=len(text) > _HEAD_BYTES)
    if not head:
        raise InputError(f"{name} holds no table: it is empty, or has only comments.")
    separator = separator or head_rules.find_separator(head)
    limits.enforce(name, max(line.count(separator) + 1 for line in head), limits.COLUMNS, "columns")
    if header and head_rules.commented_header(comments, head, separator):
        head.insert(0, comments.pop().lstrip(b"# "))
        text = head[0] + b"\n" + text
    rows, lines_above = head_rules.split_rows(head, separator)
    start, lacks_corner = head_rules.find_start(rows, titles, all(line[:1] == b'"' for line in head))
    title = head[: lines_above[start]]
    notes = []
    if skipped := [line for line in title if not head_rules.is_comment(line.lstrip(b'"'))]:
        notes.append(f"Skipped {counted(len(skipped), 'title line')} above the table in {name}.")
    names = [""] * lacks_corner + rows[start] if header else [""] * max(map(len, rows))
    names = names[: max(map(head_rules.extent, [names, *rows]))]
    if not names:
        raise InputError(f"{name} holds no table: every cell is empty.")
    used = lines_above[start + header]
    body: Iterator[bytes] = chain([text.split(b"\n", used)[-1]], blocks)
    body = _geo_table(name, comments, body) if is_geo else body
    preamble = [line.decode() for line in comments + title if line.strip(b'\t,; "')]
    first_line = sum(line.count(b"\n") + 1 for line in comments) + used + 1
    return Grid(name, preamble, names, separator, _numbered(name, body, separator, first_line), notes)


def _skip_comments(name: str, blocks: Iterator[bytes], titles: bool) -> tuple[list[bytes], bytes]:
    """The comment lines at the top, and enough of the text below them to find the header in."""
    comments: list[bytes] = []
    text, size = b"", 0
    for block in blocks:
        position, size = 0, size + len(block)
        limits.enforce(name, size, limits.TABLE_BYTES, "bytes above its header")
        while titles and not text and (record := RECORD.match(block, position)):
            line = record[1]
            # The second line of a GCT file gives its size.
            if not (head_rules.is_comment(line) or (len(comments) == 1 and is_gct(comments[0].decode()))):
                break
            comments.append(line)
            limits.enforce(name, len(comments), limits.COMMENT_LINES, "lines above its header")
            position += len(line) + 1
        text += block[position:]
        if len(text) > _HEAD_BYTES and text.count(b"\n") > 3:
            break
    return comments, text


def is_gct(first_line: str) -> bool:
    return bool(re.fullmatch(r'"?#1\.[23]["\t,; ]*', first_line))


def _until_table_end(text: bytes) -> bytes:
    end = _GEO_TABLE_END.search(text) if b"!" in text else None
    return text[: end.start()] if end else text


def _geo_table(name: str, comments: list[bytes], blocks: Iterator[bytes]) -> Iterator[bytes]:
    for block in blocks:
        yield (table := _until_table_end(block))
        if len(table) < len(block):
            return
    if any(b"_table_begin" in line for line in comments):
        raise InputError(f"{name} is cut off: its table has no `table_end` line. Download it again.")


def _numbered(name: str, blocks: Iterator[bytes], separator: bytes, line: int) -> Iterator[Block]:
    """A row that may end in the next block waits for it."""
    text = b""
    for block in blocks:
        text += block
        whole = whole_rows(text, separator)
        text = text[len(whole) :]
        limits.enforce(name, len(text), limits.LINE_BYTES, "bytes in one row")
        if whole:
            yield Block(whole, line)
            line += int(np.count_nonzero(np.frombuffer(whole, np.uint8) == ord("\n")))
    if text:
        yield Block(text, line)


@dataclass(frozen=True)
class Rows:
    """A block's rows that are not blank: raw `cells`, row after row, and each row's line number."""

    cells: pl.Series
    lines: NDArray[np.int64]
    width: int
    padded: int

    def column(self, index: int) -> pl.Series:
        return typed(self.raw_column(index))

    def raw_column(self, index: int) -> pl.Series:
        return self.cells.gather_every(self.width, index)

    def row(self, index: int) -> list[str]:
        return typed(self.cells.slice(index * self.width, self.width)).fill_null("").to_list()

    def from_line(self, line: int) -> "Rows":
        skipped = int(np.searchsorted(self.lines, line))
        return Rows(self.cells.slice(skipped * self.width), self.lines[skipped:], self.width, self.padded)


def split_block(grid: Grid, block: Block, pad: bool = False) -> Rows:
    """Rows of the header's width. A longer one is an error, and so is a shorter one unless `pad` is set."""
    width = len(grid.header)
    cells, sizes, above = split_cells(block.text, grid.separator, width)
    lines, starts = block.first_line + above, sizes.cumsum() - sizes
    first = typed(cells.gather(starts))
    if (sizes == width).all() and not (first.has_nulls() or first.eq("```").any()):
        return Rows(cells, lines, width, 0)
    filled = cells.str.contains(r"\S").fill_null(False).to_numpy()
    extents = np.maximum.reduceat(filled * np.arange(1, len(cells) + 1), starts) - starts
    is_note = (first.eq("```") | (first.str.starts_with("#") & (width > 1))).fill_null(False).to_numpy()
    kept = (extents > 0) & ~(is_note & (sizes == 1))
    limits.enforce(grid.name, int(kept.sum()) * width * pad, limits.TABLE_CELLS, "cells")
    short = kept & (sizes < width)
    for at in np.flatnonzero((extents > width) | (short & (not pad)))[:1].tolist():
        raise InputError(
            f"{grid.name}, line {lines[at]:,} ({(first[at] or '')[:40]}): {counted(sizes[at], 'cell')} where "
            f"the header has {width:,}. Mend that line, or download the file again if it was cut off."
        )
    places = np.where(np.arange(width) < sizes[kept, None], starts[kept, None] + np.arange(width), len(cells))
    return Rows(cells.extend_constant(None, 1).gather(places.ravel()), lines[kept], width, int(short.sum()))

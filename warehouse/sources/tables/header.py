"""Find a table's separator and header in its first lines."""

import re
from collections import Counter
from itertools import islice, pairwise
from statistics import mode

from markerhouse.warehouse.sources.tables import column_names as known
from markerhouse.warehouse.sources.tables.cells import MISSING, typed
from markerhouse.warehouse.sources.tables.rows import count_cells, row_ends, split_cells, whole_rows

_HEAD_ROWS = 60
_SEPARATORS = b"\t,;"
_VALUE = re.compile(r"[+-]?[.,]?\d[\d.,]*([eE][+-]?\d+)?")
_ENOUGH_CELLS = 200
_MOST_DESCRIPTIONS = 5


def is_comment(line: bytes) -> bool:
    """Blank lines, `#` comments, Markdown's fences, and the `!` and `^` lines of GEO's formats."""
    if line.startswith(b"```"):
        return True
    return line.lstrip(b'\t,; "')[:1] in b"#!^" and not re.match(rb'[\t,; "]+#|#[\t,;][^\t,;]', line)


def first_lines(text: bytes, *, is_cut: bool) -> list[bytes]:
    """Those of the first rows, none of which is cut inside a quoted cell."""
    text = (is_cut and whole_rows(text, _SEPARATORS)) or text
    end = max(islice(row_ends(text, _SEPARATORS), _HEAD_ROWS), default=0)
    return text[:end].split(b"\n")[:-1]


def find_separator(head: list[bytes]) -> bytes:
    text = b"\n".join(head) + b"\n"

    def agreement(separator: bytes) -> float:
        counts = [size - 1 for size in count_cells(text, separator)]
        tally = Counter(count for count in reversed(counts) if count)
        if separator == b"\t" and tally.total() * 2 >= len(counts) > 0:
            return 2
        if not tally or tally.total() * 2 < len(counts):
            return 0
        usual, rows = tally.most_common(1)[0]
        # The header may be one cell short, as R writes it.
        is_short = counts[0] == usual - 1 and (usual > 1 or (separator == b" " and text.startswith(b'"')))
        share = (rows + is_short) / len(counts)
        return share if separator != b" " else 0.01 * (share == 1 and len(counts) > 1)

    # Ties go to the first: semicolons, not the decimal commas between them.
    return max((b"\t", b";", b",", b" "), key=agreement)


def split_rows(head: list[bytes], separator: bytes) -> tuple[list[list[str]], list[int]]:
    """Each row's cells; and the number of lines above each, and above the end."""
    width = mode(count_cells(b"\n".join(head), separator) or [0])
    cells, sizes, above = split_cells(b"\n".join(head) + b"\n", separator, width)
    listed = typed(cells).fill_null("").to_list()
    return [listed[a:b] for a, b in pairwise([0, *sizes.cumsum()])], [*above.tolist(), len(head)]


def filled(row: list[str]) -> int:
    return len(row) - row.count("")


def extent(row: list[str]) -> int:
    """The row's length without its empty cells at the end."""
    return next((i for i in range(len(row), 0, -1) if row[i - 1]), 0)


def has_values(row: list[str]) -> bool:
    return any(_VALUE.fullmatch(cell) or (cell and cell.lower() in MISSING) for cell in row[:_ENOUGH_CELLS])


def find_start(rows: list[list[str]], titles: bool, quoted: bool) -> tuple[int, bool]:
    """The first row that is no title, and whether it lacks its corner. A title fills far fewer cells."""
    used = [i for i, row in enumerate(rows) if extent(row)] or [0]
    fills = sorted(filled(rows[i]) for i in used)
    usual = max(fills[len(fills) // 2], min(2, fills[-1]))

    def is_title(place: int) -> bool:
        row, *below = (rows[i] for i in used[place : place + 3])
        if not below:
            return False
        if filled(row) * 2 <= usual:
            return not (filled(row) == usual - 1 and _heads_one_column(row, below, quoted))
        if filled(row) >= filled(below[0]) or not row[0]:
            return False
        return len(below) == 2 and not has_values(below[0]) and has_values(below[1])

    first = _described_rows([rows[i] for i in used[: _MOST_DESCRIPTIONS + 1]])
    place = next(place for place in range(first, len(used)) if not (titles and is_title(place)))
    row, below = rows[used[place]], [rows[i] for i in used[place + 1 :]]
    longer = [other for other in below if len(other) == len(row) + 1]
    lacks_corner = 2 * len(longer) > len(below) and any(extent(other) > extent(row) for other in longer)
    return used[place], lacks_corner


def _heads_one_column(row: list[str], below: list[list[str]], quoted: bool) -> bool:
    """Whether a lone cell names the column beside the row names, and so is no title."""
    if has_values(below[0]) or (quoted and re.fullmatch(r"\S+", row[0])):
        return True
    if _names_columns(below[0]) or any(map(has_values, below[1:])):
        return False
    # All is text. A blank corner marks a header, and so do ids such as S1 and S2 straight below.
    shapes = {re.sub(r"\d+", "0", other[0]) for other in below}
    return not row[0] or (len(shapes) == 1 and "0" in shapes.pop() and len(below) > 1)


def _names_columns(row: list[str]) -> bool:
    """Whether a row starts with a usual header for ids, and holds no values."""
    return known.find(row[:1], known.SAMPLE + known.ROW_ID + known.SYMBOL[:1]) == 0 and not has_values(row)


def _described_rows(rows: list[list[str]]) -> int:
    """How many of cBioPortal's `#` rows stand above the header, where quotes or a frame made them cells."""
    place = next((at for at, row in enumerate(rows) if not row[0].startswith("#")), 0)
    return place if _names_columns(rows[place]) else 0


def commented_header(comments: list[bytes], head: list[bytes], separator: bytes) -> bool:
    """Whether the last comment is the header, as in Xena's `#id gene chrom`. Not so cBioPortal's four."""
    gaps = head[0].count(separator)
    like_rows = [line for line in comments if line.startswith(b"#") and line.count(separator) == gaps]
    if not gaps or len(like_rows) != 1 or like_rows[0] is not comments[-1]:
        return False
    last, first = (split_rows([line], separator)[0][0] for line in (comments[-1], head[0]))
    if _names_columns(first):
        return False
    return filled(last) == len(last) and (has_values(first) or not last[0].startswith("# "))

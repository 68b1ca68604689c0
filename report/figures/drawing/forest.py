"""The forest plot that genes, modes and modules share."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from markerhouse.report import phrases
from markerhouse.report.figures.drawing.lettering import width_of, wrapped
from markerhouse.report.figures.drawing.sheet import MARGIN, Sheet
from markerhouse.report.figures.drawing.style import INK, MUTED, TWO_COLUMNS, PaperFigure
from markerhouse.report.phrases import Row

_LINE, _PADDING, _GAP, _INDENT = 9.0, 3.0, 12.0, 6.0
_WIDEST_LABEL, _WIDEST_HEADING = 165.0, 215.0
# Intervals that reach further end in an arrow, so that one wide interval cannot squeeze the rest.
_FURTHEST = 30.0
_HEADER = ("Tumors", "Events", "HR (95% CI)", "p")


POOL_NOTE = "Diamonds are random-effects (REML) pools; p is the larger of theirs and Stouffer's."


@dataclass(frozen=True)
class Label:
    """How a row is shown. Rows of one `section` stand together under its name."""

    section: str
    text: str
    is_pool: bool = False
    colour: str = INK


@dataclass(frozen=True)
class _Entry:
    """The `lines` of a row's label, or without a row, of a heading."""

    lines: list[str]
    label: Label
    row: Row | None = None

    @property
    def height(self) -> float:
        return _LINE * len(self.lines) + _PADDING


def draw_forest(
    title: str, subtitle: str, rows: pl.DataFrame, labels: Sequence[Label], *notes: str
) -> PaperFigure:
    """A row that is not `counted` is drawn hollow. With `p_interaction`, that gets a column."""
    sheet = Sheet(TWO_COLUMNS, title, subtitle)
    entries, header = _entries(rows, labels), _HEADER + ("Interaction p",) * ("p_interaction" in rows)
    cells = [_cells(entry.row) for entry in entries if entry.row]
    widths = [max(map(width_of, column)) + _GAP for column in zip(header, *cells, strict=True)]
    left = (
        MARGIN
        + _INDENT
        + _GAP
        + max(width_of(line, bold=not entry.row) for entry in entries for line in entry.lines)
    )
    right = sheet.width - MARGIN - sum(widths)
    rights = [right + end for end in accumulate(widths)]
    for x, title in zip(rights, header, strict=True):
        sheet.text(x, sheet.y, title, ha="right", color=MUTED)
    sheet.y += 6
    sheet.rule()
    sheet.y += 2

    height = sum(entry.height for entry in entries) + 2
    axes = sheet.place(left, sheet.y, right - left, height)
    place = _scale(axes, rows)
    axes.set(ylim=(sheet.y + height, sheet.y), yticks=[])
    for number, entry in enumerate(entries):
        middle = sheet.y + entry.height / 2
        for at, line in enumerate(entry.lines):
            y = middle + _LINE * (at - (len(entry.lines) - 1) / 2)
            sheet.text(
                MARGIN + (_INDENT if entry.row else 0), y, line, weight="normal" if entry.row else "bold"
            )
        if entry.row:
            for column, (x, cell) in enumerate(zip(rights, _cells(entry.row), strict=True)):
                sheet.text(x, middle, cell, ha="right", gid=f"forest {number} {column}")
            if entry.row["hazard_ratio"] is not None:
                _mark(axes, middle, entry.row, entry.label, place)
        sheet.y += entry.height
    sheet.y += 2
    sheet.x_title(axes, "Hazard ratio")
    return sheet.finish(*notes)


def ratio_ticks(ratios: ArrayLike) -> tuple[float, float, list[float]]:
    """The ends of a logarithmic axis that holds these ratios and 1, and its ticks."""
    ends = np.r_[0.8, 1.5, ratios]
    least, most = max(1 / _FURTHEST, ends.min() / 1.05), min(_FURTHEST, ends.max() * 1.05)
    ticks = [0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20] if most / least > 5 else [0.3, 0.5, 0.8, 1, 1.5, 2, 3]
    if most / least > 100:
        ticks = [0.05, 0.2, 1, 5, 20]
    return least, most, [tick for tick in ticks if least <= tick <= most]


def _entries(rows: pl.DataFrame, labels: Sequence[Label]) -> list[_Entry]:
    entries: list[_Entry] = []
    for row, label in zip(rows.to_dicts(), labels, strict=True):
        if not entries or label.section != entries[-1].label.section:
            entries.append(_Entry(wrapped(label.section, _WIDEST_HEADING, bold=True), label))
        entries.append(_Entry(wrapped(label.text, _WIDEST_LABEL), label, row))
    return entries


def _cells(row: Row) -> list[str]:
    counts = ["" if row[name] is None else f"{row[name]:,}" for name in ("n", "events")]
    estimate = phrases.in_words(row["status"]) if row["hazard_ratio"] is None else phrases.hazard_ratio(row)
    cells = [*counts, estimate, phrases.p_value(row["p_value"])]
    if "p_interaction" in row:
        cells.append("" if row["p_interaction"] is None else phrases.p_value(row["p_interaction"]))
    return cells


def _scale(axes: Axes, rows: pl.DataFrame) -> Callable[[float], float]:
    """Lay out a logarithmic axis, and return the place of a ratio on it."""
    least, most, shown = ratio_ticks(
        np.r_[rows["ci_low"].drop_nulls(), rows["ci_high"].drop_nulls(), rows["hazard_ratio"].drop_nulls()]
    )
    axes.set_xticks(np.log(shown), [f"{tick:g}" for tick in shown])
    axes.set_xlim(math.log(least), math.log(most))
    axes.spines["left"].set_visible(False)
    axes.axvline(0, color=MUTED, linewidth=0.5)
    return lambda ratio: math.log(min(max(ratio, least), most))


def _mark(axes: Axes, y: float, row: Row, label: Label, place: Callable[[float], float]) -> None:
    colour, estimate = label.colour, place(row["hazard_ratio"])
    low = high = estimate
    if row["ci_low"] is not None:
        low, high = place(row["ci_low"]), place(row["ci_high"] or math.inf)
    if label.is_pool:
        axes.fill([low, estimate, high, estimate], [y, y - 3.5, y, y + 3.5], color=colour, linewidth=0)
    else:
        axes.plot([low, high], [y, y], color=colour, linewidth=0.8)
        if place(0) < estimate < place(math.inf):
            axes.plot(estimate, y, "s", ms=4, color=colour, mfc=colour if row["counted"] else "white")
    for end, edge, arrow in ((low, 0, "<"), (high, math.inf, ">")):
        if end == place(edge):
            axes.plot(end, y, arrow, ms=3, color=colour, clip_on=False)

"""Finds looser thresholds that would give a module, where a cohort's own give none."""

import math
from functools import cache
from itertools import product
from typing import Any

import polars as pl

from markerhouse.models.batches import levelled_values
from markerhouse.stats.graphs.bicliques import maximum_biclique
from markerhouse.stats.graphs.cliques import largest_cliques
from markerhouse.stats.graphs.correlations import coexpression_graph, gene_correlations
from markerhouse.warehouse.cohort import Cohort

# Each from strict to loose. Beyond a q of 0.1, a module would be made of chance findings.
LOOSER: dict[str, tuple[float, ...]] = {
    "quartiles.max_q": (0.01, 0.05, 0.1),
    "quartiles.min_fold": (1.5, 1),
    "modules.min_genes": (10, 7, 5, 3),
    "modules.min_r": (0.3, 0.2),
}
# Searches among more would take longer than the rest of a build.
_MOST_GENES_A_SIDE = 2_000


def looser_thresholds(cohort: Cohort, screened: pl.DataFrame) -> dict[str, float] | None:
    """The settings to change, by the fewest steps of LOOSER. `screened` has each gene's quartile test.

    Its rows are in the order in which the searches take them, so these settings do give a module.
    """
    ladders: list[list[Any]] = []
    for key, steps in LOOSER.items():
        own = cohort.setting(key)
        ladders.append(
            [own, *(step for step in steps if (step > own if key.endswith("max_q") else step < own))]
        )
    is_high = pl.coalesce(pl.col("hazard_ratio") > 1, pl.col("status") == "bottom_no_events")
    screened = screened.filter(pl.col("q_value") < ladders[0][-1]).with_columns(is_high=is_high)

    @cache
    def passing(max_q: float, min_fold: float) -> list[tuple[str, ...]]:
        changes = (pl.col("log2_fold_change") > math.log2(min_fold)).fill_null(cohort.scale == "z")
        rows = screened.filter(pl.col("q_value") < max_q, changes)
        return [tuple(rows.filter(is_high=side)["gene"]) for side in (True, False)]

    @cache
    def cliques(genes: tuple[str, ...], min_genes: int, min_r: float) -> list[list[str]]:
        graph = coexpression_graph(levelled_values(cohort, genes), min_r)
        found = largest_cliques(graph, min_genes, cohort.setting("modules.cliques"))
        return [[genes[vertex] for vertex in clique.vertices] for clique in found if len(clique.vertices)]

    def gives_module(max_q: float, min_fold: float, min_genes: int, min_r: float) -> bool:
        high, low = sides = passing(max_q, min_fold)
        if not all(min_genes <= len(side) <= _MOST_GENES_A_SIDE for side in sides):
            return False
        if not all(cliques(side, min_genes, min_r) for side in sorted(sides, key=len)):
            return False
        pairs = product(cliques(high, min_genes, min_r), cliques(low, min_genes, min_r))
        links = (
            gene_correlations(*(levelled_values(cohort, side) for side in pair)) < -min_r for pair in pairs
        )
        return any(len(maximum_biclique(each).vertices) for each in links)

    if screened.is_empty():
        return None
    # Of equally many steps, those that leave the correlation alone come first.
    for steps in sorted(product(*map(range, map(len, ladders))), key=lambda each: (sum(each), each[::-1]))[
        1:
    ]:
        chosen = [ladder[step] for ladder, step in zip(ladders, steps, strict=True)]
        if gives_module(*chosen):
            return {key: value for key, value, step in zip(LOOSER, chosen, steps, strict=True) if step}
    return None

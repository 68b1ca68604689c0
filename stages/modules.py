"""Modules: the genes that passed the quartile screen, reduced to cliques and then to bicliques."""

import shlex
from dataclasses import dataclass
from itertools import product

import numpy as np
import polars as pl

from markerhouse.models.batches import levelled_values
from markerhouse.stages.engine.job import Job
from markerhouse.stages.engine.stage import Results, Stage, each_cohort, stacked
from markerhouse.stages.parts.block_rows import endpoints
from markerhouse.stages.parts.module_thresholds import LOOSER, looser_thresholds
from markerhouse.stats.graphs.bicliques import maximum_biclique
from markerhouse.stats.graphs.bitsets import degrees
from markerhouse.stats.graphs.cliques import largest_cliques
from markerhouse.stats.graphs.correlations import coexpression_graph, gene_correlations
from markerhouse.warehouse.wording import counted

# Pairs grow with the square of the genes, and no one can read a larger network.
MAX_GENES_WITH_EDGES = 1000
_UNPROVEN = "{} is unproven: a search reached its step bound, and the best found is kept."


@dataclass(frozen=True)
class _Clique:
    direction: str
    number: int
    genes: list[str]
    proven: bool


@dataclass(frozen=True)
class _Module:
    cliques: tuple[_Clique, _Clique]
    high: list[str]
    low: list[str]
    proven: bool

    @property
    def edges(self) -> int:
        return len(self.high) * len(self.low)


def run(job: Job) -> Results:
    endpoint = endpoints(job.cohort)[0]
    # Strongest first, since the searches settle ties by this order.
    screened = (
        job.result("quartile_survival", cohort=job.cohort.name)
        .filter(endpoint=endpoint)
        .sort(-pl.col("chi_square").round(6), "gene")
    )
    passed = screened.drop_nulls("direction")
    job.funnel("passed the quartile screen", passed.height)
    high, connected_high = _cliques(job, "high", passed.filter(direction="high")["gene"])
    low, connected_low = _cliques(job, "low", passed.filter(direction="low")["gene"])
    job.funnel("correlated with enough others", connected_high + connected_low)
    job.funnel("in a clique", sum(len(clique.genes) for clique in high + low))
    found = (module for pair in product(high, low) if (module := _module(job, *pair)).edges)
    modules = dict(enumerate(sorted(found, key=lambda module: -module.edges), start=1))
    job.funnel("in a module", len({gene for module in modules.values() for gene in module.high + module.low}))
    job.note(_summary(job, endpoint, passed.height, high, low, list(modules.values())))
    if not modules:
        job.note(_advice(job, screened))

    tables = [_clique_rows(clique) for clique in high + low]
    tables += [_module_rows(job, str(number), module) for number, module in modules.items()]
    return stacked(tables)


def _cliques(job: Job, direction: str, genes: pl.Series) -> tuple[list[_Clique], int]:
    """One direction's cliques, and how many genes had enough neighbours to be in one."""
    cohort = job.cohort
    if len(genes) < (min_genes := cohort.setting("modules.min_genes")):
        return [], 0
    graph = coexpression_graph(levelled_values(cohort, genes), cohort.setting("modules.min_r"))
    cliques = []
    for number, found in enumerate(largest_cliques(graph, min_genes, cohort.setting("modules.cliques")), 1):
        if not found.proven:
            job.note(_UNPROVEN.format(f"{direction.capitalize()} clique {number}"))
        if len(found.vertices):
            cliques.append(_Clique(direction, number, genes[found.vertices].to_list(), found.proven))
    return cliques, int((degrees(graph) >= min_genes - 1).sum())


def _module(job: Job, high: _Clique, low: _Clique) -> _Module:
    cohort = job.cohort
    r = gene_correlations(levelled_values(cohort, high.genes), levelled_values(cohort, low.genes))
    found = maximum_biclique(r < -cohort.setting("modules.min_r"))
    if not found.proven:
        job.note(_UNPROVEN.format(f"The module of high clique {high.number} and low clique {low.number}"))
    rows = len(high.genes)
    return _Module(
        (high, low),
        [high.genes[vertex] for vertex in found.vertices if vertex < rows],
        [low.genes[vertex - rows] for vertex in found.vertices if vertex >= rows],
        found.proven and high.proven and low.proven,
    )


def _summary(
    job: Job, endpoint: str, passed: int, high: list[_Clique], low: list[_Clique], modules: list[_Module]
) -> str:
    if modules:
        sizes = ", ".join(f"{len(module.high)} + {len(module.low)}" for module in modules)
        return f"{counted(len(modules), 'module')} on {endpoint}, of {sizes} high + low genes."
    if not passed:
        return f"No module on {endpoint}: no gene passed the quartile screen."
    if high and low:
        return f"No module on {endpoint}: the high and low cliques are not anticorrelated enough."
    lacking = " or ".join(side for side, cliques in (("high", high), ("low", low)) if not cliques)
    return (
        f"No module on {endpoint}: the {counted(passed, 'gene')} that passed the quartile screen "
        f"gave no {lacking} clique of {job.cohort.setting('modules.min_genes')} (modules.min_genes)."
    )


def _advice(job: Job, screened: pl.DataFrame) -> str:
    if not (settings := looser_thresholds(job.cohort, screened)):
        return f"Looser thresholds give none either, up to a q of {LOOSER['quartiles.max_q'][-1]:g}."
    words = ["markerhouse", "set", job.cohort.name, *(f"{key}={value:g}" for key, value in settings.items())]
    return f"These thresholds would give one: `{shlex.join(words)}`."


def _clique_rows(clique: _Clique) -> Results:
    rows = {"direction": clique.direction, "clique": clique.number, "gene": sorted(clique.genes)}
    return {"cliques": pl.DataFrame({**rows, "proven": clique.proven})}


def _module_rows(job: Job, name: str, module: _Module) -> Results:
    summary = {
        "high_clique": module.cliques[0].number,
        "low_clique": module.cliques[1].number,
        "n_high": len(module.high),
        "n_low": len(module.low),
        "edges": module.edges,
        "proven": module.proven,
    }
    directions = ["high"] * len(module.high) + ["low"] * len(module.low)
    members = pl.DataFrame({"direction": directions, "gene": module.high + module.low})
    tables = {"modules": pl.DataFrame(summary), "module_genes": members.sort("direction", "gene")}
    if members.height <= MAX_GENES_WITH_EDGES:
        genes = members["gene"].sort()
        values = levelled_values(job.cohort, genes)
        first, second = np.triu_indices(len(genes), 1)
        r = gene_correlations(values, values)[first, second]
        tables["module_edges"] = pl.DataFrame({"gene": genes[first], "other_gene": genes[second], "r": r})
    else:
        job.note(f"Module {name} has over {MAX_GENES_WITH_EDGES:,} genes, so module_edges leaves it out.")
    return {table: rows.with_columns(module=pl.lit(name)) for table, rows in tables.items()}


STAGE = Stage(
    "modules",
    "Co-expressed modules of the genes that passed the quartile screen",
    version=2,
    units=each_cohort,
    writes=("cliques", "modules", "module_genes", "module_edges"),
    run=run,
)

"""Every gene under one question, and where one term stands among them."""

from concurrent.futures import ThreadPoolExecutor
from copy import copy
from functools import partial

import polars as pl
from threadpoolctl import threadpool_limits

from markerhouse.models.asking.answer import Answer, Table
from markerhouse.models.asking.cohort_fit import Row
from markerhouse.models.asking.pools import MODEL, Pools
from markerhouse.models.asking.question import Question
from markerhouse.models.asking.selection import Selector, from_each, require_events
from markerhouse.models.gene_tests import gene_rows
from markerhouse.models.open_cohorts import OpenCohorts
from markerhouse.models.q_values import q_value
from markerhouse.models.survival import SurvivalModel
from markerhouse.stats.arrays import read_only
from markerhouse.stats.warm_up import warm_up
from markerhouse.warehouse.cohort import Cohort
from markerhouse.warehouse.errors import UsageError
from markerhouse.warehouse.lookahead import usable_cores
from markerhouse.warehouse.missing import finite
from markerhouse.warehouse.wording import examples

_GENE_SURVIVAL = (
    *("cohort", "gene", *MODEL, "status", "n", "events", "hazard_ratio", "ci_low", "ci_high"),
    *("p_value", "q_value", "ph_p_value", "z", "standard_error", "inflation"),
)


def scan(cohorts: OpenCohorts, question: Question) -> Table:
    """As `gene_survival` if one cohort answers, and else as `gene_meta`, with the strongest genes first."""
    found = _scan_each(cohorts, question)
    rows, names, notes = found.rows, set(found.rows["cohort"]), list(found.notes)
    order = pl.Enum(rows["endpoint"].unique(maintain_order=True))
    if len(names) > 1:
        pools = Pools(cohorts, question, rows.select("cohort", "endpoint").unique())
        if subsets := sorted(names - set(pools.loaded)):
            raise UsageError(
                f"A subset is never pooled: {examples(subsets)}. Scan it alone, or use --where or --subgroup."
            )
        if small := sorted(names - set(pools.eligible(rows)["cohort"])):
            notes.append(f"Left out {examples(small)}: there are too few events to pool.")
        if (rows := pools.genes(rows)).is_empty():
            raise UsageError(
                f"No cohort has the {pools.fewest_events} events among the chosen tumors that a pool asks of "
                "each. Choose more tumors."
            )
    keys = [pl.col("endpoint").cast(order), "adjusted", "q_value", "p_value", "gene"]
    return Table(rows.sort(keys, nulls_last=True), notes)


def rank_scan(cohorts: OpenCohorts, question: Question) -> pl.DataFrame:
    """What `with_rank` needs, which is the same for every term: each cohort's tests, and the pools'."""
    rows = _scan_each(cohorts, question).rows
    pools = Pools(cohorts, question, rows.select("cohort", "endpoint").unique())
    if len(pools.loaded) > 1:
        rows = pl.concat([rows, pools.genes(rows).filter(pl.col("n_cohorts") > 1)], how="diagonal_relaxed")
    return rows.select("cohort", *MODEL, "gene", "p_value")


def with_rank(answer: Answer, genes: pl.DataFrame) -> Answer:
    """The term's rows gain `q_value`, as one of the genes, and `beats`: the share with a larger p."""
    families = genes.partition_by("cohort", *MODEL, as_dict=True)

    def place(row: Row) -> tuple[float | None, float | None]:
        family = families.get((row["cohort"], row["endpoint"], row["adjusted"]))
        if family is None or row["term"] != answer.name.given or row["p_value"] is None:
            return None, None
        others = family.filter(pl.col("gene").ne_missing(answer.name.gene)).select("p_value")
        q = pl.concat([others, pl.DataFrame({"p_value": row["p_value"]})]).select(q_value())
        return q.item(-1, 0), others.select((pl.col("p_value") > row["p_value"]).mean()).item()

    schema = {"q_value": pl.Float64, "beats": pl.Float64}
    ranked = copy(answer)
    ranked.terms = answer.terms.hstack(
        pl.DataFrame(map(place, answer.terms.to_dicts()), schema, orient="row")
    )
    return ranked


def _scan_each(cohorts: OpenCohorts, question: Question) -> Table:
    warm_up()
    selector = Selector(cohorts, question)
    selections, notes = from_each(selector.asked, selector.select, each_must=bool(question.cohorts))
    require_events([(each.endpoint, int(each.models[0].followup.event.sum())) for each in selections])
    models: dict[Cohort, list[SurvivalModel]] = {}
    for selection in selections:
        models.setdefault(selection.cohort, []).extend(selection.models)
    cores = usable_cores()
    frames = []
    with cohorts.store.scanning(cores), ThreadPoolExecutor(cores) as threads, threadpool_limits(1, "blas"):
        for cohort, own in models.items():
            for model in own:
                model.cox.calibrate(threads.map)
            blocks = cohort.blocks()
            tested = threads.map(partial(blocks.apply, partial(_test_block, own)), blocks.genes)
            frames.append(pl.concat(tested).with_columns(q_value().over(MODEL), cohort=pl.lit(cohort.name)))
    return Table(finite(pl.concat(frames).select(_GENE_SURVIVAL)), notes)


def _test_block(models: list[SurvivalModel], block: pl.DataFrame) -> pl.DataFrame:
    return gene_rows(models, block["gene"], read_only(block["values"].to_numpy()))

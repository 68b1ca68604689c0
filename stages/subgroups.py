"""Each gene in each subgroup of each cohort, and pooled over the loaded cohorts."""

from contextlib import suppress
from functools import partial
from itertools import chain

import polars as pl

from markerhouse.models.q_values import q_value
from markerhouse.models.subgroups import SUBGROUP_EVIDENCE, Contrast, SubgroupScan, pool_subgroup
from markerhouse.stages.engine.job import Job
from markerhouse.stages.engine.stage import Results, Skip, Stage
from markerhouse.stages.parts.block_rows import values_of
from markerhouse.stages.parts.pools import describe_pool, loaded_overlaps
from markerhouse.stages.parts.survival_models import followups
from markerhouse.stats.cox.followup import Followup
from markerhouse.warehouse.errors import QueryError
from markerhouse.warehouse.runs import Unit
from markerhouse.warehouse.thresholds import DISCOVERY_Q, SUBGROUP_MIN_EVENTS
from markerhouse.warehouse.wording import counted

# One reason for every skip makes one line in the log. The particular cause follows it in `runs`.
_SKIPPED = (
    f"a subgroup needs {SUBGROUP_MIN_EVENTS} events in a cohort that can define it, and two such cohorts "
    "to be pooled. The notes in `runs` give each cause."
)


def _units(job: Job) -> list[Unit]:
    cohorts = job.cohorts()
    subgroups = list(cohorts[0].subgroups) if cohorts else []
    pools: list[Unit] = [{"subgroup": name} for name in subgroups]
    return [unit for cohort in cohorts for unit in _units_of(cohort.name, subgroups)] + pools


def _units_of(cohort: str, subgroups: list[str]) -> list[Unit]:
    return [{"cohort": cohort, "subgroup": name} for name in subgroups]


def run(job: Job) -> Results:
    subgroup = str(job.unit["subgroup"])
    return _test(job, subgroup) if "cohort" in job.unit else _pool(job, subgroup)


def _test(job: Job, subgroup: str) -> Results:
    cohort = job.cohort
    contrasts = _contrasts(job, subgroup)
    # The scan that the subgroups share records nothing, so this run records that it rests on the values.
    cohort.genes()
    units = _units_of(cohort.name, list(cohort.subgroups))
    families = job.together(f"subgroups, {cohort.name}", "subgroup_survival", units, _scan)
    for contrast, rows in zip(contrasts, families, strict=True):
        job.note(
            f"{contrast.endpoint}: {counted(contrast.events(1), 'event')}, "
            f"{counted(_discoveries(rows), 'gene')} at q < {DISCOVERY_Q}."
        )
    return {"subgroup_survival": pl.concat(families, how="diagonal")}


def _discoveries(rows: pl.DataFrame) -> int:
    return int((rows["q_value"] < DISCOVERY_Q).sum())


def _contrasts(job: Job, subgroup: str) -> list[Contrast]:
    """The endpoints on which the subgroup has enough events."""
    try:
        members = job.cohort.subgroup(subgroup)
        by_endpoint = job.remember(_followups, job.cohort.name)
    except (QueryError, Skip) as cause:
        raise Skip(_SKIPPED, str(cause)) from None
    if not members.count():
        raise Skip(_SKIPPED, f"No tumor has what {job.cohort.subgroups[subgroup]} needs.")
    sides = members.cast(pl.Float64).to_numpy()
    contrasts = [Contrast(endpoint, followup, sides) for endpoint, followup in by_endpoint.items()]
    if (most := max(contrast.events(1) for contrast in contrasts)) < SUBGROUP_MIN_EVENTS:
        raise Skip(_SKIPPED, f"It has {counted(int(members.sum()), 'tumor')} and {counted(most, 'event')}.")
    return [contrast for contrast in contrasts if contrast.events(1) >= SUBGROUP_MIN_EVENTS]


def _followups(job: Job, cohort: str) -> dict[str, Followup]:
    return followups(job.open(cohort))


def _scan(job: Job, units: list[Unit]) -> list[list[pl.DataFrame]]:
    """Each unit's rows for each of its contrasts, from one pass over the genes."""
    wanted: list[list[Contrast]] = [[] for _ in units]
    for contrasts, unit in zip(wanted, units, strict=True):
        with suppress(Skip):
            contrasts += _contrasts(job, str(unit["subgroup"]))
    scan, blocks = SubgroupScan([*chain(*wanted)]), job.cohort.blocks()
    scan.calibrate(job.threads)
    by_block = job.map_blocks(partial(_test_block, scan), blocks)
    families = job.threads.map(_with_q_values, zip(*by_block, strict=True))
    shares = [[next(families) for _ in contrasts] for contrasts in wanted]
    counts: dict[str, list[str]] = {}
    for unit, share in zip(units, shares, strict=True):
        for rows in share:
            counts.setdefault(rows["endpoint"][0], []).append(f"{unit['subgroup']} {_discoveries(rows):,}")
    for endpoint, each in counts.items():
        job.note(f"Genes at q < {DISCOVERY_Q} for {endpoint}: {', '.join(each)}.")
    return shares


def _test_block(scan: SubgroupScan, block: pl.DataFrame) -> list[pl.DataFrame]:
    return scan.rows(block["gene"], values_of(block))


def _with_q_values(blocks: tuple[pl.DataFrame, ...]) -> pl.DataFrame:
    rows = pl.concat(blocks, rechunk=True).fill_nan(None)
    return rows.with_columns(q_value(), q_interaction=q_value("p_interaction"))


def _pool(job: Job, subgroup: str) -> Results:
    cohorts = [cohort.name for cohort in job.loaded_cohorts()]
    job.inputs.add((None, f"subgroup:{subgroup}"))
    if len(cohorts) < 2:
        raise Skip(_SKIPPED, "There is no second cohort.")
    tests = job.results("subgroup_survival", cohorts, SUBGROUP_EVIDENCE, subgroup=subgroup)
    if (count := tests["cohort"].n_unique()) < 2:
        raise Skip(_SKIPPED, f"It has results in {counted(count, 'loaded cohort')}.")
    rows = pool_subgroup(tests, loaded_overlaps(job))
    describe_pool(job, rows, tests)
    return {"subgroup_meta": rows}


STAGE = Stage(
    "subgroups",
    "A Cox model of each gene in each subgroup, with its interaction, and pooled",
    version=1,
    units=_units,
    writes=("subgroup_survival", "subgroup_meta"),
    run=run,
)

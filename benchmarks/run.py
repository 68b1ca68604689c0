"""Times markerhouse beside tuned R, and prints a Markdown table. Needs R and GNU time.

usage: run.py [NAME...], from the names in workloads.py and `commands`, `floor`, `many_cohorts`, `first_build`
"""

import shutil
import sys
import tempfile
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path

import duckdb
import polars as pl
from against_r import Peer
from floor import time_floor
from measure import CORES, MARKERHOUSE, Timing, call, command, in_r, in_turns, row
from subgroups import subgroups_in_r
from workloads import REFERENCE, WORKLOADS, simulated

import markerhouse
from markerhouse.api.demo.simulate import Design, Simulation
from markerhouse.stats.cox import calibration
from markerhouse.stats.scores import median_scores

WORK = Path(__file__).with_name("work")
MAIN_STAGES = ["modes", "survival", "grade", "quartiles"]
SCANS = [*MAIN_STAGES, "cox", "cutpoints"]


def folder_for(name):
    (WORK / name).mkdir(parents=True, exist_ok=True)
    return WORK / name


def load_the_rest(warehouse, cohort, workload):
    warehouse.load_clinical(cohort, workload.clinical)
    warehouse.load_outcomes(cohort, workload.outcomes, endpoint="os", **workload.follow_up)
    warehouse.set(cohort, covariates=workload.covariates)


def time_workload(name):
    folder = folder_for(name)
    if (workload := WORKLOADS[name](folder)) is None:
        return
    warehouse = markerhouse.connect(folder / "bench.duckdb")
    time_load(name, warehouse, workload)
    load_the_rest(warehouse, "a", workload)
    warehouse.build(*SCANS)
    peer_seconds = time_scans(name, warehouse, "a")
    for stages in (MAIN_STAGES[:3], MAIN_STAGES):
        words = [MARKERHOUSE, "build", *stages, "--db", warehouse.path]
        ours = command(*words, before=lambda: forget_results(warehouse))
        row(name, f"build {' '.join(stages)}", "CLI", ours, sum(peer_seconds[stage] for stage in stages))
    if name == "reference":
        time_other_stages(warehouse, workload, folder)
    everything = command(MARKERHOUSE, "build", "--force", "--db", warehouse.path, repeats=1)
    row(name, "build, every stage", "CLI", everything)


def forget_results(warehouse):
    """Setting these and taking them back removes every scan's results."""
    warehouse.set("a", {"modes.method": "tails", "horizon_years": 1})
    warehouse.set("a", {"modes.method": None, "horizon_years": None})


def time_load(name, warehouse, workload):
    def start_afresh():
        warehouse.path.unlink(missing_ok=True)

    options = {"scale": workload.scale, "normalize": "quantile"}
    words = [MARKERHOUSE, "load", "expression", "a", workload.expression, "--db", warehouse.path]
    flags = [f"--{option}={value}" for option, value in options.items()]
    load = partial(command, *words, *flags, before=start_afresh, repeats=1)
    load_in_r = partial(in_r, warehouse.path.parent, "load", workload.expression, workload.scale)
    # The tenfold workloads are there to be compared with the reference, and R takes minutes to load them.
    if name.endswith("_x10"):
        row(name, "load", "CLI", load())
        return
    ours, peer, plain_peer = in_turns(load, load_in_r, partial(load_in_r, quantile_threads=1))
    row(name, "load", "CLI", ours, peer)
    row(name, "load", "CLI", ours, plain_peer, "R normalizes on one core, as it does without R_THREADS")
    if name in {"reference", "small_real"}:
        ours = call(lambda: warehouse.load_expression("a", workload.expression, **options), start_afresh)
        row(name, "load", "Python", ours, peer)


def time_scans(name, warehouse, cohort, like_cohorts=1):
    """Returns R's seconds by stage."""
    peer, seconds = Peer(warehouse, cohort, warehouse.path.parent), {}
    for stage in SCANS:
        if warehouse.query("FROM runs WHERE stage = $stage AND status = 'built'", stage=stage).is_empty():
            seconds[stage] = 0
            continue
        one_cohort, remark = peer.scan(stage)
        seconds[stage] = one_cohort * like_cohorts
        row(name, stage, "Python", time_stage(warehouse, stage), seconds[stage], remark)
    ours = time_stage(warehouse, "subgroups")
    if warehouse.query("FROM subgroup_survival LIMIT 1").height:
        one_cohort, _ = subgroups_in_r(warehouse, cohort, peer.folder, peer.slow_sample // peer.tumors)
        row(name, "subgroups", "Python", ours, one_cohort * like_cohorts)
    return seconds


def forget_draws():
    """A process keeps its seeded random numbers, which a command has to draw."""
    for draws in (median_scores.shuffles_of, calibration._noise):
        draws.cache_clear()


def time_stage(warehouse, stage):
    """Start-up aside: less the time of a build that has nothing to do."""
    warehouse.build(stage)
    idle = call(lambda: warehouse.build(stage))
    return Timing(call(lambda: warehouse.build(stage, force=True), forget_draws).seconds - idle.seconds)


def time_other_stages(warehouse, workload, folder):
    copy_number = workload.copy_number
    row("reference", "load cnv", "Python", call(lambda: warehouse.load_cnv("a", copy_number), repeats=1))
    row("reference", "modules", "Python", time_stage(warehouse, "modules"), remark="no exact search in R")
    warehouse.query("FROM module_genes").write_csv(folder / "modules.csv")
    for stage in ("validation", "random_sets", "tnbc", "cnv"):
        row("reference", stage, "Python", time_stage(warehouse, stage), in_r(folder, stage, copy_number))

    lines = markerhouse.connect(folder / "lines.duckdb")
    simulation = Simulation(Design("line", 7, 16_000, 80))
    frames = {"expression": pl.concat(simulation.expression()), "garp": simulation.essentiality()}
    lines.load_expression("lines", frames["expression"], tissue="cell_line", scale="log2", replace=True)
    lines.load_garp("lines", frames["garp"], replace=True)
    lines.load_clinical("lines", simulation.clinical().select("sample", "subtype"), replace=True)
    for kind, frame in {**frames, "subtypes": simulation.clinical()}.items():
        frame.write_csv(folder / f"lines-{kind}.csv")
    row("80 cell lines", "garp", "Python", time_stage(lines, "garp"), in_r(folder, "garp"))


def built_reference():
    warehouse = markerhouse.connect(folder_for("reference") / "bench.duckdb")
    if not warehouse.path.exists():
        time_workload("reference")
    warehouse.build()
    return warehouse


def commands():
    """Queries and the other commands, on the reference workload."""
    warehouse = built_reference()
    with duckdb.connect(warehouse.path, read_only=True) as connection:
        for table in ("expression", "mode_labels", "mode_survival", "dual_role_genes"):
            for where in ("gene = 'SIM12345'", "gene = 'DUAL1' AND cohort = 'a'"):
                query = f"FROM {table} WHERE {where}"
                row("reference", query, "SQL", call(lambda q=query: connection.sql(q).fetchall(), repeats=9))
    query = "FROM expression WHERE gene = 'DUAL1'"
    row("reference", "query, one gene", "Python", call(lambda: warehouse.query(query), repeats=9))
    opened = f"duckdb.connect({str(warehouse.path)!r}, read_only=True)"
    alone = f"import duckdb; print({opened}.sql({query!r}).fetchall())"
    peer = command(sys.executable, "-c", alone, repeats=15).seconds
    ours = command(MARKERHOUSE, "query", query, "--db", warehouse.path, repeats=15)
    row("reference", "query, one gene", "CLI", ours, peer, "the peer is Python with duckdb alone")

    with tempfile.TemporaryDirectory() as name:
        out = Path(name)
        copy = shutil.copy(warehouse.path, out / "copy.duckdb")
        for words in (
            *(["--help"], ["status"], ["schema"], ["check"], ["build"], ["gene", "DUAL1"]),
            ["plot", "mixture", "DUAL1", "--output", out / "a.png"],
            ["report", "--output", out / "report.html"],
            ["export", out / "tables"],
            *(["subset", "b", "--from", "a", "--where", "er"], ["set", "a", "horizon_years=10"]),
            *(["drop", "b"], ["compact"]),
        ):
            ours = command(MARKERHOUSE, "--db", copy, *words, repeats=1)
            size = f"{(out / 'report.html').stat().st_size / 1e6:.1f} MB" if words[0] == "report" else ""
            row("reference", words[0], "CLI", ours, remark=size)


def floor():
    time_floor(built_reference())


def many_cohorts(count=30):
    folder = folder_for("many_cohorts")
    warehouse = markerhouse.connect(folder / "bench.duckdb")
    warehouse.path.unlink(missing_ok=True)
    for number in range(count):
        design = Design(f"c{number}", 100 + number, 12_000, 300, 30)
        workload = simulated(folder_for(f"many_cohorts/{number}"), design)
        warehouse.load_expression(design.name, workload.expression, scale="log2")
        load_the_rest(warehouse, design.name, workload)
    name = f"{count} cohorts"
    row(name, "build, every stage", "CLI", command(MARKERHOUSE, "build", "--db", warehouse.path, repeats=1))
    time_scans(name, warehouse, "c0", like_cohorts=count)
    estimates = "SELECT {0} AS test, cohort, ln(hazard_ratio) AS estimate, standard_error, z, events FROM {1}"
    warehouse.query(
        estimates.format("(gene, adjusted)::VARCHAR", "gene_survival")
        + " UNION ALL "
        + estimates.format("(gene, adjusted, mode)::VARCHAR", "mode_survival")
    ).write_csv(folder / "estimates.csv")
    for stage in ("meta", "overlaps"):
        row(name, stage, "Python", time_stage(warehouse, stage), in_r(folder, stage))
    with duckdb.connect(warehouse.path, read_only=True) as connection:
        for table, genes in product(
            ("expression", "mode_labels"), ("= 'DUAL1'", "IN ('DUAL1', 'UP001', 'ESR1')")
        ):
            query = f"FROM {table} WHERE gene {genes}"
            row(name, query, "SQL", call(lambda q=query: connection.sql(q).fetchall(), repeats=9))
    for words in (["fit", "UP001"], ["fit", "UP001", "--spline"], ["scan"]):
        row(name, " ".join(words), "CLI", command(MARKERHOUSE, *words, "--db", warehouse.path))


def first_build():
    folder = folder_for("first_build")
    workload = simulated(folder, replace(REFERENCE, genes=2_000))
    warehouse = markerhouse.connect(folder / "bench.duckdb")
    warehouse.load_expression("a", workload.expression, scale="log2")
    load_the_rest(warehouse, "a", workload)
    with tempfile.TemporaryDirectory() as cache:
        for state in ("compiling", "warm"):
            words = [MARKERHOUSE, "build", "--force", "--db", warehouse.path]
            row(
                "2,000 genes",
                f"build, {state}",
                "CLI",
                command(*words, repeats=1, env={"NUMBA_CACHE_DIR": cache}),
            )


if __name__ == "__main__":
    others = {function.__name__: function for function in (commands, floor, many_cohorts, first_build)}
    print(f"On {CORES} cores; times in seconds.\n")
    print("| workload | work | through | ours | peer | ratio | peak GiB | |\n" + "|---" * 8 + "|")
    for chosen in sys.argv[1:] or [*WORKLOADS, *others]:
        others[chosen]() if chosen in others else time_workload(chosen)

"""Times a whole build of a lab's warehouse: 12 cohorts, two endpoints, every subgroup and the published
signatures.

usage: lab.py [GENES]

R runs only the scans of every gene. It is timed on one endpoint of one cohort of each size, and scaled to
all.
"""

import sys
from collections import Counter
from pathlib import Path

import numpy as np
import polars as pl
from against_r import Peer
from measure import MARKERHOUSE, command, row
from subgroups import subgroups_in_r
from workloads import FIVE_COVARIATES, OS

import markerhouse
from markerhouse.api.demo.simulate import Design, Simulation
from markerhouse.warehouse.signatures.stored import published

TUMORS = [2000, 1000, 1000, 600, 600, 300, 300, 300, 150, 150, 150, 150]
FOLDER = Path(__file__).with_name("work") / "lab"


def load(warehouse, genes):
    """The two largest sizes have normals. Simulated genes take the published ones' names, but two."""
    symbols = sorted(set(published()["gene"]) - {"ESR1", "ERBB2"})
    for number, tumors in enumerate(TUMORS):
        name, normals = f"c{number:02}", 100 if tumors >= 1000 else 0
        simulation = Simulation(Design(name, 300 + number, genes, tumors, normals, subgroups=True))
        renamed = pl.col("gene").replace(simulation.others[: len(symbols)], symbols)
        warehouse.load_expression(
            name, pl.concat(simulation.expression()).with_columns(renamed), scale="log2"
        )
        warehouse.load_clinical(name, clinical := simulation.clinical())
        warehouse.load_outcomes(name, clinical, endpoint="os", **OS)
        earlier = np.random.default_rng(number).uniform(0.3, 1, clinical.height)
        relapses = clinical.with_columns(
            months=pl.when(died=1).then(pl.col("months") * earlier).otherwise("months")
        )
        warehouse.load_outcomes(name, relapses, endpoint="rfs", **OS)
        warehouse.set(name, covariates=FIVE_COVARIATES)
    warehouse.load_signatures("published")


def seconds_in_r(warehouse):
    seconds = Counter()
    for tumors, cohorts in Counter(TUMORS).items():
        name = f"c{TUMORS.index(tumors):02}"
        peer = Peer(warehouse, name, FOLDER, slow_sample=1_000_000)
        for stage in ["modes"] * (tumors >= 1000) + ["grade"]:
            seconds[stage] += cohorts * peer.scan(stage)[0]
        for stage in ("survival", "quartiles", "cox", "cutpoints"):
            seconds[stage] += 2 * cohorts * peer.scan(stage)[0]
        seconds["subgroups"] += 2 * cohorts * subgroups_in_r(warehouse, name, FOLDER, 500)[0]
    return seconds


if __name__ == "__main__":
    FOLDER.mkdir(parents=True, exist_ok=True)
    (FOLDER / "bench.duckdb").unlink(missing_ok=True)
    house = markerhouse.connect(FOLDER / "bench.duckdb")
    load(house, int(sys.argv[1]) if sys.argv[1:] else 20_000)
    ours = command(MARKERHOUSE, "build", "--db", house.path, repeats=1)
    theirs = seconds_in_r(house)
    row("a lab's 12 cohorts", "build, every stage", "CLI", ours, theirs.total(), "R runs only the scans")

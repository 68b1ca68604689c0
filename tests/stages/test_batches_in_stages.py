"""Batches that are recorded, and not adjusted, must give no finding by themselves."""

import numpy as np
import polars as pl
import pytest

TUMORS, NORMALS = 600, 30
PLATE = np.arange(TUMORS) % 3
NAMES = [f"T{at}" for at in range(TUMORS)]


def matrix(rows, samples):
    values = pl.DataFrame(np.array(list(rows.values())), samples, orient="row")
    return values.insert_column(0, pl.Series("gene", list(rows)))


@pytest.fixture
def load(warehouse):
    def loaded(genes, risk=0.0):
        random = np.random.default_rng(0)
        normals = {gene: random.normal(12, 1, NORMALS) for gene in genes}
        warehouse.load_expression(
            "a",
            matrix({gene: 12 + values for gene, values in genes.items()}, NAMES),
            normals=matrix(normals, [f"N{at}" for at in range(NORMALS)]),
            scale="log2",
        )
        years = random.exponential(5 / np.exp(risk), TUMORS).clip(0.01, 20)
        clinical = pl.DataFrame({"sample": NAMES, "plate": PLATE, "years": years, "died": years < 20})
        warehouse.load_clinical("a", clinical, map={"batch": "plate"})
        warehouse.load_outcomes("a", clinical, endpoint="os", time="years", unit="years", event="died")
        return warehouse

    return loaded


def with_and_without_batches(house, stage, query):
    found = []
    for strata in (None, "none"):
        house.set("a", strata=strata)
        house.build(stage)
        found.append(house.query(query).to_series().sort().to_list())
    return found


def test_three_batches_are_not_three_modes(load):
    random = np.random.default_rng(1)
    modes = random.choice([-6, 0, 6], TUMORS, p=[0.2, 0.6, 0.2])
    levels = {"PLATES": 6 * (PLATE - 1), "REAL": modes}
    house = load({gene: level + random.normal(size=TUMORS) for gene, level in levels.items()})
    found = with_and_without_batches(house, "modes", "SELECT gene FROM mode_fits WHERE supported")
    assert found == [["REAL"], ["PLATES", "REAL"]]


def test_expression_does_not_follow_copy_number_through_batches(load):
    random = np.random.default_rng(2)
    copies = {"PLATES": PLATE + random.normal(size=TUMORS), "REAL": random.normal(size=TUMORS)}
    house = load({"PLATES": PLATE + random.normal(size=TUMORS), "REAL": copies["REAL"] + PLATE})
    house.load_cnv("a", matrix(copies, NAMES))
    found = with_and_without_batches(house, "cnv", "SELECT gene FROM cnv_association WHERE q_value < 0.05")
    assert found == [["REAL"], ["PLATES", "REAL"]]


def test_prognostic_genes_that_share_only_batches_make_no_clique(load):
    random = np.random.default_rng(3)
    own = random.normal(size=(4, TUMORS))
    house = load({f"G{at}": row + 1.5 * PLATE for at, row in enumerate(own)}, risk=0.5 * own.sum(axis=0))
    house.set("a", {"modules.min_genes": 3, "quartiles.max_q": 0.05})
    found = with_and_without_batches(house, "modules", "SELECT gene FROM cliques")
    assert found == [[], ["G0", "G1", "G2", "G3"]]
    house.set("a", strata=None)
    house.build("quartiles")
    assert house.query("FROM quartile_survival WHERE direction = 'high'").height == 4

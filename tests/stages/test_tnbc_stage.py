import numpy as np
import polars as pl
import pytest
from scipy.stats import false_discovery_control, ttest_ind

import markerhouse
from support.module_cohorts import load, notes_of, rows_of

# Of 200 simulated tumors, 60 are triple-negative, 120 are not and 20 are unknown.
NEGATIVE = np.arange(200) < 60
OTHER = ~NEGATIVE & (np.arange(200) < 180)


def add(house, name, seed, shifts, scale="log2"):
    samples = [f"{name}{number:03d}" for number in range(200)]
    values = np.random.default_rng(seed).normal(8, 0.3, (len(shifts), 200))
    values += np.outer(list(shifts.values()), ~OTHER)
    odd = np.vstack([np.full(200, 8.0), np.where(NEGATIVE, np.nan, values[0])])
    expression = pl.DataFrame(np.vstack([values, odd]), samples, orient="row", nan_to_null=True)
    expression = expression.insert_column(0, pl.Series("gene", [*shifts, "FLAT", "GAPPY"]))
    load(house, name, expression, scale=scale)
    er = ["negative"] * 60 + ["positive"] * 120 + [None] * 20
    house.load_clinical(
        name, pl.DataFrame({"sample": samples, "er": er, "pr": "negative", "her2": "negative"})
    )
    return expression


@pytest.fixture
def house(tmp_path):
    return markerhouse.connect(tmp_path / "house.duckdb")


def test_each_gene_gets_welchs_test_without_the_unknown_tumors(house):
    values = rows_of(add(house, "a", 1, {"A": 1, "B": -1, "C": 0.3, "D": 0}), list("ABCD")).astype(float)
    runs = house.build("tnbc")
    rows = house.query("FROM tnbc_expression ORDER BY gene")
    expected = ttest_ind(values[:, NEGATIVE], values[:, OTHER], axis=1, equal_var=False)
    assert rows["t"][:4].to_numpy() == pytest.approx(expected.statistic)
    q_values = false_discovery_control([*expected.pvalue, 1, 1])[:4]
    assert rows["q_value"][:4].to_numpy() == pytest.approx(q_values, rel=1e-6, abs=0)
    assert rows["direction"].to_list() == ["up", "down", None, None, None, None]
    assert rows["status"][3:].to_list() == ["ok", "constant", "too_few_values"]
    assert "needs two independent cohorts" in notes_of(runs, "tnbc")


def test_the_consensus_needs_agreement_and_two_independent_cohorts(house):
    add(house, "a", 1, {"ALL": 1, "TWO": -1, "SPLIT": 1, "WEAK": 1, "ALONE": 1, "SMALLZ": 1})
    add(house, "b", 2, {"ALL": 1, "TWO": -1, "SPLIT": 1, "WEAK": 1})
    add(house, "z", 3, {"ALL": 1, "SPLIT": -1, "WEAK": 0, "SMALLZ": 0.3}, scale="z")
    house.subset("a again", "a")
    house.subset("too few to show much", "b", "sample SIMILAR TO 'b0(0|6)[0-4]'")
    house.build("tnbc")
    assert house.query(
        "SELECT gene, direction, n_cohorts, n_independent FROM tnbc_genes ORDER BY 1"
    ).rows() == [
        ("ALL", "up", 3, 3),
        ("SMALLZ", "up", 2, 2),
        ("TWO", "down", 2, 2),
    ]
    assert house.query("FROM tnbc_expression WHERE cohort = 'z'")["log2_fold_change"].count() == 0


def test_status_keeps_a_cohorts_state_apart_from_the_consensus(house):
    add(house, "a", 1, {"A": 1})
    load(house, "plain", add(house, "b", 2, {"A": 1}))
    house.build("tnbc")
    assert house.status().stages.filter(stage="tnbc").select("built", "skipped", "not_run").row(0) == (
        "a, b",
        "plain",
        "",
    )
    house.subset("later", "a")
    assert house.status().stages.filter(stage="tnbc")["not_run"].item() == "later"

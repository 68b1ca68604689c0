"""Builds on cohorts in which only some tumors have a covariate or an endpoint."""

import numpy as np
import polars as pl
import pytest

from markerhouse import UsageError

FOLLOW_UP = {"time": "years", "unit": "years", "event": "died"}
SAMPLES = [f"S{number}" for number in range(120)]


@pytest.fixture
def house(warehouse):
    """The young half has neither the attribute `marker` nor the endpoint rfs."""
    random = np.random.default_rng(0)
    values = {sample: random.normal(8, 1, 4) for sample in SAMPLES}
    warehouse.load_expression("a", pl.DataFrame({"gene": list("ABCD"), **values}), scale="log2")
    sites = random.integers(1, 5, 120)
    patients = pl.DataFrame(
        {
            "sample": SAMPLES,
            "years": random.uniform(1, 9, 120),
            "died": [0, 1] * 60,
            "age": [40] * 60 + [70] * 60,
            "marker": [None] * 60 + list(random.normal(size=60)),
            "site": sites,
            "site_name": [f"site {site}" for site in sites],
            "half_site": sites / 2,
        }
    )
    warehouse.load_clinical("a", patients)
    warehouse.load_outcomes("a", patients, endpoint="os", **FOLLOW_UP)
    warehouse.load_outcomes("a", patients[60:], endpoint="rfs", **FOLLOW_UP)
    warehouse.load_signatures(
        pl.DataFrame({"signature": "s", "gene": ["A", "B"], "direction": ["up", "down"]})
    )
    warehouse.subset("young", "a", "age < 50")
    return warehouse


def test_mending_a_covariate_brings_a_skipped_stage_back(house):
    house.set("a", covariates="marker")
    assert "skipped" in house.build("validation").filter(other_cohort="young")["status"]
    house.set("young", covariates="none")
    house.build("validation")
    assert house.query("FROM module_validation WHERE scored_cohort = 'young'").height == 1


def test_an_absent_second_endpoint_leaves_the_first(house):
    house.set("a", endpoints="os,rfs")
    house.build("cox")
    found = house.query("SELECT DISTINCT cohort, endpoint FROM gene_survival ORDER BY ALL")
    assert found.rows() == [("a", "os"), ("a", "rfs"), ("young", "os")]


def test_adjusted_modes_are_pooled_by_the_events_of_complete_cases(house):
    house.drop("young")
    house.set("a", endpoints="os", covariates="marker")
    house.build("meta")
    assert house.query(
        "SELECT DISTINCT adjusted, events FROM mode_meta WHERE n_cohorts > 0 ORDER BY 1"
    ).rows() == [
        (False, 60),
        (True, 30),
    ]


def test_a_drop_promises_no_rebuild_of_the_dropped_cohort(house):
    house.build("cox", "scoring")
    assert house.query("FROM runs WHERE other_cohort = 'young' AND status = 'built'").height
    assert house.drop("young") == ["Dropped young."]


def test_whole_numbers_are_codes_or_amounts_as_the_user_says(house):
    def hazard_ratios(covariate):
        house.set("a", covariates=covariate)
        house.build("cox", cohorts="a")
        return house.query("FROM gene_survival WHERE adjusted ORDER BY gene")["hazard_ratio"].to_list()

    with pytest.raises(UsageError, match="category:site if they are codes"):
        hazard_ratios("site")
    with pytest.raises(UsageError, match="not numbers"):
        hazard_ratios("number:site_name")
    codes, amounts = hazard_ratios("category:site"), hazard_ratios("Number:Site")
    assert codes == pytest.approx(hazard_ratios("site_name"))
    assert amounts == pytest.approx(hazard_ratios("half_site"))
    assert codes != pytest.approx(amounts)


def test_signature_genes_that_nothing_measures_are_named_at_once(house):
    notes = house.load_signatures(pl.DataFrame({"signature": "t", "gene": ["A", "TYPO"], "direction": "up"}))
    assert "1 gene of these signatures: TYPO" in notes[-1]


def test_cell_lines_are_no_cohort_of_triple_negative_tumors(warehouse):
    values = dict(zip(SAMPLES, np.random.default_rng(0).normal(8, 1, (120, 2)), strict=True))
    warehouse.load_expression(
        "lines", pl.DataFrame({"gene": ["A", "B"], **values}), scale="log2", tissue="cell_line"
    )
    warehouse.load_clinical("lines", pl.DataFrame({"sample": SAMPLES, "triple_negative": [True, False] * 60}))
    assert warehouse.build("tnbc").filter(cohort="lines")["notes"].item() == "cell lines are not tumors."

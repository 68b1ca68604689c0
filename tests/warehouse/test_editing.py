import itertools

import polars as pl
import pytest

import markerhouse
from markerhouse import InputError, QueryError, UsageError
from support.simulated import OS, load_simulation, public_tables, simulate, write_files


def test_values_come_back_under_their_gene_and_sample(warehouse):
    matrix = pl.DataFrame(
        {"gene": ["TP53", "ESR1"], "S2": [1.5, None], "S10": [2.5, 3.5], "S1": [-4.0, 0.25]}
    )
    warehouse.load_expression("a", matrix, scale="log2")
    assert warehouse.query("SELECT gene, sample, value FROM expression ORDER BY ALL").rows() == [
        ("ESR1", "S1", 0.25),
        ("ESR1", "S10", 3.5),
        ("TP53", "S1", -4.0),
        ("TP53", "S10", 2.5),
        ("TP53", "S2", 1.5),
    ]


def test_loads_in_any_order_give_the_same_tables(tmp_path):
    simulation = simulate()
    expression, clinical = write_files(simulation, tmp_path)
    loads = [
        lambda warehouse: warehouse.load_expression("a", expression),
        lambda warehouse: warehouse.load_clinical("a", clinical),
        lambda warehouse: warehouse.load_outcomes("a", clinical, **OS),
        lambda warehouse: warehouse.load_genes(simulation.positions(), build="hg19"),
    ]
    results = []
    for number, order in enumerate(list(itertools.permutations(loads))[::7]):
        warehouse = markerhouse.connect(tmp_path / f"{number}.duckdb")
        for load in order:
            load(warehouse)
        results.append(public_tables(warehouse))
    assert results[0]["cohorts"] == [("a", None, "log2", 60, 120, 10, None)]
    assert all(result == results[0] for result in results[1:])


def test_the_same_load_again_changes_nothing(warehouse, tmp_path):
    expression, _ = write_files(simulate(), tmp_path)
    warehouse.load_expression("a", expression)
    before = warehouse.path.read_bytes()
    assert "nothing changed" in warehouse.load_expression("a", expression)[0]
    assert warehouse.path.read_bytes() == before


def test_files_may_come_as_a_list(warehouse):
    parts = [pl.DataFrame({"gene": ["ESR1", "PGR"], f"S{n}": [1.5, 2.5], f"T{n}": [3.5, n]}) for n in (1, 2)]
    warehouse.load_expression("a", parts, scale="log2")
    assert "nothing changed" in warehouse.load_expression("a", *parts, scale="log2")[0]


def test_a_source_that_had_no_options_is_said_to_have_had_none(warehouse):
    ages = pl.DataFrame({"sample": ["S1", "S2"], "age": [50, 99]})
    warehouse.load_clinical("a", ages)
    with pytest.raises(UsageError, match="loaded with no options"):
        warehouse.load_clinical("a", ages, missing={"age": "99"})


def test_a_file_that_changed_under_its_name_is_noticed(warehouse, tmp_path):
    file = tmp_path / "matrix.tsv"
    file.write_text("gene\tS1\tS2\nESR1\t1.5\t2.5\n")
    warehouse.load_expression("a", file, scale="log2")
    with pytest.raises(UsageError, match="other options"):
        warehouse.load_expression("a", file, scale="z")
    file.write_text("gene\tS1\tS2\nESR1\t1.5\t9.5\n")
    with pytest.raises(UsageError, match=r"matrix\.tsv, which has changed since.*--replace"):
        warehouse.load_expression("a", file, scale="log2")
    warehouse.load_expression("a", file, scale="log2", replace=True)
    assert warehouse.query("SELECT max(value) FROM expression").item() == 9.5


def test_a_failed_first_load_leaves_no_file(warehouse, tmp_path):
    with pytest.raises(InputError, match=r"absent\.tsv"):
        warehouse.load_expression("a", tmp_path / "absent.tsv")
    assert list(tmp_path.iterdir()) == []


def test_a_load_that_fails_after_storing_values_changes_nothing(loaded):
    before = public_tables(loaded)
    with pytest.raises(InputError, match="No sample is in both"):
        loaded.load_expression("a", pl.concat(simulate("other").expression()), replace=True)
    assert public_tables(loaded) == before


def test_a_dry_run_tells_what_a_load_would_and_writes_nothing(warehouse, tmp_path):
    expression, clinical = write_files(simulate(), tmp_path)
    assert "60 genes" in " ".join(warehouse.load_expression("a", expression, dry_run=True))
    assert not warehouse.path.exists()
    warehouse.load_expression("a", expression)
    before = warehouse.path.read_bytes()
    rehearsed = warehouse.load_clinical("a", clinical, dry_run=True)
    assert warehouse.path.read_bytes() == before
    assert rehearsed[:-1] == warehouse.load_clinical("a", clinical)


def test_a_subset_has_the_chosen_tumors_and_all_normals_and_follows_its_parent(loaded):
    loaded.subset("young", "a", "er AND age < 55 AND months > 3")
    for simulation in (simulate(), simulate(seed=2)):
        loaded.load_clinical("a", simulation.clinical(), replace=True)
        expected = simulation.clinical().filter("er", pl.col("age") < 55, pl.col("months") > 3)["sample"]
        found = loaded.query("SELECT DISTINCT sample FROM expression WHERE cohort = 'young'")["sample"]
        assert set(found) == {*expected, *simulation.normals}
    assert loaded.query("SELECT count(*) FROM _values").item() == 60 * 130


@pytest.mark.parametrize(
    ("where", "error", "message"),
    [
        ("agee < 50", QueryError, "Did you mean age"),
        ("age", QueryError, "true or false"),
        ("age > 200", UsageError, "No analyzed tumor"),
        ("sample IN (SELECT * FROM 'other.csv')", QueryError, "only the columns"),
    ],
)
def test_a_wrong_condition_makes_no_subset(loaded, where, error, message):
    with pytest.raises(error, match=message):
        loaded.subset("b", "a", where)
    assert loaded.query("SELECT cohort FROM cohorts").rows() == [("a",)]


def test_a_subset_inherits_settings_until_it_has_its_own(loaded):
    loaded.subset("b", "a")
    loaded.set("a", horizon_years=10, covariates=["AGE", "grade"])
    settings = loaded.set("b", horizon_years="5.0").filter(pl.col("origin") != "default")
    assert settings.rows() == [("horizon_years", "5", "set"), ("covariates", "age,grade", "inherited")]
    assert loaded.set("b", horizon_years=None).filter(key="horizon_years")["value"].item() == "10"


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("horizon", "5", "Did you mean horizon_years"),
        ("horizon_years", "nan", "takes years"),
        ("modes.tails", "0.6,0.5", "sum to less than 1"),
        ("modes.method", "transfer", "set modes.reference"),
        ("modes.reference", "b", "no cohort b"),
        ("modes.reference", "a", "not itself"),
        ("modules.min_genes", "2.5", "whole number"),
        ("endpoints", "dss", "no endpoint dss"),
        ("covariates", "agee", "Did you mean age"),
        ("covariates", "patient", "120 different values"),
        ("covariates", "expression:DUAL9", "Did you mean DUAL"),
        ("covariates", "cnv:DUAL1", "load cnv"),
    ],
)
def test_a_wrong_setting_is_refused_with_those_beside_it(loaded, key, value, message):
    with pytest.raises(UsageError, match=message):
        loaded.set("a", {"quartiles.max_q": 0.05, key: value})
    assert set(loaded.set("a")["origin"]) == {"default"}


def test_cycles_are_refused(loaded):
    load_simulation(loaded, "b", simulate("b", 2))
    loaded.set("b", {"modes.reference": "a"})
    with pytest.raises(UsageError, match="cycle"):
        loaded.set("a", {"modes.reference": "b"})
    loaded.subset("c", "a")
    loaded.subset("d", "c")
    with pytest.raises(UsageError, match="cycle"):
        loaded.subset("c", "d", replace=True)


def test_a_cohort_is_dropped_whole_once_nothing_refers_to_it(loaded, tmp_path):
    before = public_tables(loaded)
    name = 'it\'s "mine", too'
    load_simulation(loaded, name, simulate("b", 2))
    loaded.subset("part", name, "er")
    loaded.set("a", shares_patients_with=[name])
    with pytest.raises(UsageError, match="drop part first"):
        loaded.drop(name)
    loaded.drop("part")
    with pytest.raises(UsageError, match="shares_patients_with"):
        loaded.drop(name)
    loaded.set("a", shares_patients_with=None)
    loaded.drop(name)
    assert public_tables(loaded) == before
    assert loaded.query("SELECT count(*) FROM _values").item() == 60 * 130


@pytest.mark.parametrize("name", ["A", "", " a", "b\n"])
def test_a_confusing_cohort_name_is_refused(loaded, name):
    with pytest.raises(UsageError, match="cohort"):
        loaded.load_clinical(name, simulate().clinical())


def test_every_public_table_and_column_has_a_comment(loaded):
    tables = loaded.schema()
    assert tables["comment"].str.len_chars().fill_null(0).min() > 10
    columns = pl.concat(loaded.schema(table).with_columns(table=pl.lit(table)) for table in tables["table"])
    assert columns.filter(pl.col("comment").is_null()).select("table", "column").rows() == []


def test_frames_that_differ_only_in_their_categories_are_told_apart(loaded):
    samples = loaded.query("SELECT sample FROM clinical ORDER BY sample LIMIT 2")
    for subtypes in (["LumA", "Basal"], ["Basal", "LumA"]):
        frame = samples.with_columns(subtype=pl.Series(subtypes, dtype=pl.Enum(subtypes)))
        loaded.load_clinical("a", frame, replace=True)
        stored = loaded.query(
            "SELECT value FROM clinical_attributes WHERE attribute = 'subtype' ORDER BY sample"
        )
        assert stored["value"].to_list() == subtypes


def test_files_that_name_their_samples_are_read_again_once_renamed(warehouse, tmp_path):
    first, second = tmp_path / "S1.counts", tmp_path / "S2.counts"
    first.write_text("ESR1\t900\nTP53\t100\n")
    second.write_text("ESR1\t100\nTP53\t900\n")
    highest = "SELECT arg_max(sample, value) FROM expression WHERE gene = 'ESR1'"
    warehouse.load_expression("a", first, second)
    assert warehouse.query(highest).item() == "S1"
    warehouse.build("modes")

    swapped = first.read_text(), second.read_text()
    second.write_text(swapped[0])
    first.write_text(swapped[1])
    assert "new name" in warehouse.load_expression("a", second, first)[0]
    warehouse.load_expression("a", second, first, replace=True)
    assert warehouse.query(highest).item() == "S2"
    assert warehouse.query("FROM runs").is_empty()


def test_a_load_that_empties_a_subset_says_so(loaded):
    loaded.subset("young", "a", "age < 60")
    notes = loaded.load_clinical("a", simulate().clinical().drop("age"), replace=True)
    assert "Warning: the subset young is now empty: no analyzed tumor of a meets age < 60." in notes
    assert not any("empty" in note for note in loaded.load_clinical("a", simulate().clinical(), replace=True))


def test_choosing_tails_chooses_their_method_or_is_refused(loaded):
    def method(settings):
        return loaded.set("a", settings).filter(key="modes.method")["value"].item()

    assert [method({"modes.tails": shares}) for shares in ("0.2,0.2", None)] == ["tails", "fit"]
    assert method({"modes.method": "fit"}) == "fit"
    with pytest.raises(UsageError, match="would be ignored"):
        method({"modes.tails": "0.2,0.2"})

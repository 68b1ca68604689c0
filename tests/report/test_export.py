import csv
import signal
import subprocess
import time
import zipfile
from xml.etree import ElementTree

import fastexcel
import networkx as nx
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from markerhouse import UsageError
from markerhouse.report.export import module_files, workbook
from markerhouse.report.export.folder import MANIFEST
from markerhouse.stages.registry import STAGES
from markerhouse.warehouse.output_files import safe_name
from support.simulated import COMMAND, load_simulation, run_cli, simulate
from support.studied import ODD_COHORT, RENAMED


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def sheet(book, name):
    return fastexcel.read_excel(book).load_sheet(name).to_polars()


@pytest.fixture(scope="module")
def book(studied, tmp_path_factory):
    return studied.export(tmp_path_factory.mktemp("book"), "xlsx")[0]


def test_parquet_holds_every_result_and_no_patients_data(studied, tmp_path):
    printed = run_cli("export", tmp_path, "--db", studied.path, check=True).stdout.splitlines()
    assert set(printed) == {str(path) for path in tmp_path.iterdir() if path.name != MANIFEST}
    tables = {path.stem for path in tmp_path.glob("*.parquet")} - {"dictionary"}
    results = {table for stage in STAGES for table in stage.writes if not table.startswith("_")}
    by_sample = {table for table in results if "sample" in studied.schema(table)["column"]}
    assert "module_scores" in by_sample - tables
    assert tables >= results - by_sample | {
        "dual_role_genes",
        "funnels",
        "cohorts",
        "settings",
        "sources",
        "runs",
    }
    assert tables.isdisjoint({"expression", "cnv", "garp", "mode_labels", "clinical", "outcomes"})
    for table in tables - {"funnels", "sources"}:
        stored = studied.query(f"FROM {table} ORDER BY ALL")
        assert_frame_equal(pl.read_parquet(tmp_path / f"{table}.parquet"), stored, check_exact=True)
    assert set(pl.read_parquet(tmp_path / "dictionary.parquet")["table"]) == tables


def test_further_tables_come_by_name(loaded, tmp_path):
    loaded.export(tmp_path, tables="Expression")
    assert pl.read_parquet(tmp_path / "expression.parquet").height == 60 * 130
    with pytest.raises(UsageError, match="Did you mean expression"):
        loaded.export(tmp_path, tables=["expresion"])
    with pytest.raises(UsageError, match="Did you mean xlsx"):
        loaded.export(tmp_path, "xls")


def test_csv_guards_formulas_and_keeps_numbers(studied, tmp_path):
    studied.export(tmp_path, "csv")
    with (tmp_path / "gene_survival.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    genes = {row["gene"] for row in rows}
    assert {"'=1+1", "<b>x</b>", "../x"} <= genes
    assert "=1+1" not in genes
    assert [float(row["z"]) for row in rows] == studied.query("FROM gene_survival ORDER BY ALL")[
        "z"
    ].to_list()


def test_the_workbook_keeps_text_as_text_and_numbers_as_numbers(studied, book):
    rows, stored = sheet(book, "gene_survival"), studied.query("FROM gene_survival ORDER BY ALL")
    assert_frame_equal(rows, stored, check_dtypes=False, rel_tol=1e-14, abs_tol=0)
    assert set(RENAMED.values()) - {"PROSC"} <= set(rows["gene"])
    with zipfile.ZipFile(book) as parts:
        sheets = [ElementTree.fromstring(parts.read(name)) for name in parts.namelist() if "/sheet" in name]
        assert b"0.00E+00" in parts.read("xl/styles.xml")
    assert len(sheets) > 20
    assert not any(part.findall(".//{*}f") for part in sheets)


@pytest.mark.parametrize(("rows_a_sheet", "heights"), [(26, [25, 25, 10]), (31, [30, 30])])
def test_a_long_table_is_split_and_never_cut(loaded, tmp_path, monkeypatch, rows_a_sheet, heights):
    monkeypatch.setattr(workbook, "SHEET_ROWS", rows_a_sheet)
    [book] = loaded.export(tmp_path, "xlsx", tables="gene_names")
    names = [name for name in fastexcel.read_excel(book).sheet_names if name.startswith("gene_names")]
    parts = [sheet(book, name) for name in names]
    assert [part.height for part in parts] == heights
    assert_frame_equal(pl.concat(parts), loaded.query("FROM gene_names ORDER BY ALL"))


def test_a_modules_graph_has_its_genes_and_correlations(studied, book):
    graph = nx.read_graphml(book.with_name("module_a_1.graphml"))
    assert dict(graph.nodes(data="direction")) == dict(
        studied.query("SELECT gene, direction FROM module_genes").rows()
    )
    assert graph.number_of_edges() == 38 * 37 // 2
    [r] = studied.query("SELECT r FROM module_edges WHERE gene = '../x' AND other_gene = '=1+1'")["r"]
    assert graph.edges["=1+1", "../x"]["r"] == r < 0


def test_exported_modules_load_as_signatures_with_the_same_scores(own_copy, book):
    own_copy.load_signatures(book.with_name("modules.gmt"))
    own_copy.build("validation", threads=1)
    query = "SELECT * EXCLUDE (cohort, module, file) FROM module_scores WHERE module = $name ORDER BY ALL"
    as_module, as_signature = (own_copy.query(query, name=name) for name in ("1", "module_a_1"))
    assert as_module.height == 1100
    assert_frame_equal(as_module, as_signature, check_exact=True)


def test_a_cohorts_name_cannot_leave_the_folder_and_its_files_go_with_it(own_copy, tmp_path):
    own_copy.set(ODD_COHORT, {"modules.min_genes": 10, "quartiles.max_q": 0.01})
    own_copy.build("modules", threads=1)
    folder = tmp_path / "in" / "here"
    own_copy.export(folder)
    assert len(list(folder.glob("*.graphml"))) == 2
    assert {path.parent for path in tmp_path.rglob("*") if path.is_file()} == {folder}
    own_copy.drop(ODD_COHORT)
    own_copy.export(folder)
    assert [path.name for path in folder.glob("*.graphml")] == ["module_a_1.graphml"]


def test_changed_names_stay_apart():
    names = [safe_name("module", name, "1") for name in ("../x", "__x", "..\\x", "x" * 300, "x" * 301)]
    assert len(set(names)) == 5
    assert all(name.replace("_", "").isalnum() and len(name) < 60 for name in names)


def test_a_second_export_replaces_the_first_and_spares_other_files(loaded, tmp_path):
    (tmp_path / "mine.csv").write_text("mine")
    loaded.export(tmp_path, "csv", tables="clinical")
    loaded.export(tmp_path, "xlsx")
    assert set(contents(tmp_path)) == {"mine.csv", "results.xlsx", MANIFEST}


@pytest.mark.parametrize("name", ["cohorts.csv", "Cohorts.parquet"], ids=["edited", "never exported"])
def test_a_users_file_in_the_way_stops_the_export(loaded, tmp_path, name):
    loaded.export(tmp_path, "csv")
    (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(UsageError, match=name):
        loaded.export(tmp_path)
    assert contents(tmp_path) == before


def test_a_failed_export_leaves_the_last_one_whole(studied, loaded, tmp_path, monkeypatch):
    def fail(*arguments):
        raise OSError(28, "No space left on device")

    loaded.export(tmp_path)
    before = contents(tmp_path)
    monkeypatch.setattr(module_files, "_write_graph", fail)
    with pytest.raises(UsageError, match="No space left"):
        studied.export(tmp_path)
    assert contents(tmp_path) == before


def test_a_file_is_no_folder(loaded):
    with pytest.raises(UsageError, match="is a file"):
        loaded.export(loaded.path)


def test_no_file_names_a_sample_unless_its_table_is_asked_for(own_copy, tmp_path):
    samples = own_copy.query("SELECT sample FROM clinical WHERE cohort = 'a' AND analyzed")["sample"]
    own_copy.subset("most", "a", f"sample <> '{samples[0]}'")
    follow_up = pl.DataFrame({"sample": [*samples, "STRANGER-1"], "years": 2.5, "event": 1})
    follow_up.write_csv(file := tmp_path / f"{samples[1]}.csv")
    own_copy.load_outcomes("a", file, endpoint="zfs", time="years", unit="years", event="event")

    def named(*tables):
        text = "".join(path.read_text() for path in own_copy.export(tmp_path / "out", "csv", tables=tables))
        return {name for name in [*samples, "STRANGER-1"] if name in text}

    assert named() == set()
    assert named("cohorts") == {samples[0]}
    assert named("sources") >= {samples[1], "STRANGER-1"}


def test_an_exported_file_that_was_loaded_is_not_replaced_or_removed(own_copy, tmp_path):
    own_copy.export(tmp_path)
    own_copy.load_signatures(tmp_path / "modules.gmt")
    own_copy.export(tmp_path)
    before = contents(tmp_path)
    own_copy.set("a", horizon_years=5)
    with pytest.raises(UsageError, match=r"modules\.gmt is a source"):
        own_copy.export(tmp_path)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGHUP])
def test_a_terminated_export_leaves_no_draft(loaded, tmp_path, stop):
    load_simulation(loaded, "b", simulate("b", genes=2000, tumors=300))
    arguments = ["export", tmp_path, "--format", "xlsx", "--table", "expression", "--db", loaded.path]
    with subprocess.Popen([*COMMAND, *arguments], stderr=subprocess.PIPE, text=True) as export:
        while not [*tmp_path.glob(".results*/*")] and export.poll() is None:
            time.sleep(0.02)
        export.send_signal(stop)
        assert "Traceback" not in export.communicate()[1]
    assert (export.returncode, [*tmp_path.iterdir()]) == (128 + stop, [])


@pytest.mark.parametrize("name", ["study.toml", "brca.tar.gz", "COHORT.ZIP"])
def test_an_output_never_replaces_a_study_file_or_an_archive(loaded, tmp_path, name):
    (path := tmp_path / name).write_text("mine")
    with pytest.raises(UsageError, match="is a study file or an archive"):
        loaded.report(path)
    assert path.read_text() == "mine"

import csv
import io
import json
import os
import re
import signal
import subprocess
import threading
import time

import numpy as np
import polars as pl
import pytest

from markerhouse import QueryError, UsageError
from markerhouse.warehouse.connection import writing
from support.simulated import COMMAND, load_simulation, simulate


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM clinical",
        "SELECT 1; DROP TABLE runs",
        "CREATE TABLE mine AS SELECT 1",
        "COPY (SELECT 1) TO '{path}'",
        "EXPLAIN ANALYZE COPY (SELECT 1) TO '{path}'",
        "/* größer, explain SELECT 1 -- */ EXPLAIN ANALYZE COPY (SELECT 1) TO '{path}'",
        "SET log_query_path = '{path}'; SELECT 1",
        "ATTACH '{path}' AS again",
    ],
)
def test_a_query_cannot_change_the_warehouse(loaded, statement):
    before = loaded.path.read_bytes()
    with pytest.raises(QueryError, match="can only read"):
        loaded.query(statement.format(path=loaded.path))
    assert loaded.path.read_bytes() == before


def test_output_never_replaces_the_warehouse_or_a_good_file(loaded, tmp_path):
    with pytest.raises(UsageError, match="is a warehouse"):
        loaded.write_query("SELECT 1", loaded.path, format="csv")
    earlier = tmp_path / "hits.csv"
    earlier.write_text("kept")
    with pytest.raises(QueryError):
        loaded.write_query("SELECT gene::INTEGER FROM expression", earlier)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("hits.csv", "kept")]


def test_formulas_stay_text_in_csv_and_numbers_are_left_alone(loaded, capsys):
    cells = ["=1+1", "+A1", "-2+3", "@SUM(1)", "\t=1", "+", "-", "-1.5e-3", "ER-", "<b>x</b>"]
    loaded.write_query(
        f'SELECT unnest({cells}) AS "=name", -0.5 AS number'.replace("\\t", "\t"), format="csv"
    )
    header, *rows = csv.reader(io.StringIO(capsys.readouterr().out))
    assert header == ["'=name", "number"]
    assert rows == [[f"'{cell}", "-0.5"] for cell in cells[:5]] + [[cell, "-0.5"] for cell in cells[5:]]


@pytest.mark.parametrize(("where", "rows"), [("true", [{"cohort": "a", "parent": None}]), ("false", [])])
def test_json_is_one_array_of_objects(loaded, capsys, where, rows):
    loaded.write_query(f"SELECT cohort, parent FROM cohorts WHERE {where}", format="json")
    assert json.loads(capsys.readouterr().out) == rows


def test_a_table_keeps_the_order_and_says_when_it_is_cut(loaded, capsys):
    loaded.write_query("SELECT range AS n, 1.234567e-9::DOUBLE AS p FROM range(2000) ORDER BY n DESC")
    lines = capsys.readouterr().out.splitlines()
    assert lines[2].split() == ["1999", "1.2346e-09"]
    assert "first 1,000 rows" in lines[-1]


def test_a_query_joins_another_warehouse_a_file_and_a_frame(loaded, warehouse, tmp_path):
    load_simulation(warehouse, "b", simulate("b", 2, tumors=50, normals=0))
    (tmp_path / "mine.csv").write_text("gene,note\nDUAL1,wanted\nDUAL2,other\n")
    rows = loaded.query(
        f"""SELECT cohort, count(*) FROM (FROM expression UNION ALL FROM lab.expression)
        JOIN '{tmp_path}/mine.csv' USING (gene) JOIN notes USING (note)
        WHERE gene = $gene GROUP BY ALL ORDER BY 1""",
        attach={"lab": warehouse.path},
        notes=pl.DataFrame({"note": ["wanted"]}),
        gene="DUAL1",
    )
    assert rows.rows() == [("a", 130), ("b", 50)]


def test_a_query_can_come_from_a_file_saved_on_windows(loaded, tmp_path):
    (tmp_path / "q.sql").write_text("-- Größe\r\nSELECT n_genes FROM cohorts;\r\n", encoding="utf-16")
    assert loaded.query(tmp_path / "q.sql").item() == 60


def test_a_query_can_set_its_own_limits_and_variables(loaded):
    assert loaded.query("SET threads = 1; SET VARIABLE x = 3; SELECT getvariable('x')").item() == 3
    assert loaded.query("-- größer\nEXPLAIN SELECT 1").height


def test_a_users_table_never_stands_in_for_one_behind_a_view(loaded):
    with pytest.raises(QueryError, match="has a table clinical"):
        loaded.query("FROM outcomes", Clinical=loaded.query("FROM clinical LIMIT 5"))
    with pytest.raises(QueryError, match="has a table clinical"):
        loaded.query("CREATE TEMP TABLE clinical AS FROM clinical LIMIT 5; FROM outcomes")


def test_a_series_is_a_list_parameter(loaded):
    genes = pl.Series(["DUAL1", "DUAL2"])
    found = loaded.query("SELECT gene FROM gene_names WHERE gene IN $genes ORDER BY 1", genes=genes)
    assert found["gene"].to_list() == genes.to_list()


def test_json_has_null_where_a_query_divides_by_zero(loaded, capsys):
    loaded.write_query("SELECT 1 / 0 AS a, 0 / 0 AS b, 1 / 4 AS c", format="json")
    assert json.loads(capsys.readouterr().out) == [{"a": None, "b": None, "c": 0.25}]


def test_a_type_that_polars_lacks_is_named(loaded):
    with pytest.raises(QueryError, match=r"interval.*Cast"):
        loaded.query("SELECT INTERVAL 1 DAY")


def test_work_too_large_for_memory_spills_to_disk(loaded):
    large = "SELECT count(*) FROM (SELECT DISTINCT md5(range::VARCHAR) FROM range(2_000_000))"
    limits = "SET memory_limit = '60MB'; SET threads = 1"
    assert loaded.query(f"{limits}; {large}").item() == 2_000_000
    with writing(loaded.path) as store:
        store.execute(limits)
        assert store.column(large) == [2_000_000]
    assert [file.name for file in loaded.path.parent.iterdir()] == [loaded.path.name]


def test_ctrl_c_stops_a_runaway_query(loaded):
    # DuckDB waits only when one of its own threads has taken the work, hence several tries.
    for _ in range(10):
        started = time.monotonic()
        with pytest.raises(KeyboardInterrupt):
            threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
            loaded.query("SELECT sum(hash(range)) FROM range(50_000_000_000)")
        assert time.monotonic() - started < 30
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    assert loaded.query("SELECT 1").item() == 1


def test_piped_output_is_utf8_whatever_the_locale(loaded):
    done = subprocess.run(
        [*COMMAND, "query", "SELECT 'ERα'", "--db", loaded.path],  # noqa: RUF001
        capture_output=True,
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
    )
    assert done.stdout.decode().split()[-1] == "ER\N{GREEK SMALL LETTER ALPHA}"


def test_output_never_replaces_any_warehouse_or_a_loaded_source(loaded, tmp_path):
    source, other = tmp_path / "follow_up.csv", tmp_path / "colleague.csv"
    simulate().clinical().write_csv(source)
    loaded.load_outcomes("a", source, endpoint="rfs", time="months", unit="months", event="died")
    other.write_bytes(loaded.path.read_bytes())
    (tmp_path / "moved.csv").write_bytes(source.read_bytes())
    (tmp_path / "link.csv").symlink_to(source)
    source.write_text("edited since")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    for file in [*before, f"{loaded.path}.wal"]:
        with pytest.raises(UsageError, match=r"a warehouse|a source"):
            loaded.write_query("SELECT 1", file, format="csv")
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_a_workbook_joins_as_a_csv_file_does(loaded, tmp_path):
    mine = pl.DataFrame(
        {"gene": ["DUAL1", "MARCH1"], "dose": [0.25, None], "wells": [3, 96], "lot": ["007", "1"]}
    )
    mine.write_csv(tmp_path / "Ann's list.csv")
    mine.write_excel(tmp_path / "Ann's list.xlsx")
    query = (
        f"SELECT mine.* FROM gene_names RIGHT JOIN '{tmp_path}/Ann''s list.csv' mine USING (gene) ORDER BY 1"
    )
    from_csv, from_workbook = loaded.query(query), loaded.query(query.replace(".csv", ".xlsx"))
    assert (from_workbook.schema, from_workbook.rows()) == (from_csv.schema, mine.rows())
    for wrong in ("FROM 'absent.xlsx'", "FROM read_xlsx('absent.xlsx')"):
        with pytest.raises(QueryError, match="A workbook is read by its path"):
            loaded.query(wrong)


def test_a_query_for_some_genes_skips_the_values_of_the_others(warehouse):
    values = np.random.default_rng(0).normal(8, size=(1500, 1000))
    genes = [f"G{number:04}" for number in range(1500)]
    matrix = pl.DataFrame(values).insert_column(0, pl.Series("gene", genes))
    warehouse.load_expression("a", matrix, scale="log2")
    query = f"FROM expression WHERE gene IN {(*genes[:60], genes[-1])}"
    plan = warehouse.query(f"EXPLAIN (ANALYZE, FORMAT json) {query}")[0, 1]
    assert max(map(int, re.findall(r'"rows_scanned": (\d+)', plan))) < values.size / 4


def test_a_name_that_two_matrices_label_differently_keeps_each_ones_values(warehouse):
    for cohort, gene, value in (("a", "Tp53", 1.0), ("b", "TP53", 2.0), ("c", "OTHER", 3.0)):
        matrix = pl.DataFrame({"gene": [gene], "s1": [value], "s2": [value + 0.5]})
        warehouse.load_expression(cohort, matrix, scale="log2")
    with writing(warehouse.path) as store:
        store.update("_matrix_rows", {"matrix_id": 1}, gene="FIRST")
        store.update("_matrix_rows", {"matrix_id": 2}, gene="SECOND")
    rows = warehouse.query("SELECT cohort, gene, sum(value) FROM expression GROUP BY ALL ORDER BY ALL").rows()
    assert rows == [("a", "FIRST", 2.5), ("b", "SECOND", 4.5), ("c", "OTHER", 6.5)]

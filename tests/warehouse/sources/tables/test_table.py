import bz2
import csv
import gzip
import io
import lzma
import unicodedata
import zipfile

import polars as pl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from markerhouse.warehouse.errors import InputError
from markerhouse.warehouse.sources import limits
from markerhouse.warehouse.sources.tables import files
from markerhouse.warehouse.sources.tables.cells import is_missing, to_number
from markerhouse.warehouse.sources.tables.files import read_lines
from markerhouse.warehouse.sources.tables.table import read_table, table_from_lines
from support.matrices import said, write

HEADER = ["id", "site", "age"]
ROWS = [("007", "Malmö", "61"), ("7", None, "48"), ("8", "Genève", "55")]
TEXT = "id,site,age\n007,Malmö,61\n7,,48\n8,Genève,55\n"


def zipped(**members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return content.getvalue()


def workbook(cells):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        book.add_worksheet("About").write(0, 0, "Read the next sheet")
        sheet = book.add_worksheet("Data")
        for place, value in cells.items():
            sheet.write(*place, value)
    return content.getvalue()


def parquet():
    content = io.BytesIO()
    pl.DataFrame(ROWS, schema=HEADER, orient="row").cast({"age": pl.Int32}).write_parquet(content)
    return content.getvalue()


SAVED = {
    "tabs": TEXT.replace(",", "\t"),
    "semicolons": TEXT.replace(",", ";"),
    "spaces": TEXT.replace(",,", ',"",').replace(",", " "),
    "crlf": TEXT.replace("\n", "\r\n"),
    "cr": TEXT.replace("\n", "\r"),
    "no last line end": TEXT.rstrip(),
    "padded": TEXT.replace(",", " , "),
    "quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in TEXT.splitlines()),
    "trailing separators": TEXT.replace("\n", ",,\n"),
    "trailing separators in rows": TEXT.replace("\n", ",\n").replace("age,", "age"),
    "blank rows": "\n" + TEXT.replace("\n", "\n,,\n\n"),
    "title": "Table 1\nPatients, by site\n\n" + TEXT,
    "padded title": "Table 1,,\n,,\n" + TEXT,
    "comments": "# made today\n#Id,Site,Age\n#STRING,STRING,NUMBER\n" + TEXT + "# the end\n",
    "commented header": "#" + TEXT,
    "one comment like a header": "#Identifier,Place,Years\n" + TEXT,
    "quoted comments": '"#Identifier","Place","Years"\n"#1","1","1"\n' + TEXT,
    "markdown fence": f"```csv\n{TEXT}```\n",
    "accents apart, as on macOS": unicodedata.normalize("NFD", TEXT),
    "bom": TEXT.encode("utf-8-sig"),
    "utf-16": TEXT.replace("\n", "\r\n").encode("utf-16"),
    "windows-1252": TEXT.encode("cp1252"),
    "gzip": gzip.compress(TEXT.encode()),
    "bzip2": bz2.compress(TEXT.encode()),
    "xz": lzma.compress(TEXT.encode()),
    "zip": zipped(**{"t.csv": TEXT, "__MACOSX/._t.csv": "x"}),
    "parquet": parquet(),
    "xlsx": workbook(
        {(0, 0): "Table 1", (3, 2): 61, (4, 2): 48, (5, 2): 55}
        | {(2, j): name for j, name in enumerate(HEADER)}
        | {(i + 3, j): row[j] for i, row in enumerate(ROWS) for j in (0, 1)}
    ),
}


@pytest.fixture
def table(tmp_path):
    return lambda content, **options: read_table(write(tmp_path / "table", content), **options)


@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_same_rows(table, way):
    frame = table(SAVED[way]).frame
    assert (frame.columns, frame.rows()) == (HEADER, ROWS)


@pytest.mark.parametrize("way", ["crlf", "cr", "utf-16", "bom", "windows-1252"])
def test_pieces_may_end_anywhere(table, monkeypatch, way):
    for size in range(20, 36, 2):
        monkeypatch.setattr(files, "BLOCK_BYTES", size)
        read = table(SAVED[way])
        assert (read.frame.rows(), read.lines.to_list()) == (ROWS, [2, 3, 4])


@pytest.mark.parametrize("rows", [1, 500])
@pytest.mark.parametrize(
    ("cell", "encoding"),
    [(cell, encoding) for cell in ("\u22120.5", "\u226589", "\u7532") for encoding in ("utf-8", "utf-16")]
    + [(cell, encoding) for cell in ("\u2013", "37°", "É", "±1") for encoding in ("utf-8", "cp1252")],
)
def test_one_odd_character_among_numbers_is_decoded(table, cell, encoding, rows):
    assert table(("a,b\n" + f"1,{cell}\n" * rows).encode(encoding)).frame.rows() == [("1", cell)] * rows


@pytest.mark.parametrize(
    ("top", "header"),
    [
        (" | patient\n", ["column 1", "patient"]),
        ('"" | "patient"\n', ["column 1", "patient"]),
        ("patient\n", ["column 1", "patient"]),
        ("Table 1\n | patient\n", ["column 1", "patient"]),
        ("Table 1\ncode | patient\n", ["code", "patient"]),
        (" | Table 1\nsample | patient\n", ["sample", "patient"]),
    ],
)
def test_a_header_over_two_columns_of_text_is_told_from_a_title(table, top, header):
    frame = table(top + "S1 | P1\nS2 | P2\nS3 | P3\n").frame
    assert (frame.columns, frame.rows()) == (header, [("S1", "P1"), ("S2", "P2"), ("S3", "P3")])


def test_a_frame_may_hold_cbioportals_comments_as_rows():
    frame = pl.DataFrame({"#Patient": ["#STRING", "PATIENT_ID", "P1"], "Years": ["NUMBER", "AGE", "50"]})
    assert read_table(frame).frame.to_dicts() == [{"PATIENT_ID": "P1", "AGE": "50"}]


def test_lone_quotes_are_text(table):
    read = table('id | note | n\nA | "big | 1\nB | plain | 2\nC | 5" | 3\n')
    assert read.frame["note"].to_list() == ['"big', "plain", '5"']


def test_quoted_cells_keep_separators_and_line_breaks(table):
    read = table('id,note,n\nA,"one,\n""two""",1\nB,x,2\n')
    assert read.frame.rows() == [("A", 'one,\n"two"', "1"), ("B", "x", "2")]
    assert read.lines.to_list() == [2, 4]


@pytest.mark.parametrize("note", ["a\nb\nc", "seen\n" + "well " * 30, "a,\n", "\n".join(["seen today"] * 70)])
def test_quoted_cells_may_span_any_number_of_blocks(table, monkeypatch, note):
    monkeypatch.setattr(files, "BLOCK_BYTES", 64)
    monkeypatch.setattr(limits, "LINE_BYTES", 4 * len(note) + 600)
    monkeypatch.setattr("markerhouse.warehouse.sources.tables.grid._HEAD_BYTES", 8 * len(note) + 64)
    read = table("id,note,more,n\n" + "".join(f'{i},"{note}","{note}",1\n' for i in range(200)))
    assert read.frame.rows() == [(str(i), note.strip(), note.strip(), "1") for i in range(200)]
    assert read.lines.to_list() == [2 + i * (1 + 2 * note.count("\n")) for i in range(200)]


@pytest.mark.parametrize("lines", [2, 7, 20, 59, 100])
def test_long_notes_do_not_hide_the_separator(table, lines):
    note = "\n".join(["seen in clinic"] * lines)
    read = table("id,age,note\n" + "".join(f'S{i},50,"{note}"\n' for i in range(70)))
    assert read.frame.rows() == [(f"S{i}", "50", note) for i in range(70)]


@given(st.lists(st.tuples(*[st.text('ab1 ,;\t"é', max_size=5)] * 2), min_size=1), st.sampled_from(",;\t"))
def test_reads_back_what_the_csv_module_writes(rows, separator):
    rows = [(str(i), *row) for i, row in enumerate(rows)]
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=csv.QUOTE_ALL).writerows([HEADER, *rows])
    read = table_from_lines("text", text.getvalue().splitlines())
    assert read.frame.rows() == [tuple(cell.strip() or None for cell in row) for row in rows]


def test_r_header_is_one_short(table):
    assert table("age | er\nP1 | 61 | pos\n").frame.to_dicts() == [
        {"column 1": "P1", "age": "61", "er": "pos"}
    ]
    assert table('"symbol"\n"1_at" "ESR1"\n"2_at" "PGR"\n').frame["symbol"].to_list() == ["ESR1", "PGR"]


def test_preamble_and_no_header(table):
    read = table("#one\n#two\nA | 1\nB | 2\n", header=False)
    assert (read.preamble, read.frame.rows()) == (["#one", "#two"], [("A", "1"), ("B", "2")])


def test_repeated_headers_are_reported_and_cannot_be_found(table):
    read = table("Sample ID,age,age\nA,1,2\n")
    assert "repeats the headers age" in said(read)
    assert read.find("nothing", "sample_id") == "Sample ID"
    with pytest.raises(InputError, match="several columns called age"):
        read.find("age")


def test_short_rows_are_reported_and_long_ones_refused(table):
    assert "1 row of" in said(table("a,b,c\n1,2,3\n4,5\n6,7,8\n"))
    with pytest.raises(InputError, match="line 3"):
        table("a,b\n1,2\n3,4,5\n6,7\n")


@pytest.mark.parametrize(
    ("text", "with_point", "with_comma"),
    [
        ("-.607", -0.607, -0.607),
        ("1e-3", 0.001, 0.001),
        ("1,5", None, 1.5),
        ("1,234", None, 1.234),
        ("1.234", 1.234, None),
        ("1,234.5", 1234.5, 1234.5),
        ("1.234,5", 1234.5, 1234.5),
        ("1 234", 1234, 1234),
        ("\u22122", -2, -2),
        ("inf", None, None),
        ("NaN", None, None),
    ],
)
def test_numbers(text, with_point, with_comma):
    read = [pl.select(to_number(pl.lit(text), comma)).item() for comma in (False, True)]
    assert read == [with_point, with_comma]


def test_the_decimal_comma_needs_a_plain_case(table):
    assert table("id;size\nA;1,234\nB;2,5\n").decimal_comma
    assert not table("id;size\nA;1,234\nB;2,500\n").decimal_comma


def test_missing_tokens():
    cells = pl.Series(["NA", "NaN", "null", "--", None, "[Not Available]", "#N/A", "0", "none"])
    assert pl.select(is_missing(pl.lit(cells))).to_series().to_list() == [True] * 7 + [False] * 2


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n", "Git LFS pointer"),
        ("\n<!DOCTYPE html>\n<html>Not found</html>", "HTML"),
        (SAVED["gzip"][:-12], "cut off"),
        (SAVED["zip"][:-30], "cut off"),
        (SAVED["parquet"][:-9], "cut-off"),
        (zipped(a="1", b="2"), "holds a, b"),
        (b"\x89PNG\0\0\1", "not text"),
        ("", "empty"),
        ("!series_matrix_table_begin\nID_REF | A\n1 | 2\n", "cut off"),
    ],
    ids=range(9),
)
def test_what_is_no_table_is_named(table, content, reason):
    with pytest.raises(InputError, match=reason):
        table(content)


def test_missing_file_and_folder(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        read_table(tmp_path / "absent")
    with pytest.raises(InputError, match="cannot be read as a file"):
        list(read_lines(tmp_path))


@pytest.mark.parametrize(
    ("content", "unit"),
    [
        (lambda: gzip.compress(b"x" * (limits.LINE_BYTES + limits.MIB), 1), "bytes in one line"),
        (lambda: "a," * limits.COLUMNS + "a\n", "columns"),
        (lambda: zipped(**dict.fromkeys(map(str, range(limits.ARCHIVE_MEMBERS + 1)), "")), "archive members"),
        (lambda: gzip.compress(b"a" * 999_999 + b"\n") * 100, "for each byte on disk"),
        (lambda: workbook({(0, 0): "a", (0, 1): "b", (1_000_000, 16_000): 1}), "cells in a sheet"),
    ],
    ids=range(5),
)
def test_limits(table, content, unit):
    with pytest.raises(InputError, match=f"{unit}, which is the limit"):
        table(content())


@pytest.mark.parametrize("limit", ["FILE_BYTES", "TABLE_BYTES", "TABLE_CELLS"])
def test_size_limits(table, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 1000)
    with pytest.raises(InputError, match="more than 1,000"):
        table(gzip.compress(b"a,b\n" * 1000))

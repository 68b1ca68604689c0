"""What stands among a matrix's genes or samples and is neither."""

import numpy as np
import polars as pl
import pytest

from markerhouse.warehouse.errors import InputError
from markerhouse.warehouse.sources.matrices.cnv import read_cnv
from markerhouse.warehouse.sources.options import CnvOptions
from markerhouse.warehouse.sources.tables.files import read_lines
from support.matrices import by_gene, expression, said, write

RANDOM = np.random.default_rng(5)
GENES, SAMPLES = [f"AB{n}" for n in range(12)], list("ABCDEFGHIJKL")
LOGS = RANDOM.normal(8, 1, (12, 12)).round(3)
DECIMALS, FLAGS, SHARES = RANDOM.uniform(1, 9, 12), np.arange(12) % 2, RANDOM.random(12)


def table(corner, rows, columns, values, extras, side):
    parts = [pl.DataFrame(values, columns, orient="row"), pl.DataFrame(extras)]
    return pl.DataFrame({corner: rows}).hstack(parts[side]).hstack(parts[1 - side])


def names(matrix):
    return matrix.genes["name"].to_list(), matrix.samples["sample"].to_list()


@pytest.mark.parametrize("side", [0, 1])
@pytest.mark.parametrize(
    "extras",
    [
        {"futime": DECIMALS, "fustat": FLAGS},
        {"OS.TIME": DECIMALS, "CNSR": FLAGS},
        {"T_DMFS": DECIMALS, "NPI": DECIMALS, "RFS_M": DECIMALS},
        {"risk score": DECIMALS, "REL": FLAGS, "purity": SHARES},
    ],
)
def test_follow_up_is_no_gene_either_way_round(extras, side):
    frame = table("id", SAMPLES, GENES, LOGS, extras, side)
    assert names(expression(frame, genes_in="columns")) == (GENES, SAMPLES)
    turned = frame.transpose(include_header=True, header_name="gene", column_names="id")
    assert names(matrix := expression(turned)) == (GENES, SAMPLES)
    assert all(name in said(matrix) for name in extras)


def test_an_outcome_is_no_gene_in_a_matrix_sorted_by_name():
    outcomes = ["futime", "fustat", "OS", "OS.time", "OS_STATUS", "RFS_MONTHS", "t.dmfs", "survival time"]
    genes = ["A1BG", "FUT1", "FUS", "OS9", "OSM", "DSS1", "EFS", "TIMELESS", "STAT1", "PFN1", "ZZZ3"]
    rows = sorted(genes + outcomes, key=str.lower)
    values = RANDOM.normal(8, 1, (len(rows), len(SAMPLES)))
    matrix = expression(pl.DataFrame(values, SAMPLES, orient="row").insert_column(0, pl.Series("gene", rows)))
    assert sorted(names(matrix)[0]) == sorted(genes)
    assert "Dropped 8 rows of follow-up" in said(matrix)


@pytest.mark.parametrize("side", [0, 1])
@pytest.mark.parametrize(
    "columns",
    [
        "baseMean log2FoldChange lfcSE stat pvalue padj",
        "logFC AveExpr t P.Value adj.P.Val",
        "logFC logCPM LR PValue FDR",
        "TvsN_log2FC TvsN.q_value mean_tumor",
        "Tumor_Avg_(log2) mean_group1 LSMean(A) Ratio(A_vs._B)",
        "pval b se_b var_obs T1_vs_T2",
        "Min Max %CV StdDev rowSums Length(bp)",
    ],
)
def test_statistics_are_no_samples(columns, side):
    frame = table("gene", GENES, SAMPLES, LOGS, dict.fromkeys(columns.split(), DECIMALS), side)
    assert names(expression(frame)) == (GENES, SAMPLES)


def test_columns_unlike_the_rest_are_no_samples():
    extras = {"signif": SHARES, "effect": DECIMALS - 5, "level": DECIMALS}
    assert (
        names(expression(table("gene", GENES, SAMPLES, np.round(2**LOGS), extras, 0), "counts"))[1] == SAMPLES
    )


def test_genes_and_samples_with_like_names_stay():
    genes, samples = (
        ["ER", "HER2", "TIMELESS", "STAT1", "pgr", "OS9"],
        ["TCGA-A8-AFDR-01", "B", "F", "S1_logCPM"],
    )
    frame = pl.DataFrame(LOGS[:6, :4], samples, orient="row").insert_column(0, pl.Series("gene", genes))
    assert names(expression(frame)) == (genes, samples)


@pytest.mark.parametrize("header", ["Code.Class,Name", "kind,target"])
def test_controls_go_before_counts_are_summed(tmp_path, header):
    rows = [f"Endogenous,{gene},5" for gene in GENES] + ["Positive,POS_A(128),900", "Negative,ERCC-00002,3"]
    matrix = expression(write(tmp_path / "m", "\n".join([f"{header},S1", *rows])), "counts")
    assert by_gene(matrix) == {gene: {"S1": round(np.log2(1e6 / 12 + 1), 4)} for gene in GENES}


@pytest.mark.parametrize(
    "samples",
    [["STAT-1", "FDR_2", "P01_SD"], ["A.AVG_Signal", "B2.AVG_Signal"], ["tumor mean", "normal mean"]],
)
@pytest.mark.parametrize("genes", [[*GENES[1:], "EFS"], [*map(str.title, GENES[1:]), "Tyms"]])
def test_genes_and_samples_at_the_edges_stay(genes, samples):
    frame = pl.DataFrame({"gene": genes} | dict(zip(samples, LOGS, strict=False)))
    assert names(expression(frame)) == (genes, samples)


def test_a_column_may_mark_the_controls(tmp_path):
    text = "ProbeName,ControlType,S1\nERCC1,0,1.5\nodd,1,2\nPGR,0,2.5\nDCP_1_0,-1,3\n"
    assert names(expression(write(tmp_path / "m", text))) == (["ERCC1", "PGR"], ["S1"])


def test_depmaps_default_rows_are_read_as_cell_lines(tmp_path):
    text = ",ModelID,IsDefaultEntryForModel,ESR1 (2099)\n0,ACH-000001,No,9\n"
    text += "1,ACH-000001,Yes,5\n2,ACH-000002,Yes,6\n"
    matrix = expression(write(tmp_path / "m", text))
    assert by_gene(matrix) == {"ESR1": {"ACH-000001": 5, "ACH-000002": 6}}
    assert set(matrix.samples["tissue"]) == {"cell_line"}


@pytest.mark.parametrize(
    "header", ["ID | chrom | start | end | num.mark | level", "who | chr | start | end | x | seg.logR"]
)
def test_segments_under_other_headers(tmp_path, header):
    path = write(tmp_path / "a.txt", header + "\nA | 1 | 1 | 400 | 4 | 0.25\nA | 1 | 401 | 900 | 5 | -1\n")
    assert read_cnv(CnvOptions(files=path, build="hg19")).rows["value"].to_list() == [0.25, -1]


@pytest.mark.parametrize("end", ["\n", "\r", "\r\n"])
def test_a_line_break_inside_quotes_ends_no_comment_or_row(tmp_path, end):
    text = (
        '!Series_summary | "one~two, ""2""~~three"\n!Sample_title | "a~b" | "c"\n!series_matrix_table_begin\n'
        '"ID_REF" | "Gene~title" | "S1" | "S2"\n"ESR1" | "x~y" | 1.5 | 2\n!series_matrix_table_end\n'
    )
    path = write(tmp_path / "m", text.replace("~", end))
    assert by_gene(expression(path)) == {"ESR1": {"S1": 1.5, "S2": 2}}
    assert list(read_lines(path))[1] == '!Sample_title\t"a\nb"\t"c"'


def test_several_measures_of_a_sample_are_not_several_samples(tmp_path):
    path = write(tmp_path / "m", "gene,A_count,A_TPM,B_count,B_TPM\nESR1,9,1,8,3\n")
    with pytest.raises(InputError, match=r"--columns: '\*TPM\*', '\*count\*'"):
        expression(path, "linear")
    assert by_gene(expression(path, "linear", columns="*TPM*")) == {"ESR1": {"A_TPM": 1, "B_TPM": 2}}


def test_well_known_genes_in_a_header_are_no_samples(tmp_path):
    path = write(tmp_path / "m", "id,futime,ESR1,PGR,MKI67\nBC1,2.5,1,2,3\nBC2,1.5,4,5,6\n")
    assert names(expression(path)) == (["ESR1", "PGR", "MKI67"], ["BC1", "BC2"])


def test_nanostrings_whole_numbers_are_counts_without_a_zero(tmp_path):
    path = write(tmp_path / "m", "CodeClass,Name,S1\nEndogenous,ESR1,900\nHousekeeping,ACTB,100\n")
    assert "Inferred --scale counts" in said(expression(path, None))


@pytest.mark.parametrize(
    "text",
    [
        "MKI67,PGR,ESR1,futime,id\n3.5,2,1,0.5,S1\n",
        "Class,Name,S1\n-,ESR1,1\n-,PGR,2\n-,MKI67,3.5\n-,,NA\nTotal,,6.5\n",
    ],
)
def test_names_need_not_come_first(tmp_path, text):
    assert by_gene(expression(write(tmp_path / "m", text))) == {
        "ESR1": {"S1": 1},
        "PGR": {"S1": 2},
        "MKI67": {"S1": 3.5},
    }


def test_ids_under_any_name_are_no_sample_among_counts():
    genes, counts = [f"AB{n}" for n in range(200)], RANDOM.poisson(40, (200, 12))
    frame = table("gene", genes, SAMPLES, counts, {"eg": RANDOM.permutation(200) * 37}, 1)
    assert names(expression(frame, "counts"))[1] == SAMPLES

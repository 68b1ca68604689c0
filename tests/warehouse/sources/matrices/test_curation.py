import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from markerhouse.warehouse.errors import InputError, UsageError
from markerhouse.warehouse.sources.matrices.normalize import normalize_quantiles
from support.folders import REFERENCE
from support.matrices import by_gene, expression, said, write

LIMMA = REFERENCE / "normalization"


@pytest.fixture
def file(tmp_path):
    return lambda text: write(tmp_path / f"file{len(list(tmp_path.iterdir()))}", text)


def frame(values, genes=None):
    samples = pl.DataFrame(values, schema=[f"S{j}" for j in range(values.shape[1])], orient="row")
    return samples.insert_column(0, pl.Series("gene", genes or [f"G{i}" for i in range(len(values))]))


@pytest.mark.parametrize("case", ["distinct", "tied", "missing"])
def test_quantile_normalization_equals_limma(case):
    expected = np.genfromtxt(LIMMA / f"{case}_limma.tsv", skip_header=1)[:, 1:]
    np.testing.assert_allclose(expression(LIMMA / f"{case}.tsv", normalize="quantile").values, expected, 1e-5)


def test_quantiles_rank_negative_values_and_both_zeros(file):
    matrix = expression(file("gene,A,B\nW,-3,1\nX,-0.0,2\nY,0,4\nZ,-1,9\n"), normalize="quantile")
    assert matrix.values.T.tolist() == [[-1, 3.25, 3.25, 0.5], [-1, 0.5, 2, 4.5]]


@pytest.mark.parametrize("seed", range(20))
def test_quantiles_equal_brute_force_with_ties_gaps_and_neighbouring_numbers(seed):
    random = np.random.default_rng(seed)
    pool = np.float32([0, -0.0, 1e-45, -1e-45, *random.normal(0, 5, 12)])
    pool = np.r_[pool, np.nextafter(pool, np.float32(99)), np.full(seed % 2 * 8, np.nan, np.float32)]
    values = random.choice(pool, (60, 7))
    known = [column[~np.isnan(column)].astype(float) for column in values.T]
    reference = np.mean([np.quantile(own, np.linspace(0, 1, 60)) for own in known], axis=0)
    expected = np.full(values.shape, np.nan)
    for row, column in np.argwhere(~np.isnan(values)):
        own, value = known[column], values[row, column]
        rank = (own < value).sum() + ((own == value).sum() - 1) / 2
        expected[row, column] = np.quantile(reference, rank / (len(own) - 1))
    normalize_quantiles(values)
    np.testing.assert_allclose(values, expected, atol=1e-5)


def test_median_centring_skips_missing_values(file):
    matrix = expression(file("gene,A,B\nX,1,NA\nY,2,4\nZ,9,7\n"), normalize="median")
    np.testing.assert_array_equal(matrix.values.T, [[-1, 0, 7], [np.nan, -1.5, 1.5]])


@pytest.mark.parametrize(("method", "expected"), [("mean", 4), ("median", 2), ("max", 9)])
def test_repeated_genes_are_collapsed_after_the_log(file, method, expected):
    path = file("gene,A\nESR1,1\nesr1,3\nESR1,511\nESR1,NA\nPGR,NA\nPGR,NA\n")
    matrix = expression(path, "linear", collapse=method)
    assert by_gene(matrix) == {"ESR1": {"A": expected}, "PGR": {"A": None}}
    assert "Collapsed 6 rows into 2 genes" in said(matrix)


def test_repeated_samples_need_a_choice(file):
    path = file("gene,A,B,A\nESR1,1,5,2\n")
    with pytest.raises(InputError, match=r"more than once: A\..*--duplicates"):
        expression(path)
    chosen = [by_gene(expression(path, duplicates=way))["ESR1"] for way in ("first", "mean", "drop")]
    assert chosen == [{"A": 1, "B": 5}, {"A": 1.5, "B": 5}, {"B": 5}]


def test_scales_by_hand(file):
    path = file("gene,A\nX,3\nY,1\nTotal,4\n")
    read = {scale: expression(path, scale) for scale in ("counts", "linear", "log10", "z")}
    expected = [np.log2(750_001), 2, np.log2(1000), 3]
    assert [matrix.values[0, 0] for matrix in read.values()] == pytest.approx(expected)
    assert [matrix.scale for matrix in read.values()] == ["log2", "log2", "log2", "z"]


def test_a_few_negative_linear_values_are_floored_and_many_refused():
    values = np.full((20, 2), 255.0)
    values[0, 0] = -7
    matrix = expression(frame(values), "linear")
    assert matrix.values[0].tolist() == [0, 8]
    assert "Floored 1 negative value" in said(matrix)
    values[:10] = -7
    with pytest.raises(InputError, match="negative"):
        expression(frame(values), "linear")


def simulated(kind):
    random = np.random.default_rng(1)
    log2 = random.normal(7, 2.5, (1200, 1)) + random.normal(0, 1, (1200, 12))
    centred = log2 - log2.mean(axis=1, keepdims=True)
    return {
        "log2": log2,
        "linear": np.round(2**log2, 1),
        "counts": random.poisson(2**log2 / 8),
        "z": centred / centred.std(axis=1, keepdims=True),
        "log10": np.abs(log2) / np.log2(10),
        "narrow ratios": centred * 0.3,
        "unlogged ratios": 2**centred,
        "whole intensities": np.round(2**log2) + 20,
        "some samples logged": np.hstack([2**log2, log2]),
        "missing as a code": np.where(centred > 3, -999, log2),
    }[kind]


@pytest.mark.parametrize("scale", ["log2", "linear", "counts", "z"])
def test_plain_scales_are_inferred(scale):
    assert f"Inferred --scale {scale}:" in said(expression(frame(simulated(scale)), None))


@pytest.mark.parametrize(
    "kind",
    [
        "log10",
        "narrow ratios",
        "unlogged ratios",
        "whole intensities",
        "some samples logged",
        "missing as a code",
    ],
)
def test_unclear_scales_are_never_guessed(kind):
    with pytest.raises(InputError, match="--scale"):
        expression(frame(simulated(kind)), None)


def test_files_and_options_that_disagree_on_scale_are_refused():
    with pytest.raises(InputError, match="the same one"):
        expression(frame(simulated("log2")), None, normals=frame(simulated("linear")))
    with pytest.raises(InputError, match="too high for --scale log2"):
        expression(frame(simulated("linear")), "log2")


def test_normals_named_like_tumors_are_other_samples_of_those_patients(file):
    matrix = expression(file("gene,P1,P2\nX,1,2\nY,3,4\n"), normals=file("gene,P1,N\nY,6,8\nX,5,7\n"))
    assert by_gene(matrix)["X"] == {"P1": 1, "P2": 2, "P1_normal": 5, "N": 7}
    assert matrix.samples["tissue"].to_list() == ["tumor", None, "normal", "normal"]
    assert matrix.samples["patient"].to_list() == ["P1", None, "P1", None]


def test_tumors_and_normals_are_normalized_together(file):
    matrix = expression(file("gene,T\nX,1\nY,3\n"), normals=file("gene,N\nX,7\nY,5\n"), normalize="quantile")
    assert by_gene(matrix) == {"X": {"T": 3, "N": 5}, "Y": {"T": 5, "N": 3}}


def test_files_of_other_samples_stand_side_by_side(file):
    first = file("gene,A\nX,1\nY,2\nZ,3\n")
    assert by_gene(expression([first, file("gene,B\nY,5\nX,4\n")])) == {
        "X": {"A": 1, "B": 4},
        "Y": {"A": 2, "B": 5},
        "Z": {"A": 3, "B": None},
    }
    with pytest.raises(InputError, match="more than once: A"):
        expression([first, first])


def test_the_same_samples_on_two_platforms_are_collapsed_over_all_probes(file):
    probes = file("probe,symbol\na_at,ESR1\nb_at,ESR1\nc_at,ESR1\nd_at,PGR\nAFFX-1,PGR\n")
    chips = [file("ID_REF,A,B\na_at,1,2\nb_at,2,4\nAFFX-1,0,0\n"), file("ID_REF,B,A\nc_at,9,6\nd_at,8,7\n")]
    assert by_gene(expression(chips, probes=probes)) == {"ESR1": {"A": 3, "B": 5}, "PGR": {"A": 7, "B": 8}}


SPOTS = "ID_REF | A\n1 | 1\n2 | 3\n3 | 5\n4 | 7\n5 | 9\n"
PLATFORM = (
    "^PLATFORM = GPL1\n#ID = spot\n!platform_table_begin\nID | Gene Title | Gene Symbol | UniGene symbol\n"
    '1 | 5" end | ESR1 | x\n2 | a | ESR1 | x\n3 | b | A /// B | x\n4 | c |  | x\n!platform_table_end\n'
)
PROBE_TABLES = {
    "soft": PLATFORM,
    "family": "^SERIES = GSE1\n!series_table_begin\nid | age\n1 | 50\n!series_table_end\n" + PLATFORM,
    "probemap": "#id | gene | chromStart\n1 | ESR1 | 3\n2 | ESR1 | 4\n3 | A,B | 5\n",
    "bars": "ID,symbol\n1,ESR1\n2,ESR1|2099\n3,A|B\n",
    "a row for each gene": "symbol,probe_id\nESR1,1\nESR1,1\nESR1,2\nA,3\nB,3\n",
    "assignments": "ID | gene_assignment\n1 | a // ESR1 // x /// b // ESR1 // y\n2 | a // ESR1\n4 | ---\n",
}


@pytest.mark.parametrize("kind", PROBE_TABLES)
def test_probe_tables(file, kind):
    assert by_gene(expression(file(SPOTS), probes=file(PROBE_TABLES[kind]))) == {"ESR1": {"A": 2}}


def test_probes_to_entrez_ids_or_a_chosen_column(file):
    spots, probes = file(SPOTS), file("probe,n,EntrezID,mine\n1,9,2099,PGR\n2,9,NA,NA\n3,9,NA,NA\n")
    assert expression(spots, probes=probes).genes.rows() == [("2099", "2099", "2099")]
    assert by_gene(expression(spots, probes=probes, symbol_column="Mine")) == {"PGR": {"A": 1}}
    with pytest.raises(UsageError, match="Did you mean mine"):
        expression(spots, probes=probes, symbol_column="mien")


def test_the_wrong_platform_is_refused(file):
    with pytest.raises(InputError, match=r"No row .*\(1, 2, 3\).*\(a_at\)"):
        expression(file(SPOTS), probes=file("probe,symbol,start\na_at,ESR1,1\n"))
    with pytest.raises(InputError, match="platform GPL2"):
        expression(file('!Sample_platform_id | "GPL2"\n' + SPOTS), probes=file(PLATFORM))


def test_spot_numbers_cannot_pass_for_entrez_ids(file):
    assert expression(file(SPOTS)).genes["name"][0] == "probe_1"


@settings(max_examples=15)
@given(
    st.integers(0, 10**6), st.sampled_from(["mean", "median", "max"]), st.sampled_from(["quantile", "median"])
)
def test_the_order_of_rows_and_columns_changes_no_bit(seed, collapse, normalize):
    random = np.random.default_rng(seed)
    values = np.round(random.lognormal(3, 3, (30, 5)), 1)
    values[random.random(values.shape) < 0.1] = np.nan
    ordered = frame(values, [f"{random.choice(['G', 'g'])}{random.integers(12)}" for _ in values])
    shuffled = ordered[random.permutation(30)].select("gene", *random.permutation(ordered.columns[1:]))
    results = []
    for source in (ordered, shuffled):
        matrix = expression(source, "counts", collapse=collapse, normalize=normalize)
        rows, columns = matrix.genes["name"].arg_sort(), matrix.samples["sample"].arg_sort()
        results.append((matrix.genes[rows].rows(), matrix.values[np.ix_(rows, columns)]))
    assert results[0][0] == results[1][0]
    np.testing.assert_array_equal(results[0][1], results[1][1])


def test_a_row_of_totals_is_no_sample(file):
    matrix = expression(file("Sample ID,ESR1,PGR\nA,1.5,2.5\nB,2.5,1\nTotal,4,3.5\n"))
    assert matrix.samples["sample"].to_list() == ["A", "B"]


def test_natural_logs(file):
    assert by_gene(expression(file(f"gene,A\nESR1,{np.log(8)}\n"), "ln")) == {"ESR1": {"A": 3}}


def test_a_dim_array_with_a_high_floor_could_have_either_base():
    values = np.random.default_rng(0).uniform(3, 11.5, 10_000)
    frame = pl.DataFrame({"probe": [f"{n}_at" for n in range(len(values))], "A": values})
    with pytest.raises(InputError, match=r"--scale log2\|ln\."):
        expression(frame, None)


def test_a_floor_admits_intensities_with_many_negatives_but_not_logs(file):
    intensities = file("gene,A,B\nESR1,-200,1023\nPGR,-3,7\n")
    with pytest.raises(InputError, match="--floor"):
        expression(intensities, "linear")
    matrix = expression(intensities, None, floor=15)
    assert by_gene(matrix) == {"ESR1": {"A": 4, "B": 10}, "PGR": {"A": 4, "B": 4}}
    assert "Floored 3 values at 15" in said(matrix)
    with pytest.raises(InputError, match="If they are logged"):
        expression(file("gene,A,B\nESR1,-2.5,1.5\n"), None, floor=0)
    with pytest.raises(UsageError, match="for linear values"):
        expression(intensities, "counts", floor=0)


def test_one_matrix_takes_its_probes_from_several_tables(file):
    tables = [file("probe,symbol\na_at,ESR1\nb_at,PGR\n"), file("ID,Gene symbol\nc_at,ESR1\nb_at,PGR\n")]
    matrix = expression(file("probe,A\na_at,1\nb_at,5\nc_at,3\nd_at,9\n"), probes=tables)
    assert by_gene(matrix) == {"ESR1": {"A": 2}, "PGR": {"A": 5}}
    assert "lacks 1 row" in said(matrix)


def test_spot_numbers_take_only_the_table_of_their_platform(tmp_path):
    tables = [
        write(tmp_path / "GPL1.txt", "ID,symbol\n1,ESR1\n"),
        write(tmp_path / "GPL2.txt", "ID,symbol\n1,PGR\n2,AURKA\n"),
    ]
    named, nameless = (write(tmp_path / name, "ID_REF,A\n1,5\n2,6\n") for name in ("GSE9-GPL1.txt", "a.txt"))
    assert by_gene(expression(named, probes=tables)) == {"ESR1": {"A": 5}}
    with pytest.raises(InputError, match="Give the annotation of GPL1"):
        expression(named, probes=tables[1])
    with pytest.raises(InputError, match="spot numbers"):
        expression(nameless, probes=tables)
    with pytest.raises(InputError, match="lists only 1 of the 3"):
        expression(write(tmp_path / "b.txt", "ID_REF,A\n1,5\n2,6\n3,7\n"), probes=tables[0])

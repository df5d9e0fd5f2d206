"""Tables give the same result however they are saved, or are refused by cause."""

import gzip
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import pymc_gibbsfa as gfa
from pymc_gibbsfa import Spectrum
from pymc_gibbsfa.readers.tables import read_table_matrix
from tests.table_files import SAVINGS, as_text, cells, read, write

MATRIX = "plot,oak,ash,Érable,yew\nA,3,0,1,0\nB,1,0,0,0\nC,12,2,0,0\nD,0,1,0,0\n"
PLOTS = Spectrum({1: 1, 2: 1, 3: 1}, 4)
PAIRS = "plot,species,count\nA,oak,3\nA,Érable,1\nB,oak,1\nC,oak,2\nC,ash,2\nD,ash,1\nD,yew,0\n"
BLOCKS = Spectrum.partition({1: 2, 4: 1, 28: 1})
CASES = {
    "matrix": (MATRIX, {}, PLOTS),
    "transposed": (as_text(zip(*cells(MATRIX), strict=True)), {"individuals": "columns"}, PLOTS),
    "pairs": (PAIRS, {"format": "pairs"}, PLOTS),
    "spectrum": (
        "allele_count,n_sites\n0,900\n1,40\n2,9\n7,1\n",
        {"format": "spectrum", "n": 10},
        Spectrum({1: 40, 2: 9, 7: 1}, 10, unit="chromosomes"),
    ),
    "abundances": ("abundance\n1\n4\n28\n0\n1\n", {"format": "abundances"}, BLOCKS),
    "labelled": ("species,count\na,1\nb,4\nc,28\nd,1\n", {"format": "abundances"}, BLOCKS),
    "histogram": ("j,n_j\n1,2\n4,1\n28,1\n", {"format": "abundance-spectrum"}, BLOCKS),
}


@pytest.mark.parametrize("name", SAVINGS)
@pytest.mark.parametrize("case", CASES)
def test_table_reads_the_same_however_it_is_saved(case, name, tmp_path):
    text, options, expected = CASES[case]
    assert read(write(tmp_path, SAVINGS[name](cells(text)), name), **options) == expected


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le", "mac-roman"])
def test_another_encoding_is_named_as_the_cause_and_then_read(encoding, tmp_path):
    path = write(tmp_path, MATRIX.encode(encoding))
    with pytest.raises(ValueError, match=r"table\.csv: .*encoding="):
        read(path)
    assert read(path, encoding=encoding) == PLOTS


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("1,0,1\n1,0,0\n1,1,0\n0,1,0", {}),
        ("A,1,0,1\nB,1,0,0\nC,1,1,0\nD,0,1,0", {}),
        ("0,1,2,3\n1,0,1,0\n1,0,0,0\n1,1,0,0\n0,1,0,0", {}),
        (",0,1,2\n0,1,0,1\n1,1,0,0\n2,1,1,0\n3,0,1,0", {}),
        ('"a" "b" "c"\n"7" 1 0 1\n"5" 1 0 0\n"9" 1 1 0\n"2" 0 1 0', {}),
        ("a,b,c,\n1,0,1,7\n1,0,0,5\n1,1,0,9\n0,1,0,2", {}),
        ("tube,a,b,c\n1,4,0,1\n2,1,0,0\n3,1,1,0\n4,0,1,0", {}),
        ("site,year,a,b,c\n7,2001,4,0,1\n5,2001,1,0,0\n9,2002,1,1,0\n2,2002,0,1,0", {}),
        ("id,LAT,b,c\nA,1,0,1\nB,1,0,0\nC,1,1,0\nD,0,1,0", {}),
        ("id,a,b,c\n#1,1,0,1\n#2,1,0,0\n#3,1,1,0\n#4,0,1,0", {}),
        ("id,a,b,c\nA,TRUE,FALSE,TRUE\nB,yes,no,no\nC,1.0,2e0,0.0\nD,False,True,False", {}),
        ("id,a,b,c\nA,4,,1\nB,1,,\nC,1,1,\nD,,1,", {}),
        ("id,a,b,c\nA,4,,1\nB,1,0,NA\nC,1,1,0\nD,0,1,0", {"missing": "absent"}),
        ("id,a,b,c,Total\nA,4,0,1,5\nB,1,0,0,1\nC,1,1,0,2\nD,0,1,0,1\nTotal,6,2,1,9", {}),
        ("id,a,b,c,notes\nA,4,0,1,wet\nB,1,0,0,\nC,1,1,0,\nD,0,1,0,see B", {}),
        ("id,a,salt,b,c\nA,4,.5,0,1\nB,1,2,0,0\nC,1,3,1,0\nD,0,3,1,0", {"labels": ["id", "salt"]}),
        (",Plot1,Plot2,Plot3,Plot4\na,1,1,1,0\nb,0,0,1,1\nc,1,0,0,0", {}),
        ("species,2001,2002,2003,2004\na,1,1,1,0\nb,0,0,1,1\nc,1,0,0,0", {}),
        ("CHROM,POS,REF,ALT,w,x,y,z\n1,5,A,C,1,2,1,0\n1,9,G,T,0,0,1,1\n2,7,C,T,1,0,0,0", {}),
        (
            "# Constructed from biom file\n#OTU ID\tw\tx\ty\tz\ttaxonomy\n"
            "7\t1.0\t1.0\t1.0\t0.0\tk; p\n5\t0.0\t0.0\t1.0\t1.0\tk; q\n9\t1.0\t0.0\t0.0\t0.0\tk; p",
            {},
        ),
        ("A,oak\nA,elm\nB,oak\nC,oak\nC,ash\nD,ash\nD,ash", {"format": "pairs"}),
        ("gene,sample\noak,A\nelm,A\noak,B\noak,C\nash,C\nash,D", {"format": "pairs"}),
        ("id,gene\nA,x\nB,x\nC,x\nA,y\nB,y\nA,z\nD,", {"format": "pairs"}),
        ("A,x\nB,x\nC,X\na,y\nB,y\nA,z", {"format": "pairs", "n": 4, "ignore_case": True}),
        (
            "u,v,w\n1,x,A\n2,x,B\n3,x,C\n4,y,A\n5,y,D\n6,z,A",
            {"format": "pairs", "columns": ["w", "v"]},
        ),
        ("1 1\n2 1\n3 1", {"format": "spectrum", "n": 4}),
        (",count\n3,1\n1,1\n2,1", {"format": "spectrum", "n": 4}),
        ('"","Var1","Freq"\n"1","1",1\n"2","2",1\n"3","3",1', {"format": "spectrum", "n": 4}),
        ("sites,carriers\n1,1\n1,2\n1,3\n3,Total", {"format": "spectrum", "n": 4}),
        ("1\n1\n1\n0", {"format": "spectrum", "n": 4}),
        ("77 1 1 1 0", {"format": "spectrum", "n": 4}),
    ],
)
def test_layout_is_understood(text, options, tmp_path):
    assert read(write(tmp_path, text), **options) == PLOTS


@pytest.mark.parametrize(
    "text",
    [
        "1\n4\n28\n1",
        "1,4,28,1",
        "a,b,c,d\n1,4,28,1",
        "a,1\nb,4\nc,28\nd,1\nTotal,34",
        ",0\n0,1\n1,4\n2,28\n3,1",
        '"","x"\n"1",1\n"2",4\n"3",28\n"4",1',
        "genus,species,n\nA,sp.,1\nB,sp.,4\nC,alba,28\nD,alba,1",
    ],
)
def test_layout_of_abundances_is_understood(text, tmp_path):
    assert read(write(tmp_path, text), "abundances") == BLOCKS


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("", {}, "empty"),
        ("id,a,b\n", {}, "no rows"),
        (MATRIX.replace("C,12", "C,0.5"), {}, "Line 4, column 'oak', holds the fraction 0.5"),
        (MATRIX.replace("C,12", "C,-9"), {}, "Line 4, column 'oak', holds -9"),
        (MATRIX.replace("C,12", "C,#REF!"), {}, "not a number"),
        (MATRIX.replace("C,12", "C,"), {}, "Line 4, column 'oak', is empty.*missing='absent'"),
        (MATRIX.replace("C,12", "C,NA"), {"missing": "error"}, "Line 4, column 'oak', is missing"),
        (MATRIX.replace("C,12", "C,1,2"), {}, "Line 4 has 6 cells"),
        (MATRIX.replace("C,12", 'C,"12'), {}, "Line 4 has a stray quote"),
        (MATRIX.replace("C,", "A,"), {}, "Line 4 repeats the name 'A' of line 2"),
        (MATRIX.replace("ash", "oak"), {}, "repeats the name 'oak'"),
        (MATRIX[:-5], {}, "Line 5.*truncated"),
        ("id,a,b,c\nA,x,,1\nB,,x,2\nC,x,x,1", {}, "holds 'x'"),
        ("id,a,b,c\nA,2 g,0,1\nB,1 g,1,2\nC,4 g,1,1", {}, "holds '2 g'"),
        ("id,a,kind,b\nA,1,wet,0\nB,0,dry,1", {}, "column 'kind'"),
        ("x,5,3,9\ny,1,0,2\nz,0,0,1", {}, "header=True"),
        ("tube,a,b\n11,4,0\n15,1,3\n20,1,1", {}, "labels='tube'"),
        (PAIRS, {}, "format='pairs'"),
        ("1\t982\n2\t60\n3\t2", {}, "abundance-spectrum"),
        ("1\n4\n28", {}, "abundances"),
        ("s1,GBR\ns2,YRI", {}, "populations="),
        (MATRIX, {"n": 5}, "n= does not apply to format 'matrix'"),
        (MATRIX, {"sheet": "a"}, "sheet= does not apply"),
        (MATRIX, {"individuals": "plots"}, "'rows' or 'columns'"),
        (MATRIX, {"encoding": "utf-9"}, "encoding"),
        (MATRIX, {"samples": ["A", "Z"]}, "such as 'Z'"),
        (MATRIX, {"samples": ["A", "A"]}, "repeats 'A'"),
        (MATRIX, {"populations": {"Z": "north"}}, "names none"),
        (PAIRS + "D,Oak,1", {"format": "pairs"}, "Line 9.*ignore_case"),
        (PAIRS + ",oak,1", {"format": "pairs"}, "Line 9.*names no individual"),
        (PAIRS, {"format": "pairs", "n": 3}, "lists 4 individuals"),
        ("site,plot,species\nx,A,oak\nx,B,ash", {"format": "pairs"}, "columns="),
        ("plot,species,seen\nA,oak,1\nB,oak,0", {"format": "pairs"}, "columns="),
        ("trap,beetle\nA,x\nB,x", {"format": "pairs"}, "header=True"),
        ("1,5\n2,3", {"format": "spectrum"}, "Pass n="),
        ("1,5\n12,3", {"format": "spectrum", "n": 10}, "Line 2.*frequency '12', but n=10"),
        ("1,5\n2,3\n1,4", {"format": "spectrum", "n": 10}, "Line 3.*repeats the frequency"),
        ("1;5.000\n2;300", {"format": "spectrum", "n": 10}, "thousands"),
        ("1,n/a\n2,3\n3,1", {"format": "spectrum", "n": 10}, "Line 1, column 2"),
        ("1,\n2,3\n3,1", {"format": "spectrum", "n": 10}, "Line 1, column 2, is empty"),
        ("1,9\n2,3\n3+,1", {"format": "spectrum", "n": 10}, "Line 3, column 1"),
        ("9,1\n3,2\n1,3", {"format": "spectrum", "n": 10}, "columns="),
        ("9\n3\n1", {"format": "spectrum", "n": 10}, "no frequencies"),
        ("ca. 12\n3\n1", {"format": "abundances"}, "header=True"),
        ("#REF!\n3\n1", {"format": "abundances"}, "header=True"),
        ("size,count\n1,9\n2,3\n3,1", {"format": "abundances"}, "abundance-spectrum"),
        (PAIRS, {"format": "abundances"}, "Line 4.*repeats 'oak'"),
    ],
)
def test_bad_or_ambiguous_table_is_refused_by_cause(text, options, cause, tmp_path):
    with pytest.raises(ValueError, match=cause):
        read(write(tmp_path, text), **options)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("packed.csv.gz", "truncated"), ("book.xlsx", "damaged"), ("columns.parquet", "damaged")],
)
def test_truncated_container_is_refused(name, cause, tmp_path):
    content = SAVINGS[name](cells(MATRIX))
    with pytest.raises(ValueError, match=f"{name}: .*{cause}"):
        read(write(tmp_path, content[:-30], name))


def test_large_matrix_equals_the_one_in_memory_and_a_late_fault_is_placed(tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame((rng.random((3000, 120)) < rng.random((3000, 1)) ** 4).astype(int))
    frame = frame.add_prefix("s").rename(lambda i: f"g{i}").rename_axis("Gene")
    frame.iloc[2900, 5] = 12
    text = frame.to_csv(sep="\t")
    data = read(write(tmp_path, gzip.compress(text.encode(), 1), "a.Rtab.gz"))
    expected = Spectrum.from_matrix(frame.T > 0)
    assert data == expected
    np.testing.assert_allclose(data.individuals.weights, expected.individuals.weights, atol=1e-9)
    assert data.individuals.names.tolist() == frame.columns.tolist()
    with pytest.raises(ValueError, match="Line 2902, column 's5'"):
        read(write(tmp_path, text.replace("\t12\t", "\t1x\t"), "a.Rtab"))


@pytest.mark.parametrize("case", ["matrix", "pairs", "histogram"])
def test_blocks_and_single_rows_give_the_same_result_or_error(case, tmp_path, monkeypatch):
    text, options, _ = CASES[case]
    header, row = text.split("\n")[:2]
    text = header + "".join(f"\n{i}{row}" for i in range(1, 13)) + "\n"
    monkeypatch.setattr("pymc_gibbsfa.readers.tables.table.HEAD_ROWS", 3)
    monkeypatch.setattr("pymc_gibbsfa.readers.tables.text.LINES_TO_JUDGE", 3)
    monkeypatch.setattr("pymc_gibbsfa.readers.tables.text.BLOCK_CHARACTERS", 20)

    def outcome():
        try:
            data = read(path, **options)
        except ValueError as error:
            return re.findall(r"Line \d+", str(error))[:1]
        return data, data.report, data.individuals and data.individuals.names.tolist()

    rng, pieces = np.random.default_rng(0), re.split("([,\n])", text)
    slips = ["", "\n\n", ",", '"5"', ' "5"', '"', "00", "07", "NA", "é", "Total", "\n# a\n", " "]
    for slip in [*slips, f"\n{header}\n", "\n,,\n"] * 4:
        at = rng.integers(len(pieces) // 2, len(pieces))
        path = write(tmp_path, "".join([*pieces[:at], slip, *pieces[at + 1 :]]))
        by_block = outcome()
        with monkeypatch.context() as patch:
            patch.setattr("pymc_gibbsfa.readers.tables.text.TextRows.take_blocks", lambda *_: ())
            assert outcome() == by_block


def test_pangenome_without_rare_genes_says_so(tmp_path):
    text = "Gene" + "".join(f"\ts{i}" for i in range(12))
    text += "".join(f"\ng{i}" + "\t1" * 6 + "\t0" * 6 for i in range(60))
    assert "rare genes" in read(write(tmp_path, text, "a.Rtab")).report.obstacles[0]


def test_missing_cells_make_strata(tmp_path):
    data = read(write(tmp_path, MATRIX.replace("B,1,0", "B,1,NA")))
    assert [(x.n, x.counts) for x in data.strata] == [(3, {2: 1}), (4, {1: 1, 3: 1})]
    np.testing.assert_allclose(data.individuals.call_rate, [1, 2 / 3, 1, 1])
    assert data.individuals.features.tolist() == [2, 1, 2, 1]


def test_samples_and_populations_choose_rows(tmp_path):
    path, panel = write(tmp_path, MATRIX), write(tmp_path, "A n\nB n\nC s\nZ s", "panel.txt")
    assert read(path, samples=["D", "C"]) == Spectrum({1: 1, 2: 1}, 2)
    assert read(path, samples=write(tmp_path, "D\n\nC \n", "names.txt"), unit="carriers").n == 2
    groups = read(path, populations=panel)
    assert groups == {"n": Spectrum({1: 1, 2: 1}, 2), "s": Spectrum({1: 2}, 1)}
    assert groups["n"].individuals.singletons.tolist() == [1, 0]
    assert "Left out 1 samples not in the panel: D" in repr(groups["s"])


def test_labelled_matrix_keeps_names_and_missing_cells(tmp_path):
    path = write(tmp_path, MATRIX.replace("B,1,0", "B,1,NA"))
    matrix = read_table_matrix(path, "matrix", samples=["B", "C"])
    assert (matrix.samples.tolist(), matrix.features.name.tolist()) == (["B", "C"], ["oak", "ash"])
    assert matrix.carried.toarray().tolist() == [[True, False], [True, True]]
    assert matrix.missing.toarray().tolist() == [[False, True], [False, False]]
    with pytest.raises(ValueError, match="no matrix"):
        read_table_matrix(write(tmp_path, "1\n2"), "abundances")


def test_sheet_must_be_chosen_among_several(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "a.xlsx") as book:
        for size in (2, 3):
            frame = pd.DataFrame(np.eye(size), columns=list("abc")[:size])
            frame.to_excel(book, sheet_name=f"of {size}")
    with pytest.raises(ValueError, match=r"sheet=.*'of 2', 'of 3'"):
        read(path)
    assert read(path, sheet="of 3") == read(path, sheet=1) == Spectrum({1: 3}, 3)


def test_parquet_keeps_its_index_and_its_nulls(tmp_path):
    frame = pd.DataFrame({"a": [True, True, False], "b": [2, None, 0]}, index=[31, 7, 12])
    frame.to_parquet(tmp_path / "a.parquet")
    data = read(tmp_path / "a.parquet")
    assert data.individuals.names.tolist() == ["31", "7", "12"]
    assert [(x.n, x.counts) for x in data.strata] == [(2, {1: 1}), (3, {2: 1})]


def test_spectrum_that_ends_abruptly_is_read_as_cut(tmp_path):
    counts = {j: 10_000 // j for j in range(1, 101)}
    path = write(tmp_path, as_text(counts.items()))
    assert read(path, "spectrum", n=5000) == Spectrum(counts, 5000, largest=100)
    assert read(path, "spectrum", n=5000, largest=5000).largest is None
    assert read(path, "spectrum", n=5000, largest=99).report.set_aside == {
        "feature beyond the cut": 100
    }
    assert read(write(tmp_path, "1,9000\n2,200\n3,20"), "spectrum", n=5000).largest is None


def test_dadi_spectrum_is_cut_below_its_masked_entry(tmp_path):
    path = write(tmp_path, '# simulated\n5 unfolded "A"\n9.5 50 20 10 3\n1 0 0 0 1\n', "a.fs")
    assert read(path) == Spectrum({1: 50, 2: 20, 3: 10}, 4, largest=3, unit="chromosomes")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("4 unfolded\n0 5.5 2 1\n1 0 0 1", "fractional"),
        ("4 folded\n0 5 0 0\n1 0 1 1", "folded"),
        ("2 2 unfolded\n0 5 2 1\n1 0 0 1", "joint"),
        ("4 unfolded\n0 5 2 1\n1 1 0 1", "singletons are masked"),
        ("4 unfolded\n0 5 2", "truncated"),
    ],
)
def test_dadi_spectrum_that_no_model_fits_is_refused(text, cause, tmp_path):
    with pytest.raises(ValueError, match=cause):
        read(write(tmp_path, text, "a.fs"))


@pytest.mark.parametrize(
    "text",
    [
        "s1 GBR\ns2 \tGBR\ns3  YRI",
        "s1 \tGBR\n\ns2 \tGBR\ns3 \tYRI\ns3\tYRI\ns4\t",
        "sample\tpop\tsuper_pop\tgender\t\t\ns1\tGBR\tEUR\tmale\ns2\tGBR\tEUR\tmale\ns3\tYRI\tAFR\tmale",
        "Our cohort\n\nPopulation;Sample ID\nGBR;s1\nGBR;s2\nYRI;s3",
        "#IID\tgroup\ns1\tGBR\ns2\tGBR\ns3\tYRI",
        "f1 s1 GBR\nf1 s2 GBR\nf2 s3 YRI",
        ",sample,site\n0,s1,GBR\n1,s2,GBR\n2,s3,YRI",
    ],
)
def test_panel_is_read_with_or_without_a_header(text, tmp_path):
    assert gfa.read_panel(write(tmp_path, text, "a.panel")) == {
        "s1": "GBR",
        "s2": "GBR",
        "s3": "YRI",
    }


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("s1 A\ns2 A\ns1 B", "Line 3.*second population"),
        ("s1 GBR\ns2 gbr", "only in case"),
        ("s1\ns2", "two columns"),
        ("sample,sex,town\ns1,f,X", "columns="),
    ],
)
def test_bad_panel_is_refused(text, cause, tmp_path):
    with pytest.raises(ValueError, match=cause):
        gfa.read_panel(write(tmp_path, text, "a.panel"))


@pytest.mark.parametrize("name", ["plain.csv", "book.xlsx", "columns.parquet"])
def test_name_like_a_url_is_a_local_path(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(FileNotFoundError):
        read(f"file://data/{name}")
    (folder := tmp_path / "file:" / "data").mkdir(parents=True)
    write(folder, SAVINGS[name](cells(MATRIX)), name)
    assert read(f"file://data/{name}") == PLOTS


def test_reading_a_table_imports_no_pymc(tmp_path):
    script = "import sys, pymc_gibbsfa as g; g.read(sys.argv[1]); exit('pytensor' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script, write(tmp_path, MATRIX)]).returncode == 0


def test_a_list_of_saved_spectra_is_added_up(tmp_path):
    table = write(tmp_path, "plot,oak,ash\nA,1,0\nB,1,1\n")
    part, paths = gfa.read(table), [tmp_path / "one.tsv", tmp_path / "two.spectrum"]
    for path in paths:
        part.save(path)
    assert gfa.read(paths) == part + part
    assert gfa.read(paths, largest=1) == (part + part).cut(1)
    with pytest.raises(ValueError, match="either genotypes or saved spectra"):
        gfa.read([paths[0], table])
    part.subsample(1).save(paths[1])
    with pytest.raises(ValueError, match=r"two\.spectrum does not add to .*one\.tsv"):
        gfa.read(paths)

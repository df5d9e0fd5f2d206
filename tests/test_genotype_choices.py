"""The options of gfa.read for genotypes and allele counts."""

from dataclasses import replace

import numpy as np
import pytest

import pymc_gibbsfa as gfa
from pymc_gibbsfa.data.calls import spectrum_from_calls
from tests import genotype_files as files
from tests.genotype_files import assert_identical, copies, expected, simulate, write, write_text

RECORDS = simulate(7)
PANEL = {f"s{i}": "AB"[i % 2] for i in range(60)}


@pytest.fixture(scope="module", params=["a.vcf", "a.bcf", "a.vcz"])
def path(request, tmp_path_factory):
    return write(RECORDS, tmp_path_factory.mktemp("cohort") / request.param)


def test_samples(path, tmp_path):
    (tmp_path / "keep.txt").write_text("s65\r\ns3 \r\n\r\ns9\r\n")
    for samples in [["s65", "s3", "s9"], tmp_path / "keep.txt"]:
        data = gfa.read(path, samples=samples)
        assert data == expected(RECORDS, [3, 9, 65])
        assert data.individuals.names.tolist() == ["s3", "s9", "s65"]


def test_regions_count_from_one_and_bed_files_from_zero(path, tmp_path):
    (tmp_path / "mask.bed").write_text("track name=x\n1\t5001\t20001\n1\t7000\t9000\n2 0 100000\n")
    inside = RECORDS[6:21] + RECORDS[75:100]
    assert gfa.read(path, regions=tmp_path / "mask.bed") == expected(inside)
    assert gfa.read(path, regions="chr1:6,001-20,001,2:1-99001") == expected(inside)
    outside = gfa.read(path, exclude_regions=str(tmp_path / "mask.bed"))
    assert outside == expected(RECORDS[:6] + RECORDS[21:75] + RECORDS[100:])


def test_populations(path, tmp_path):
    (tmp_path / "a.panel").write_text("".join(f"{x}\t{y}\n" for x, y in PANEL.items()) + "z\tC\n")
    data = gfa.read(path, populations=tmp_path / "a.panel")
    assert data == {
        "A": expected(RECORDS, slice(0, 60, 2)),
        "B": expected(RECORDS, slice(1, 60, 2)),
    }
    assert "Left out 10 samples" in repr(data["A"]) and "lacks 1 samples" in repr(data["A"])


def test_private_variants(path):
    carried = copies(RECORDS)[0][:60] > 0
    data = gfa.read(path, populations=PANEL, private=True, missing="absent")
    assert data["A"] == gfa.Spectrum.from_matrix(carried[::2, ~carried[1::2].any(axis=0)])
    assert data["A"].k > 0


def test_classes(path):
    parts = {kind: [x for x in RECORDS if x.kind == kind] for kind in [".", "INDEL", "SNP"]}
    assert gfa.read(path, classes="VT") == {kind: expected(x) for kind, x in parts.items()}
    both = gfa.read(path, classes="VT", populations=PANEL)
    assert both["B", "SNP"] == expected(parts["SNP"], slice(1, 60, 2))


def test_filters_and_thresholds(path):
    allowed = ["PASS", ".", "low"]
    assert gfa.read(path, keep_filtered="low") == expected(RECORDS, filters=allowed)
    assert gfa.read(path, keep_filtered=True) == expected(RECORDS, filters=[*allowed, "low;far"])
    assert gfa.read(path, min_dp=10, min_gq=20) == expected(RECORDS, floors=(10, 20))
    assert gfa.read(path, min_gq=200) == expected(RECORDS, floors=(0, 200))
    assert gfa.read(path, largest=3) == expected(RECORDS).cut(3)


def test_every_allele_is_counted_or_set_aside(path):
    data = gfa.read(path, exclude_regions="chr2:1-90000")
    alleles = sum(len(x.alts) for x in RECORDS)
    assert data.k + sum(data.report.set_aside.values()) == alleles
    assert "Read 150 records" in repr(data) and "failed FILTER" in repr(data)


def test_the_matrix_is_labelled(path):
    matrix = gfa.read_matrix(path, samples=["s1", "s66"], min_dp=10)
    carried, called = (x[[1, 66]] > 0 for x in copies(RECORDS, floors=(10, 0)))
    seen = carried.any(axis=0)
    assert np.array_equal(matrix.carried.toarray(), carried[:, seen])
    assert np.array_equal(matrix.missing.toarray(), ~called[:, seen])
    sites = [
        [x.chromosome, x.position, "A", alt]
        for x in RECORDS
        for alt in x.alts
        if x.filter in ("PASS", ".") and alt not in ("*", "<NON_REF>")
    ]
    assert matrix.features.to_numpy().tolist() == [sites[i] for i in np.flatnonzero(seen)]
    assert matrix.samples.tolist() == ["s1", "s66"]


def test_a_list_of_files_is_matched_by_sample_name(path, tmp_path):
    first = write(RECORDS[:75], tmp_path / "1.bcf")
    second = write_text(files.vcf_text(RECORDS[75:], slice(None, None, -1)), tmp_path / "2.vcf")
    assert_identical(gfa.read([first, second]), gfa.read(path))
    write_text(files.vcf_text(RECORDS[75:], slice(1, None)), second)
    with pytest.raises(ValueError, match=r"1.bcf and .*2.vcf have different samples: s0"):
        gfa.read([first, second])
    assert gfa.read([first, second], samples=["s1", "s2"]) == expected(RECORDS, [1, 2])
    with pytest.raises(ValueError, match="listed twice"):
        gfa.read([first, str(first)])


@pytest.mark.parametrize("unit", ["carriers", "chromosomes"])
def test_a_merge_of_single_sample_files_reads_as_the_joint_file(tmp_path, unit):
    whole = [replace(x, calls=x.calls.clip(0)) for x in simulate(8, plain=True)]
    rng = np.random.default_rng(0)
    whole = [
        replace(x, depths=np.where(x.calls.any(1)[:, None], rng.integers(50, size=(70, 2)), -1))
        for x in whole
    ]
    merged = [replace(x, calls=np.where(x.calls.any(1)[:, None], x.calls, -1)) for x in whole]
    joint, path = write(whole, tmp_path / "joint.vcf"), write(merged, tmp_path / "merged.vcf")
    for options in [{}, {"min_gq": 20}, {"samples": ["s1", "s2"]}]:
        data = gfa.read(path, unit=unit, **options)
        assert data == gfa.read(joint, unit=unit, **options)
        assert "merge of single-sample files" in repr(data)
    assert gfa.read(path, missing="strata") == expected(merged)
    assert gfa.read_matrix(path).missing.nnz == 0


def test_sparse_calls_are_not_taken_for_a_merge(tmp_path):
    rng, records = np.random.default_rng(0), simulate(9, plain=True, most_alts=1)
    for record in records:
        record.calls[rng.random(70) < 0.9] = -1
    assert gfa.read(write(records, tmp_path / "a.vcf")) == expected(records)


INFO = {"AC": "A", "AN": "1", "AC_afr": "A", "AN_afr": "1", "EUR_AC": "A", "EUR_AN": "1"}


def sites(*lines, fields=INFO, header=""):
    """Each line is "CHROM POS REF ALT FILTER INFO"."""
    for key, number in fields.items():
        header += f'##INFO=<ID={key},Number={number},Type=Integer,Description="">\n'
    rows = [f"{c}\t{p}\t.\t{r}\t{a}\t.\t{f}\t{i}\n" for c, p, r, a, f, i in map(str.split, lines)]
    return f"{files.HEADER}{header}{files.COLUMNS}\n{''.join(rows)}"


@pytest.mark.parametrize("name", ["a.vcf", "a.bcf"])
def test_allele_counts(tmp_path, name):
    lines = [
        "chr1 1 A C,G PASS AC_afr=1,0;AN_afr=40;AC=1,300;AN=1000;nhomalt=0,40;EUR_AC=0,2;EUR_AN=8",
        "chr1 2 A C PASS AN=500;AC=2;nhomalt=1;AC_afr=2;AN_afr=20",
        "chr1 3 A C low AC=1;AN=2000;nhomalt=0",
        "chr1 4 A C PASS .",
    ]
    path = write_text(sites(*lines, fields=INFO | {"nhomalt": "A"}), tmp_path / name)
    assert gfa.read(path) == spectrum_from_calls([1, 260, 1], [500, 500, 250], 500)
    assert gfa.read(path).report.set_aside["allele without counts in INFO"] == 1
    alleles = {"unit": "chromosomes"}
    counts = [1, 300, 2], [1000, 1000, 500]
    assert gfa.read(path, n=1200, **alleles) == spectrum_from_calls(*counts, 1200, **alleles)
    absent = gfa.Spectrum({1: 1, 2: 1, 300: 1}, 1000, **alleles)
    assert gfa.read(path, missing="absent", **alleles) == absent
    assert gfa.read(path, populations=True) == {
        "afr": spectrum_from_calls([1, 2], [40, 20], 40, **alleles),
        "EUR": gfa.Spectrum({2: 1}, 8, **alleles),
    }


@pytest.mark.parametrize(
    ("info", "options", "message"),
    [
        ("AC=5;AN=4", {}, "chr1:1 has counts that do not fit"),
        ("AC=1,1;AN=4", {}, "one count for each ALT"),
        ("AC=0.5;AN=4", {}, "AC=0.5"),
        ("AC=1;AN=4", {"unit": "carriers"}, "Pass unit='chromosomes'"),
        ("AC=1;AN=4", {"populations": ["sas"]}, "It has afr, EUR"),
        ("AC=1;AN=4", {"samples": ["a"]}, "samples= does not apply"),
        ("AC=1;AN=4", {"n": 3}, "up to 4 chromosomes called, but n=3"),
        ("AC=1;AN=4", {"n": 9, "missing": "error"}, "AN varies"),
        (".", {}, "does not tell the number of chromosomes"),
    ],
)
def test_bad_allele_counts_are_named(tmp_path, info, options, message):
    with pytest.raises(ValueError, match=message):
        gfa.read(write_text(sites(f"chr1 1 A C . {info}"), tmp_path / "a.vcf"), **options)


def test_a_catalogue_matches_however_a_variant_is_written(tmp_path):
    ours = [
        "chr1 5 AT A,CT,GT . AC=1,2,3;AN=20",
        "chr1 9 A C . AC=4;AN=20",
        "chr2 1 A C . AC=5;AN=20",
    ]
    known = ["1 5 a c PASS .", "1 5 A G PASS AC=0", "1 9 A C low AC=1", "1 4 GAT GA . AC=9"]
    path, catalogue = (write_text(sites(*x), tmp_path / f"{len(x)}.vcf") for x in (ours, known))
    data = gfa.read(path, exclude=catalogue)
    assert data.counts == {3: 1, 4: 1, 5: 1}
    assert data.report.set_aside == {"allele that the catalogue has": 2}
    assert "no variant on chromosome 2" in repr(data)
    with pytest.raises(ValueError, match="has no variant on 2"):
        gfa.read(path, exclude=catalogue, regions="2")


def test_a_catalogue_with_genotypes_holds_what_its_samples_carry(tmp_path):
    records = simulate(1, plain=True, most_alts=1)
    few = write_text(files.vcf_text(records, slice(3)), tmp_path / "few.vcf")
    carried = copies(records)[0] > 0
    new = gfa.Spectrum.from_matrix(carried[:, ~carried[:3].any(axis=0)])
    bed = write(records, tmp_path / "a.bed")
    assert gfa.read(bed, exclude=few, missing="absent") == new
    bim = bed.with_suffix(".bim")
    bim.write_text(bim.read_text().replace("C\tA", "A\tC"))  # as PLINK 1 may order them
    assert gfa.read(bed, exclude=few, missing="absent") == new


@pytest.mark.parametrize("name", ["a.vcf", "a.bcf"])
def test_classes_follow_the_allele(tmp_path, name):
    header = (
        '##INFO=<ID=CSQ,Number=.,Type=String,Description="From VEP. Format: Allele|Consequence">\n'
        '##INFO=<ID=T,Number=A,Type=String,Description="">\n'
        '##INFO=<ID=DB,Number=0,Type=Flag,Description="">\n'
    )
    lines = [
        "chr1 1 AT A,ATT . AC=1,2;AN=9;T=del,ins;CSQ=-|frameshift,TT|intron&splice,TT|intron",
        "chr1 2 A C,G . DB;AC=3,4;AN=9;T=snv,.;CSQ=G|intron",
    ]
    path = write_text(sites(*lines, header=header), tmp_path / name)

    def classes(field):
        return {label: list(x.counts) for label, x in gfa.read(path, classes=field).items()}

    assert classes("T") == {"del": [1], "ins": [2], "snv": [3], ".": [4]}
    assert classes("DB") == {".": [1, 2], "DB": [3, 4]}
    by_effect = {"frameshift": [1], "intron": [2, 4], "splice": [2], ".": [3]}
    assert classes("CSQ/Consequence") == by_effect
    with pytest.raises(ValueError, match="It lists Allele, Consequence"):
        classes("CSQ")


def test_too_many_classes_are_refused(tmp_path):
    lines = [f"chr1 {i} A C . AC=1;AN={i}" for i in range(1, 600)]
    with pytest.raises(ValueError, match="more than 500 values"):
        gfa.read(write_text(sites(*lines), tmp_path / "a.vcf"), classes="AN")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"samples": ["s1", "nobody"]}, "lacks 1 of the samples: nobody"),
        ({"samples": ["s1", "s1"]}, "repeats 's1'"),
        ({"samples": []}, "is empty"),
        ({"populations": {"x": "A"}}, "names none of the samples"),
        ({"populations": ["A"]}, "panel file"),
        ({"private": True}, "needs populations"),
        ({"regions": "chr7"}, "No record .* lies in regions"),
        ({"regions": "chr1:9-3"}, "not of the form"),
        ({"classes": "XY"}, "declares no INFO field 'XY'. It has VT"),
        ({"min_gq": -1}, "whole number"),
        ({"n": 100}, "n= does not apply"),
        ({"sheet": 1}, "sheet= does not apply"),
        ({"missing": "drop"}, "missing is"),
        ({"unit": "people"}, "unit is"),
        ({"format": "sam"}, "format is one of"),
    ],
)
def test_a_bad_option_is_named(tmp_path, options, message):
    with pytest.raises(ValueError, match=message):
        gfa.read(write(RECORDS[:3], tmp_path / "a.vcf"), **options)


def test_an_option_that_a_format_cannot_honour_is_refused(tmp_path):
    with pytest.raises(ValueError, match="min_gq= needs GQ"):
        gfa.read(write(simulate(0, plain=True, most_alts=1), tmp_path / "a.bed"), min_gq=20)
    (tmp_path / "a.csv").write_text("id,x,y\na,1,0\nb,1,1\n")
    assert gfa.read(tmp_path / "a.csv").counts == {1: 1, 2: 1}
    assert gfa.read_matrix(tmp_path / "a.csv").carried.toarray().tolist() == [[1, 0], [1, 1]]
    with pytest.raises(ValueError, match="regions= does not apply"):
        gfa.read(tmp_path / "a.csv", regions="1")


def test_a_url_is_not_a_file(tmp_path):
    with pytest.raises(FileNotFoundError, match="Only local files"):
        gfa.read(write(RECORDS, tmp_path / "a.vcf").as_uri())

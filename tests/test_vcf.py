import gzip

import cyvcf2
import pytest

import pymc_gibbsfa as gfa

HEADER = """##fileformat=VCFv4.3
##contig=<ID=1>
##FILTER=<ID=low,Description="Low quality">
##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">
##FORMAT=<ID=DP,Number=1,Type=Integer,Description="Depth">
#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\ta\tb\tc
"""


def text(*records):
    """Each record is "ALT FILTER FORMAT call call call"."""
    lines = []
    for position, record in enumerate(records, 1):
        alt, status, *calls = record.split()
        lines.append("\t".join(["1", str(position), ".", "A", alt, ".", status, ".", *calls]))
    return HEADER + "".join(line + "\n" for line in lines)


@pytest.fixture
def read(tmp_path):
    def read(content, name="cohort.vcf", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return gfa.read(tmp_path / name, **options)

    return read


@pytest.mark.parametrize(
    ("record", "counts"),
    [
        ("C PASS GT 0/1 1|1 0/0", {2: 1}),
        ("C . GT:DP 1/1:9 0/0:3 0/0:4", {1: 1}),
        ("C low GT 0/1 0/1 ./.", {}),
        ("C,G,T PASS GT 1/2 0/2 0/0", {1: 1, 2: 1}),
        ("*,C,<NON_REF>,<*> PASS GT 1/2 3/4 0/1", {1: 1}),
        ("<DEL> PASS GT 0/1 0/1 0/1", {3: 1}),
        (". PASS GT 0/0 0/0 0/0", {}),
        ("C PASS GT 1 0/0/1 0", {2: 1}),
        ("C PASS GT 0/0/0/0/0/1 |0|1 /1", {3: 1}),
        ("C PASS GT 1 0/0/1 0/.", {2: 1}),
    ],
)
def test_a_feature_is_a_passing_alt_allele_with_a_carrier(read, record, counts):
    assert read(text(record)) == gfa.Spectrum(counts, n=3)


CLEAN = text("C PASS GT 0/1 1/1 0/0", "C,G PASS GT 0/0 1/2 0/0")


def test_a_record_without_calls_adds_nothing_and_a_file_of_them_is_refused(read):
    assert read(text("C PASS DP 1 2 3", "C PASS GT 0/1 0/0 0/0")) == gfa.Spectrum({1: 1}, n=3)
    with pytest.raises(ValueError, match="No sample is called"):
        read(text("C PASS DP 1 2 3"))


def test_each_individual_is_summarized(read):
    rows = read(CLEAN).individuals
    assert rows.names.tolist() == ["a", "b", "c"]
    assert (rows.features.tolist(), rows.singletons.tolist()) == ([1, 3, 0], [0, 2, 0])


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (gzip.compress(CLEAN.encode()), "cohort.vcf.gz"),
        (CLEAN, "COHORT é.VCF"),
        (CLEAN.replace("\n", "\r\n"), "cohort.vcf"),
        (CLEAN.rstrip(), "cohort.vcf"),
        (CLEAN.replace("\n", "\n\n"), "cohort.vcf"),
        ("\ufeff" + CLEAN.replace("0\n", "0\t\n"), "cohort.vcf"),
    ],
)
def test_the_way_a_file_was_saved_does_not_matter(read, content, name):
    assert read(content, name) == read(CLEAN)


def test_bcf(read, tmp_path):
    expected, source = read(CLEAN), cyvcf2.VCF(tmp_path / "cohort.vcf")
    writer = cyvcf2.Writer(str(tmp_path / "cohort.bcf"), source, mode="wb")
    for record in source:
        writer.write_record(record)
    writer.close()
    assert gfa.read(tmp_path / "cohort.bcf") == expected


def test_missing_calls_count_as_absent_only_when_asked(read):
    content = text("C PASS GT 0/0 0/1 0/0", "C PASS GT 1/. ./. 1/1")
    assert read(content).strata == (gfa.Spectrum({2: 1}, n=2), gfa.Spectrum({1: 1}, n=3))
    assert read(content, missing="absent") == gfa.Spectrum({1: 1, 2: 1}, n=3)
    with pytest.raises(ValueError, match=r"the first at 1:2 in sample a.*missing='absent'"):
        read(content, missing="error")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("a,b\n1,0\n", "valid VCF header"),
        (HEADER.replace("\tFORMAT\ta\tb\tc", ""), "no samples"),
        (CLEAN.replace("\tc\n", "\ta \n"), "duplicated sample name: samples 1 and 3 .* 'a'"),
        (CLEAN.replace("\t", " "), "with tabs between them"),
        (CLEAN.replace("\n", "\r"), "CR alone"),
        (CLEAN[:60], "cut short inside its header"),
        (CLEAN[:-3], "record at 1:2 has no line end"),
        (CLEAN[:-2], "record at 1:2 has no line end|malformed call '0/'"),
        (CLEAN.replace("1\t2\t", "1\t2e3\t"), "1:2e3 has a position"),
        (CLEAN + CLEAN, "fileformat.* has 1 columns"),
        (text("C low GT 0/1 0/0 0/0 0/0"), "record at 1:1 has 13 columns, not 12"),
        (text("C PASS GT 0/1 0/300 0/0"), "record at 1:1 has a call that names allele"),
        (text("C PASS GT 0/2 0/0 0/0"), "names allele 2"),
        (text("C PASS GT 0/1 0/0 0/0", "C PASS GT 0/1 0/0"), "record at 1:2 has 11 columns"),
        (text("C PASS GT 0/x 0/0 0/0"), "1:1 has the malformed call '0/x' for sample a"),
    ],
)
def test_bad_file_is_named(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


def test_truncated_download_is_an_error(read):
    packed = gzip.compress(text(*["C PASS GT 0/1 0/0 0/0"] * 50_000).encode())
    with pytest.raises(ValueError, match="cut short"):
        read(packed[: len(packed) // 2], "cohort.vcf.gz")


def test_format_comes_from_the_name_or_the_keyword(read, tmp_path):
    with pytest.raises(ValueError, match="format='vcf'"):
        read(CLEAN, "cohort.calls")
    assert read(CLEAN, "cohort.txt", format="vcf").k == 3
    with pytest.raises(FileNotFoundError):
        gfa.read(tmp_path / "nothing.vcf")

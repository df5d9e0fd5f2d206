"""What real files hold beside the common case, and what must not be mistaken for something else."""

import gzip
import struct
from dataclasses import replace

import numpy as np
import pytest
import zarr

import pymc_gibbsfa as gfa
from tests import genotype_files as files
from tests.genotype_files import expected, simulate, write, write_text

BOTH = ["a.vcf", "a.bcf"]
FIELDS = "".join(
    f'##FORMAT=<ID={key},Number={number},Type={kind},Description="">\n'
    for key, number, kind in [("DS", 1, "Float"), ("LAA", ".", "Integer")]
)


def vcf(*lines, header=""):
    """Each line is "ALT INFO FORMAT" and the cells of three samples."""
    rows = [
        "\t".join(["chr1", str(i), ".", "A", alt, ".", ".", *rest]) + "\n"
        for i, (alt, *rest) in enumerate(map(str.split, lines), 1)
    ]
    return f"{files.HEADER}{FIELDS}{header}{files.COLUMNS}\tFORMAT\ta\tb\tc\n{''.join(rows)}"


def copies(path, **options):
    return gfa.read_matrix(path, unit="chromosomes", **options).carried.toarray().T.tolist()


def test_a_call_may_lead_with_its_phase(tmp_path):
    text = vcf("C . GT |0|1 /1/1 |0", "C . GT:DP /0/0|1:3 |.:3 |1:3")
    assert copies(write_text(text, tmp_path / "a.vcf")) == [[1, 2, 0], [1, 0, 1]]


@pytest.mark.parametrize("name", BOTH)
def test_gt_is_found_among_other_fields(tmp_path, name):
    lines = ["C . DP:GT 9:0/1 2:1/1 9", "C,G . GT:LAA:DP 0/2:2:9 0/0 1/2:1,2:."]
    path = write_text(vcf(*lines), tmp_path / name)
    assert copies(path) == [[1, 2, 0], [0, 0, 1], [1, 0, 1]]
    assert copies(path, min_dp=5)[0] == [1, 0, 0]


def test_a_byte_order_mark_and_crlf_change_nothing(tmp_path):
    records = simulate(0, n=5)
    text = "\ufeff" + files.vcf_text(records).replace("\n", "\r\n")
    data = gfa.read(write_text(text, tmp_path / "a.vcf.bgz"), min_gq=20)
    assert data == expected(records, floors=(0, 20)) and data.individuals.names[-1] == "s4"


@pytest.mark.parametrize("name", BOTH)
def test_reference_blocks_are_no_features(tmp_path, name):
    lines = ["<NON_REF> . GT 0/0 0/0 ./.", ". . GT 0/0 0/0 0/0", "C,<*> . GT 0/1 0/2 0/0"]
    assert copies(write_text(vcf(*lines), tmp_path / name)) == [[1, 0, 0]]


@pytest.mark.parametrize("name", BOTH)
def test_a_file_without_calls_is_not_one_without_variants(tmp_path, name):
    for line in ["C . DS 0.9 0 2", "C,<NON_REF> . GT:DP ./.:9 ./.:9 ./.:9"]:
        with pytest.raises(ValueError, match=f"No sample is called .*{name}"):
            gfa.read(write_text(vcf(line), tmp_path / name))
    data = gfa.read(write_text(vcf("C . DS 1 0 2", "C . GT 0/1 0/0 0/0"), tmp_path / name))
    assert (data.k, data.report.set_aside) == (1, {"allele at which nobody is called": 1})


@pytest.mark.parametrize("name", BOTH)
def test_genotypes_of_local_alleles_are_refused(tmp_path, name):
    header = '##FORMAT=<ID=LGT,Number=1,Type=String,Description="">\n'
    text = vcf("C . GT 0/1 0/0 0/0", "C,G . LGT:LAA 0/1:2 0/0:. 0/0:.", header=header)
    with pytest.raises(ValueError, match=r"chr1:2 has no GT.*LGT"):
        gfa.read(write_text(text, tmp_path / name))


@pytest.mark.parametrize("name", BOTH)
def test_classes_are_percent_decoded(tmp_path, name):
    text = vcf("C VT=a%2Cb%3Dc GT 0/1 0/0 0/0", "C VT=50%253D%41 GT 0/1 0/0 0/0")
    assert set(gfa.read(write_text(text, tmp_path / name), classes="VT")) == {"a,b=c", "50%3D%41"}


def test_a_line_may_be_longer_than_a_batch(tmp_path):
    text = vcf(*[f"C VT={'x' * size} GT 0/1 0/0 1/1" for size in [1, 5_000_000, 1, 1]])
    assert gfa.read(write_text(text, tmp_path / "a.vcf"), cores=8).counts == {2: 4}


def bcf(genotypes, *, status=b"\x11\x00", contig=4, position=6, numbered=True):
    """One record of three samples, as writers other than htslib may encode it."""
    declared = ["FILTER=<ID=low", "FORMAT=<ID=GT", "contig=<ID=chr2"]
    lines = [f"##{x}{f',IDX={i}' * numbered}>" for x, i in zip(declared, [9, 2, 4], strict=True)]
    header = "\n".join([*lines, f"{files.COLUMNS}\tFORMAT\ta\tb\tc\n\0"]).encode()
    site = struct.pack("<iiifHHI", contig, position, 1, 0, 0, 2, 3 | 1 << 24)
    site, calls = site + b"\x07\x17A\x17C" + status, b"\x11\x02" + genotypes
    record = struct.pack("<II", len(site), len(calls)) + site + calls
    return b"BCF\2\2" + struct.pack("<I", len(header)) + header + record


@pytest.mark.parametrize("kind", [1, 2, 3])
@pytest.mark.parametrize("status", [b"\x00", b"\x01", b"\x11\x00", b"\x12\x00\x00"])
def test_bcf_numbers_may_have_any_width(tmp_path, kind, status):
    dtype = np.dtype(f"<i{2**kind // 2}")
    missing = np.iinfo(dtype).min  # BCF 2.1 pads with it, and 2.2 with the next number
    calls = bytes([0x20 | kind]) + np.array([3, 5, 4, missing, 2, missing + 1], dtype).tobytes()
    for options in [{}, {"numbered": False, "contig": 0}]:
        (tmp_path / "a.bcf").write_bytes(bcf(calls, status=status, **options))
        data = gfa.read(tmp_path / "a.bcf", unit="chromosomes", regions="2:7")
        assert data == gfa.Spectrum({2: 1}, 4, unit="chromosomes")


@pytest.mark.parametrize(
    "record",
    [bcf(b"\x17011"), bcf(b"\x11\2\4\4", contig=1), bcf(b"\x11\2\4\4", position=-5)],
    ids=["text in GT", "unknown contig", "negative position"],
)
def test_a_bcf_record_that_adds_up_may_still_be_corrupt(tmp_path, record):
    (tmp_path / "a.bcf").write_bytes(record)
    with pytest.raises(ValueError, match=r"a\.bcf: the record at .* is corrupt"):
        gfa.read(tmp_path / "a.bcf")


@pytest.mark.parametrize("name", ["a.vcf", "raw.bcf"])
def test_any_cut_inside_a_record_is_named(tmp_path, name):
    text = vcf("C . GT 0/1 0/0 0/0", "C . GT 0/1 0/0 1/1")
    first = write_text(vcf("C . GT 0/1 0/0 0/0"), tmp_path / name).stat().st_size
    data = write_text(text, tmp_path / name).read_bytes()
    for size in range(first + 1, len(data.removesuffix(b"\n"))):
        (tmp_path / name).write_bytes(data[:size])
        with pytest.raises(ValueError, match=rf"{name}.*(record at c|at byte {size})"):
            gfa.read(tmp_path / name)


def test_an_empty_file_is_named(tmp_path):
    (tmp_path / "a.bcf").touch()
    with pytest.raises(ValueError, match=r"a\.bcf is empty"):
        gfa.read(tmp_path / "a.bcf")


def plink(tmp_path, edit, chromosomes=("1",), **options):
    records = simulate(0, n=7, sites=40, plain=True, most_alts=1)
    records = [
        replace(x, chromosome=chromosomes[i % len(chromosomes)]) for i, x in enumerate(records)
    ]
    files._write_bed(records, path := tmp_path / "a.bed", **options)
    for suffix, change in edit.items():
        path.with_suffix(suffix).write_text(change(path.with_suffix(suffix).read_text()))
    return path, records


@pytest.mark.parametrize("alleles", ["0\t1", ".\t."])
def test_a_bim_need_not_know_the_bases(tmp_path, alleles):
    path, records = plink(tmp_path, {".bim": lambda x: x.replace("C\tA", alleles)})
    assert gfa.read(path) == expected(records)


def test_a_negative_position_tells_plink_to_ignore_a_variant(tmp_path):
    path, records = plink(tmp_path, {".bim": lambda x: x.replace("\t1001\t", "\t-1001\t")})
    assert gfa.read(path) == expected(records[:1] + records[2:])
    assert gfa.read(path).report.set_aside["allele at a negative position"] == 1
    text = vcf("C . GT 0/1 0/0 0/0").replace("chr1\t1", "chr1\t-1")
    with pytest.raises(ValueError, match="not a whole number"):
        gfa.read(write_text(text, tmp_path / "a.vcf"))


def test_the_header_of_a_fam_is_no_sample(tmp_path):
    path, records = plink(tmp_path, {".fam": lambda x: "FID IID PAT MAT SEX PHENO\n" + x})
    assert gfa.read(path) == expected(records)


def test_samples_of_one_individual_differ_by_sid(tmp_path):
    path = write(simulate(0, n=3, plain=True), tmp_path / "a.pgen")
    path.with_suffix(".psam").write_text("#IID SID\na 1\na 2\nb 1\n")
    assert gfa.read(path).individuals.names.tolist() == ["a_1", "a_2", "b_1"]


def test_plinks_chromosome_23_is_x(tmp_path):
    path, records = plink(tmp_path, {}, ["1", "23"], sex=[2] * 7)
    on_x = write([replace(x, chromosome="chrX") for x in records[1::2]], tmp_path / "x.vcf")
    for options in [{"exclude_regions": "chrX"}, {"exclude_regions": 23}, {"exclude": on_x}]:
        assert gfa.read(path, **options) == expected(records[::2])
    assert gfa.read(path, regions=["1", "X"]) == expected(records)
    assert "No variant lies in exclude_regions" in repr(gfa.read(path, exclude_regions="Y"))


def test_the_first_version_of_vcf_zarr(tmp_path):
    records = simulate(0, n=5)
    group = zarr.open_group(path := write(records, tmp_path / "a.vcz"))
    for what in ["contig", "filter"]:
        group.attrs[f"{what}s"] = group[f"{what}_id"][:].tolist()
        del group[f"{what}_id"]
    group.create_array("call_DP", data=group["call_DP"][:][..., None], overwrite=True)
    assert gfa.read(path, min_dp=10) == expected(records, floors=(10, 0))


@pytest.mark.parametrize("name", ["sample_id", "variant_position", "filter_id", "call_genotype"])
def test_zarr_arrays_must_fit_together(tmp_path, name):
    group = zarr.open_group(path := write(simulate(0, n=5), tmp_path / "a.vcz"))
    group.create_array(name, data=group[name][:-1], overwrite=True)
    with pytest.raises(ValueError, match=r"a\.vcz is corrupt: \w+ has the shape"):
        gfa.read(path)


def test_a_zarr_row_on_no_contig_is_named(tmp_path):
    zarr.open_group(path := write(simulate(0, n=5), tmp_path / "a.vcz"))["variant_contig"][70] = -1
    with pytest.raises(ValueError, match=r"a\.vcz is corrupt: row 70"):
        gfa.read(path, regions="1")


def test_a_damaged_mask_is_named(tmp_path):
    path, mask = write(simulate(0, n=5), tmp_path / "a.vcf"), tmp_path / "mask.bed.gz"
    whole = gzip.compress(b"chr1 0 5000\nchr1 9\n")
    for data, cause in [(whole, "Line 2 should hold"), (whole[:-12], "It is truncated")]:
        mask.write_bytes(data)
        with pytest.raises(ValueError, match=rf"mask\.bed\.gz: {cause}"):
            gfa.read(path, regions=mask)


def masked(n, rate, fixed, seed=0):
    """Joint calls, missing at random. A share of the sites differ from the reference in all."""
    rng, records = np.random.default_rng(seed), []
    for site in range(600):
        calls = (rng.random((n, 2)) < (1 if rng.random() < fixed else rng.beta(0.3, 1))).astype(int)
        calls[rng.random(n) > rate] = -1
        records.append(files.Record("chr1", site + 1, ["C"], "PASS", ".", calls, None))
    return records


@pytest.mark.parametrize(
    ("n", "rate", "fixed"),
    [(2, 0.2, 0), (3, 0.2, 0), (10, 0.1, 0), (3, 0.8, 0.98), (40, 0.9, 0.99), (40, 0.4, 0.99)],
)
def test_joint_calls_are_not_taken_for_a_merge(tmp_path, n, rate, fixed):
    records = masked(n, rate, fixed)
    assert gfa.read(write(records, tmp_path / "a.vcf")) == expected(records)


@pytest.mark.parametrize(("n", "fixed"), [(2, 0), (3, 0.9), (40, 0), (40, 0.9)])
def test_a_merge_is_known_in_small_or_saturated_cohorts(tmp_path, n, fixed):
    joint = masked(n, 1, fixed)
    merged = [replace(x, calls=np.where(x.calls.any(1)[:, None], x.calls, -1)) for x in joint]
    assert gfa.read(write(merged, tmp_path / "a.vcf")) == expected(joint)


def test_a_sample_name_is_matched_as_it_looks(tmp_path):
    text = vcf("C . GT 0/1 0/0 0/0").replace("\ta\tb", "\tRe\u0301 1\tb  2")
    (tmp_path / "a.panel").write_text("Re\u0301 1\tA\nb  2\tA\nc\tB\n", encoding="utf-8")
    parts = gfa.read(write_text(text, tmp_path / "a.vcf"), populations=tmp_path / "a.panel")
    assert parts["A"].n == 2


@pytest.mark.parametrize("name", ["a.tsv", "a.csv.gz", "a.spectrum"])
@pytest.mark.parametrize("options", [{}, {"largest": 60}, {"unit": "chromosomes", "largest": 2}])
def test_what_was_read_is_saved_whole(tmp_path, name, options):
    text = files.vcf_text(simulate(0)).replace("\ts1\t", '\t=É,"x\\,-1;\t')
    data = gfa.read(write_text(text, tmp_path / "a.vcf"), **options)
    data.save(tmp_path / name)
    again = gfa.read(tmp_path / name)
    assert again == data and again.report == data.report
    if data.individuals:
        files.assert_identical(again, data)


@pytest.mark.parametrize("name", ["a.vcf.gz", "a.bed", "a.tsv.bgz", "a.xlsb"])
def test_a_spectrum_is_not_saved_where_it_would_not_read_back(tmp_path, name):
    with pytest.raises(ValueError, match="saved as text"):
        gfa.Spectrum({1: 1}, 2).save(tmp_path / name)

"""Every format gives the counts of the definition, however the work is split, or says why not."""

import shutil
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest

import pymc_gibbsfa as gfa
from pymc_gibbsfa.data.calls import spectrum_from_calls
from pymc_gibbsfa.readers.genotypes import plink, schedule, stream
from pymc_gibbsfa.readers.genotypes.formats import open_source
from pymc_gibbsfa.readers.genotypes.regions import Regions
from tests import genotype_files as files
from tests.genotype_files import assert_identical, copies, expected, simulate, write

RICH = ["a.vcf", "a.vcf.gz", "a.vcf.bgz", "a.bcf", "raw.bcf", "a.vcz"]
ALL = [*RICH, "a.bed", "a.pgen"]


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(stream, "SMALLEST_SPAN", 1)
    monkeypatch.setattr(plink, "TEXT_BYTES", 500)


def cohort(name, seed=0, **options):
    return simulate(seed, plain=name not in RICH, most_alts=1 if name == "a.bed" else 3, **options)


@pytest.mark.parametrize("n", [3, 64, 131])
@pytest.mark.parametrize("name", ALL)
def test_counts_are_those_of_the_definition(tmp_path, name, n):
    records = cohort(name, seed=n, n=n)
    path, (carried, called) = write(records, tmp_path / name), copies(records)
    assert gfa.read(path, cores=1) == expected(records)
    assert gfa.read(path, missing="absent") == gfa.Spectrum.from_matrix(carried > 0)
    alleles = gfa.read(path, unit="chromosomes")
    counts = carried.sum(axis=0), called.sum(axis=0)
    assert alleles == spectrum_from_calls(*counts, alleles.n, unit="chromosomes")
    assert alleles.n == (3 if name in RICH else 2) * n
    matrix = gfa.read_matrix(path, unit="chromosomes")
    assert np.array_equal(matrix.carried.toarray(), carried[:, carried.any(axis=0)])


@pytest.mark.parametrize("name", ["a.vcf", "a.bed"])
def test_individuals_are_summarized_as_the_matrix_is(tmp_path, name):
    records = cohort(name, n=131)
    carried, called = (x > 0 for x in copies(records))
    carried, called = (x[:, carried.any(axis=0)] for x in (carried, called))
    rows = gfa.read(write(records, tmp_path / name)).individuals
    likely = carried | (~called & (2 * carried.sum(axis=0) > called.sum(axis=0)))
    plain, filled = (gfa.Spectrum.from_matrix(x).individuals for x in (carried, likely))
    assert np.array_equal(rows.features, plain.features)
    assert np.array_equal(rows.singletons, plain.singletons)
    np.testing.assert_allclose(rows.weights, filled.weights, atol=1e-9)
    np.testing.assert_allclose(rows.call_rate, called.mean(axis=1))


@pytest.mark.parametrize("name", ["a.vcf", "a.bcf", "a.vcz"])
def test_hundreds_of_alleles(tmp_path, name):
    records = simulate(1, sites=12, most_alts=300)
    assert max(len(x.alts) for x in records) == 300
    assert gfa.read(write(records, tmp_path / name)) == expected(records)


@pytest.mark.parametrize("name", ALL)
def test_the_number_of_cores_does_not_matter(tmp_path, name):
    path = write(cohort(name), tmp_path / name)
    assert len(open_source(path, None).pieces(8, None)) > 1 or name == "a.vcf.gz"
    for cores in [2, 7, 40]:
        assert_identical(gfa.read(path, cores=cores), gfa.read(path, cores=1))


def test_a_cut_may_fall_on_any_byte(tmp_path):
    for name in ["a.vcf", "raw.bcf"]:
        source = open_source(write(simulate(2, n=2, sites=4), tmp_path / name), None)
        size = source.path.stat().st_size
        for cut in range(source.header_size, size):
            spans = stream.Span(0, cut, source.header_size), stream.Span(cut, size, None)
            batches = [batch for span in spans for batch in source.batches(span)]
            assert [x for batch in batches for x in batch.positions] == [1, 1001, 2001, 3001]


def test_a_dask_cluster_gives_the_identical_result(tmp_path):
    distributed = pytest.importorskip("distributed")
    records = simulate(3)
    paths = [write(records[:70], tmp_path / "a.bcf"), write(records[70:], tmp_path / "a.vcf.bgz")]
    options = {"populations": {f"s{i}": "AB"[i % 2] for i in range(70)}, "min_gq": 10}
    free_port = {"dashboard_address": "127.0.0.1:0"}
    setup = {"n_workers": 2, "threads_per_worker": 2, "host": "127.0.0.1"}
    with (
        distributed.LocalCluster(
            dashboard_address=None, scheduler_kwargs=free_port, **setup
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        spread = gfa.read(paths, client=client, **options)
        counts = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert min(counts.values()) > 0 and sum(counts.values()) > 2
    for population, data in gfa.read(paths, cores=1, **options).items():
        assert_identical(spread[population], data)


@pytest.mark.skipif(not shutil.which("bcftools"), reason="It makes the index.")
@pytest.mark.parametrize(
    ("name", "kind"), [("a.vcf.bgz", "-t"), ("a.vcf.bgz", "-c"), ("a.bcf", "-c")]
)
def test_an_index_spares_reading_and_changes_nothing(tmp_path, name, kind):
    path = write(simulate(4, sites=400), tmp_path / name)
    choices = ["chr2", "chr1:16001-17001,chr2:300001-", "chr1:150001"]
    scanned = [gfa.read(path, regions=regions) for regions in choices]
    subprocess.run(["bcftools", "index", kind, path], check=True)
    for regions, data in zip(choices, scanned, strict=True):
        assert_identical(gfa.read(path, regions=regions, cores=3), data)
    (span,) = open_source(path, None).pieces(1, Regions("chr2"))
    assert span.size < 0.6 * path.stat().st_size


@pytest.mark.parametrize("name", [x for x in ALL if x != "a.vcz"])
@pytest.mark.parametrize("share", [0.02, 0.5, 0.99])
def test_a_truncated_file_is_named(tmp_path, name, share):
    path = write(cohort(name), tmp_path / name)
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(ValueError, match=rf"{name}.*cut short"):
        gfa.read(path)


def test_a_bgzip_file_cut_between_blocks_and_lines_is_named(tmp_path):
    (tmp_path / "a.vcf.gz").write_bytes(
        b"".join(files.bgzip_blocks(files.vcf_text(simulate(0)).encode())[:-1])
    )
    with pytest.raises(ValueError, match="end-of-file marker"):
        gfa.read(tmp_path / "a.vcf.gz")


@pytest.mark.parametrize("name", ["a.vcf.gz", "a.vcf.bgz", "a.bcf"])
def test_a_damaged_byte_is_named(tmp_path, name):
    data = bytearray(write(cohort(name), tmp_path / name).read_bytes())
    data[len(data) // 2 : len(data) // 2 + 20] = bytes(range(20))
    (tmp_path / name).write_bytes(data)
    with pytest.raises(ValueError, match=rf"{name} is cut short or corrupt between bytes"):
        gfa.read(tmp_path / name)


def test_a_bcf_record_with_a_wrong_length_is_never_passed_over(tmp_path):
    source = open_source(write(simulate(5, sites=20), tmp_path / "raw.bcf"), None)
    data = source.path.read_bytes()
    for end in source.record_ends(data[source.header_size :], True)[:-1] + source.header_size:
        source.path.write_bytes(data[:end] + bytes([data[end] ^ 1]) + data[end + 1 :])
        with pytest.raises(ValueError, match=r"record at chr.*corrupt"):
            gfa.read(source.path, cores=10)


def test_an_absent_zarr_chunk_is_not_read_as_the_reference(tmp_path):
    path = write(simulate(0), tmp_path / "a.vcz")
    assert gfa.read(shutil.make_archive(path, "zip", path)) == gfa.read(path)
    (path / "call_genotype" / "1.0.0").unlink()
    with pytest.raises(ValueError, match="call_genotype is absent or corrupt from row 64"):
        gfa.read(path)


@pytest.mark.parametrize("name", ["a.bed", "a.pgen"])
def test_plink_tables_must_fit(tmp_path, name):
    path = write(cohort(name), tmp_path / name)
    table = path.with_suffix(".bim" if name == "a.bed" else ".pvar")
    table.write_text("\n".join(table.read_text().splitlines()[:-1]))
    with pytest.raises(ValueError, match="149 variants"):
        gfa.read(path)
    table.unlink()
    with pytest.raises(FileNotFoundError, match=f"needs {table.name}"):
        gfa.read(path)


def test_a_fam_that_lost_one_sample_is_named(tmp_path):
    fam = write(cohort("a.bed"), tmp_path / "a.bed").with_suffix(".fam")
    fam.write_text("\n".join(fam.read_text().splitlines()[:-1]))
    with pytest.raises(ValueError, match="more than the 69 samples"):
        gfa.read(tmp_path / "a.bed")


def test_a_bim_may_have_spaces_and_blank_lines(tmp_path):
    path = write(cohort("a.bed"), tmp_path / "a.bed")
    clean, bim = gfa.read(path, regions="2"), path.with_suffix(".bim")
    bim.write_text(" " + bim.read_text().replace("\t", "  ").replace("\n", " \r\n\r\n"))
    assert_identical(gfa.read(path, regions="2"), clean)


def test_plink_males_have_one_x(tmp_path):
    calls = np.array([[1, 1], [0, 0], [0, 1], [0, 1]])
    records = [files.Record(name, 1, ["C"], "PASS", ".", calls, None) for name in ["1", "23"]]
    files._write_bed(records, tmp_path / "a.bed", sex=[1, 1, 1, 2])
    strata = gfa.read(tmp_path / "a.bed", unit="chromosomes").strata
    assert [(x.n, x.counts) for x in strata] == [(4, {2: 1}), (8, {4: 1})]


@pytest.mark.parametrize(("name", "library"), [("a.pgen", "pgenlib"), ("a.vcz", "zarr")])
def test_a_missing_library_names_its_extra(tmp_path, monkeypatch, name, library):
    path = write(cohort(name), tmp_path / name)
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(ImportError, match=rf"pip install '\.\[{library[:4]}\]'"):
        gfa.read(path)


def test_memory_does_not_grow_with_the_variants(tmp_path):
    header, _, body = files.vcf_text(simulate(0, n=300, sites=50)).partition("s299\n")
    peaks = []
    for repeats in [1, 100, 400]:
        (tmp_path / "a.vcf").write_text(header + "s299\n" + body * repeats)
        tracemalloc.start()
        gfa.read(tmp_path / "a.vcf", cores=1)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.2 * peaks[1]


def test_only_long_work_shows_progress(tmp_path, monkeypatch, capsys):
    path = write(simulate(0), tmp_path / "a.vcf")
    for quiet, progressbar, shown in [(600, True, False), (0, False, False), (0, True, True)]:
        monkeypatch.setattr(schedule, "QUIET_SECONDS", quiet)
        gfa.read(path, progressbar=progressbar)
        assert ("Reading" in capsys.readouterr().err) == shown


def test_reading_does_not_import_pymc(tmp_path):
    script = "import sys, pymc_gibbsfa as g; g.read(sys.argv[1]); print(*sys.modules)"
    command = [sys.executable, "-c", script, write(simulate(0), tmp_path / "a.vcf")]
    modules = set(subprocess.check_output(command, text=True).split())
    assert "numba" in modules and not {"pymc", "pytensor"} & modules

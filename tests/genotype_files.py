"""Random cohorts, their counts by the definition, and writers for each format."""

import gzip
import struct
import zlib
from dataclasses import dataclass
from pathlib import Path

import bed_reader
import cyvcf2
import numpy as np
import pgenlib
import zarr

from pymc_gibbsfa.data.calls import spectrum_from_calls

HEADER = """##fileformat=VCFv4.3
##contig=<ID=chr1>
##contig=<ID=chr2>
##contig=<ID=chrX>
##FILTER=<ID=low,Description="Low quality">
##FILTER=<ID=far,Description="Off target">
##INFO=<ID=VT,Number=1,Type=String,Description="Type, as in \\"SNP\\"">
##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">
##FORMAT=<ID=DP,Number=1,Type=Integer,Description="Depth">
##FORMAT=<ID=GQ,Number=1,Type=Integer,Description="Quality">
"""
COLUMNS = "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO"


@dataclass
class Record:
    chromosome: str
    position: int
    alts: list
    filter: str
    kind: str
    calls: np.ndarray  # samples × copies; -1 is missing and -2 pads
    depths: np.ndarray | None  # samples × (DP, GQ); -1 is missing


def simulate(seed, n=70, sites=150, *, plain=False, most_alts=3):
    """A plain cohort is one that PLINK can hold: diploid, with whole calls and no depths."""
    rng, records = np.random.default_rng(seed), []
    for site in range(sites):
        count = rng.choice([1, 1, 1, most_alts])
        alts = ["C", *("C" + "G" * i for i in range(1, count))]
        ploidy = 2 if plain else rng.choice([1, 2, 2, 2, 3])
        calls = rng.integers(1, count + 1, (n, ploidy)) * (
            rng.random((n, ploidy)) < rng.beta(0.2, 0.9)
        )
        calls[rng.random(n) < rng.choice([0, 0.05, 0.4])] = -1
        depths = None
        if not plain and rng.random() < 0.6:
            alts[-1] = rng.choice([alts[-1], "*", "<NON_REF>", "<DEL>"], p=[0.7, 0.1, 0.1, 0.1])
            calls[rng.random(calls.shape) < 0.03] = -1
            calls[rng.random(n) < 0.2, 1:] = -2
            depths = rng.integers(-1, rng.choice([60, 300]), (n, 2))
        status = "PASS" if plain else rng.choice(["PASS", "PASS", ".", "low", "low;far"])
        chromosome, kind = f"chr{1 + 2 * site // sites}", rng.choice(["SNP", "INDEL", "."])
        records.append(Record(chromosome, 1000 * site + 1, alts, status, kind, calls, depths))
    return records


def names(records):
    return [f"s{i}" for i in range(len(records[0].calls))]


def copies(records, *, floors=(0, 0), filters=("PASS", ".")):
    """Samples × features: the copies carried and the copies called."""
    carried, called = [], []
    for record in records:
        calls = record.calls.copy()
        if record.depths is not None:
            calls[((record.depths >= 0) & (record.depths < floors)).any(axis=1)] = -1
        for number, alt in enumerate(record.alts, 1):
            if record.filter in filters and alt not in ("*", "<NON_REF>"):
                carried.append((calls == number).sum(axis=1))
                called.append((calls >= 0).sum(axis=1))
    return np.array(carried).T, np.array(called).T


def expected(records, rows=slice(None), **options):
    carried, called = (x[rows] > 0 for x in copies(records, **options))
    return spectrum_from_calls(carried.sum(axis=0), called.sum(axis=0), len(carried))


def vcf_text(records, order=slice(None)):
    lines = ["\t".join([COLUMNS, "FORMAT", *np.array(names(records))[order]])]
    for x in records:
        between = "/|"[x.position // 1000 % 2]
        cells = [between.join(str(a) for a in call if a > -2) for call in x.calls.tolist()]
        if x.depths is not None:
            cells = [f"{call}:{dp}:{gq}" for call, (dp, gq) in zip(cells, x.depths, strict=True)]
        cells = [cell.replace("-1", ".").removesuffix(":.") for cell in np.array(cells)[order]]
        site = [x.chromosome, str(x.position), ".", "A", ",".join(x.alts), ".", x.filter]
        info, keys = (
            "." if x.kind == "." else f"VT={x.kind}",
            "GT" if x.depths is None else "GT:DP:GQ",
        )
        lines.append("\t".join([*site, info, keys, *cells]))
    return HEADER + "\n".join(lines) + "\n"


def bgzip_blocks(data, size=700):
    """Small blocks, so that records straddle them. The last is the end-of-file marker."""
    blocks = []
    for part in [*(data[i : i + size] for i in range(0, len(data), size)), b""]:
        packed = zlib.compress(part, wbits=-15)
        head = b"\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0" + struct.pack("<H", len(packed) + 25)
        blocks.append(head + packed + struct.pack("<II", zlib.crc32(part), len(part)))
    return blocks


def bcf_bytes(text, folder):
    """Uncompressed, as htslib encodes it."""
    (folder / "source.vcf").write_text(text)
    source = cyvcf2.VCF(folder / "source.vcf")
    writer = cyvcf2.Writer(str(folder / "source.bcf"), source, mode="wb")
    writer.write_header()
    for record in source:
        writer.write_record(record)
    writer.close()
    return gzip.decompress((folder / "source.bcf").read_bytes())


def write(records, path: Path):
    if path.suffix in (".bed", ".pgen", ".vcz"):
        {".bed": _write_bed, ".pgen": _write_pgen, ".vcz": _write_zarr}[path.suffix](records, path)
        return path
    return write_text(vcf_text(records), path)


def write_text(text, path):
    data = bcf_bytes(text, path.parent) if ".bcf" in path.name else text.encode()
    if path.suffix == ".gz":
        data = gzip.compress(data)
    elif path.suffix in (".bgz", ".bcf") and path.stem != "raw":
        data = b"".join(bgzip_blocks(data))
    path.write_bytes(data)
    return path


def _write_bed(records, path, sex=None):
    doses = np.array([np.where(x.calls[:, 0] < 0, -127, x.calls.sum(axis=1)) for x in records])
    properties = {
        "iid": names(records),
        "sex": sex or [0] * doses.shape[1],
        "chromosome": [x.chromosome for x in records],
        "bp_position": [x.position for x in records],
        "allele_1": ["C"] * len(records),
        "allele_2": ["A"] * len(records),
    }
    bed_reader.to_bed(path, doses.T.astype(np.int8), properties, num_threads=1)


def _write_pgen(records, path):
    lines = [line.split("\t")[:8] for line in vcf_text(records).splitlines()]
    path.with_suffix(".pvar").write_text("".join("\t".join(cells) + "\n" for cells in lines))
    path.with_suffix(".psam").write_text("\n".join(["#IID", *names(records)]))
    n, most = len(records[0].calls), 1 + max(len(x.alts) for x in records)
    with pgenlib.PgenWriter(bytes(path), n, len(records), False, allele_ct_limit=most) as writer:
        for x in records:
            calls = np.where(x.calls < 0, -9, x.calls).astype(np.int32).ravel()
            writer.append_alleles(calls, allele_ct=1 + len(x.alts))


def _write_zarr(records, path):
    n, most = len(records[0].calls), max(len(x.alts) for x in records)
    depths = np.array([np.full((n, 2), -1) if x.depths is None else x.depths for x in records])
    padded = [
        np.pad(x.calls, [(0, 0), (0, 3 - x.calls.shape[1])], constant_values=-2) for x in records
    ]
    filters = ["PASS", "low", "far"]
    arrays = {
        "sample_id": names(records),
        "contig_id": ["chr1", "chr2"],
        "filter_id": filters,
        "variant_contig": [int(x.chromosome[-1]) - 1 for x in records],
        "variant_position": [x.position for x in records],
        "variant_allele": [["A", *x.alts] + [""] * (most - len(x.alts)) for x in records],
        "variant_filter": [[name in x.filter for name in filters] for x in records],
        "variant_VT": [x.kind for x in records],
        "call_genotype": np.array(padded, np.int16),
        "call_DP": depths[..., 0],
        "call_GQ": depths[..., 1],
    }
    group = zarr.open_group(path, mode="w", zarr_format=2)
    for name, values in arrays.items():
        values = np.array(values)
        chunks, config = (64, *values.shape[1:]), {"write_empty_chunks": True}
        group.create_array(name, data=values, chunks=chunks, fill_value=None, config=config)


def assert_identical(data, other):
    assert data == other
    assert data.report.set_aside == other.report.set_aside
    for name in ["features", "singletons", "names", "weights", "call_rate"]:
        assert np.array_equal(getattr(data.individuals, name), getattr(other.individuals, name))

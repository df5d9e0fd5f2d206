"""Time gfa.read beside bcftools and PLINK 2, on a simulated cohort.

usage: readers.py [--samples 2500] [--sites 100000] [--cores 2] [--folder DIR]

It needs bgzip, bcftools and plink2. With --folder, the simulated files are kept for the next run.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import pymc_gibbsfa as gfa


def run(*command: object) -> None:
    subprocess.run([str(x) for x in command], check=True, stdout=subprocess.DEVNULL)


def write_vcf(path: Path, samples: int, sites: int, *, depths: bool) -> None:
    """Unlinked sites with P(allele count j) ∝ j^-1.3, and 0.1% of the calls missing."""
    rng = np.random.default_rng(1)
    weights = np.arange(1, 2 * samples) ** -1.3
    counts = 1 + rng.choice(len(weights), sites, p=weights / weights.sum())
    cell, keys = (b"0/0:30:90\t", "GT:DP:GQ") if depths else (b"0/0\t", "GT")
    header = [
        "##fileformat=VCFv4.2",
        "##contig=<ID=1>",
        '##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">',
        '##FORMAT=<ID=DP,Number=1,Type=Integer,Description="Depth">',
        '##FORMAT=<ID=GQ,Number=1,Type=Integer,Description="Quality">',
        "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\t"
        + "\t".join(f"s{i}" for i in range(samples)),
    ]
    with path.open("wb") as out, subprocess.Popen("bgzip", stdin=-1, stdout=out) as bgzip:
        bgzip.stdin.write("\n".join([*header, ""]).encode())
        for position, count in enumerate(counts, 1):
            cells = np.frombuffer(bytearray(cell * samples), np.uint8).reshape(samples, -1)
            copies = rng.choice(2 * samples, count, replace=False)
            cells[copies // 2, copies % 2 * 2] = ord("1")
            cells[rng.integers(samples, size=rng.poisson(samples / 1000)), 0:3:2] = ord(".")
            if depths:
                cells[:, [5, 8]] = rng.integers(ord("0"), ord("9") + 1, (samples, 2))
            cells[-1, -1] = ord("\n")
            site = f"1\t{30 * position}\t.\tA\tC\t.\tPASS\t.\t{keys}\t"
            bgzip.stdin.write(site.encode() + cells.tobytes())


def simulate(folder: Path, samples: int, sites: int) -> None:
    for name, length in [("cohort", sites), ("depths", sites // 5)]:
        vcf = folder / f"{name}.vcf.gz"
        write_vcf(vcf, samples, length, depths=name == "depths")
        run("bcftools", "view", "-Ob", "-o", folder / f"{name}.bcf", vcf)
    for make in ["--make-pgen", "--make-bed"]:
        run("plink2", "--vcf", folder / "cohort.vcf.gz", make, "--out", folder / "cohort")


def rival(path: Path, cores: int) -> list[object]:
    """The least work that still counts the alleles: two tags, and no compression on output."""
    if path.suffix in (".bed", ".pgen"):
        stem, flag = path.with_suffix(""), "--bfile" if path.suffix == ".bed" else "--pfile"
        return ["plink2", flag, stem, "--geno-counts", "--threads", cores, "--out", stem]
    output = ["-Ou", "-o", os.devnull, "--threads", cores]
    return ["bcftools", "+fill-tags", path, *output, "--", "-t", "AC,AN"]


def clock(call: Callable[[], object]) -> np.ndarray:
    """Seconds on the wall and on the processors."""

    def now() -> np.ndarray:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        spent = time.process_time() + children.ru_utime + children.ru_stime
        return np.array([time.perf_counter(), spent])

    start = now()
    call()
    return now() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in [("samples", 2500), ("sites", 100_000), ("cores", 2), ("rounds", 3)]:
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--folder", type=Path)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = (args.folder or Path(temporary)) / f"{args.samples}x{args.sites}"
        if not (folder / "cohort.bed").exists():
            folder.mkdir(parents=True, exist_ok=True)
            simulate(folder, args.samples, args.sites)
        print("Seconds: wall (CPU). The depths files have GT:DP:GQ, and a fifth of the sites.")
        print("| File | gfa.read | In a new process | Other tool | Its time | Its time / ours |")
        print("|---|---|---|---|---|---|")
        names = ["cohort.vcf.gz", "cohort.bcf", "depths.vcf.gz", "depths.bcf"]
        for path in (folder / name for name in [*names, "cohort.bed", "cohort.pgen"]):
            options, other = {"cores": args.cores, "progressbar": False}, rival(path, args.cores)
            script = f"import sys, pymc_gibbsfa as gfa; gfa.read(sys.argv[1], **{options})"
            calls = [
                partial(gfa.read, path, **options),
                partial(run, sys.executable, "-c", script, path),
                partial(run, *other),
            ]
            calls[0]()
            times = np.min([[clock(call) for call in calls] for _ in range(args.rounds)], axis=0)
            ours, fresh, theirs = (f"{wall:.2f} ({cpu:.2f})" for wall, cpu in times)
            ratio = times[2, 0] / times[0, 0]
            print(f"| {path.name} | {ours} | {fresh} | {other[0]} | {theirs} | {ratio:.2f} |")


if __name__ == "__main__":
    main()

"""How far missing calls move the forecast for doubling a simulated cohort.

usage: missing_calls.py [--samples 2000] [--variants 20000] [--seeds 3]

Each cohort is written to files, with and without its missing calls, and read back by gfa.read.
"""

import argparse
import logging
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
import pymc as pm

import pymc_gibbsfa as gfa

HEADER = (
    "##fileformat=VCFv4.3\n"
    '##INFO=<ID=AC,Number=A,Type=Integer,Description="Allele count">\n'
    '##INFO=<ID=AN,Number=1,Type=Integer,Description="Alleles called">\n'
    "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO"
)


def write_calls(
    path: Path, matrix: np.ndarray, rates: np.ndarray, rng: np.random.Generator
) -> Path:
    with path.open("wb") as file:
        names = "\t".join(f"s{i}" for i in range(matrix.shape[1]))
        file.write(f"{HEADER}\tFORMAT\t{names}\n".encode())
        for position, (carried, rate) in enumerate(zip(matrix, rates, strict=True), 1):
            states = np.where(rng.random(len(carried)) < rate, carried, 2)
            cells = np.array([b"\t0/0", b"\t0/1", b"\t./."])[states].tobytes()
            file.write(b"1\t%d\t.\tA\tC\t.\t.\t.\tGT%s\n" % (position, cells))
    return path


def write_counts(
    path: Path, matrix: np.ndarray, rates: np.ndarray, rng: np.random.Generator
) -> Path:
    called = rng.random(matrix.shape) < rates[:, None]
    counts = zip((matrix & called).sum(axis=1), called.sum(axis=1), strict=True)
    lines = [f"1\t{i}\t.\tA\tC\t.\t.\tAC={ac};AN={an}" for i, (ac, an) in enumerate(counts, 1)]
    path.write_text("\n".join([HEADER, *lines, ""]))
    return path


def write_cohort(folder: Path, n: int, k: int, seed: int) -> tuple[Path, dict[str, Path]]:
    """The complete file, and one for each pattern of missing calls."""
    rng = np.random.default_rng(seed)
    buffet = gfa.IndianBuffet.dist(mu=k, alpha=0.5, theta=0.0, n=n)
    carriers = np.repeat(
        np.arange(1, n + 1), pm.draw(buffet, random_seed=seed, mode="FAST_COMPILE")
    )
    matrix, k = rng.permuted(np.arange(n) < carriers[:, None], axis=1), len(carriers)
    # Most sites of an exome are nearly complete, and those at the edge of a target are not.
    wide = np.where(rng.random(k) < 0.6, rng.uniform(0.95, 1, k), rng.uniform(0.03, 1, k))
    return write_calls(folder / "all.vcf", matrix, np.ones(k), rng), {
        "5% masked at random": write_calls(folder / "a.vcf", matrix, np.full(k, 0.95), rng),
        "80–100% called": write_calls(folder / "b.vcf", matrix, rng.uniform(0.8, 1, k), rng),
        "AN from 3% to 100%": write_counts(folder / "c.vcf", matrix, wide, rng),
    }


def buffet_model(data: gfa.Spectrum) -> pm.Model:
    with pm.Model() as model:
        alpha, s = pm.Beta("alpha", 1, 1), pm.Gamma("s", 1, 0.1)
        mu = pm.LogNormal("mu", np.log(data.k), 2)
        gfa.IndianBuffet("Z", mu=mu, alpha=alpha, theta=s - alpha, observed=data)
    return model


def forecast(data: gfa.Spectrum) -> float:
    model = buffet_model(data)
    idata = pm.sample(model=model, chains=2, cores=1, random_seed=1, progressbar=False)
    return float(gfa.Posterior(idata, model).predict_new(data.n).mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in [("samples", 2000), ("variants", 20_000), ("seeds", 3)]:
        parser.add_argument(f"--{name}", type=int, default=default)
    args, errors = parser.parse_args(), defaultdict(list)
    logging.getLogger("pymc").setLevel(logging.ERROR)
    for seed in range(args.seeds):
        with tempfile.TemporaryDirectory() as folder:
            complete, masked = write_cohort(Path(folder), args.samples, args.variants, seed)
            target = forecast(gfa.read(complete))
            for pattern, path in masked.items():
                both = [forecast(gfa.read(path, missing=x)) for x in (None, "absent")]
                errors[pattern].append(np.array(both) / target - 1)
    print('| Missing calls | Default | `missing="absent"` |\n|---|---|---|')
    for pattern, rows in errors.items():
        cells = [f"{min(column):+.1%} to {max(column):+.1%}" for column in np.transpose(rows)]
        print(f"| {pattern} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()

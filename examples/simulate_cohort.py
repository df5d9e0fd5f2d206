"""Write simulated_cohort.vcf.gz: made-up genotypes from an Indian buffet, with no real people."""

import gzip
from pathlib import Path

import numpy as np

import pymc_gibbsfa as gfa

GAMMA, ALPHA, THETA, INDIVIDUALS = 120, 0.45, 0.15, 300

rng = np.random.default_rng(1)
buffet = gfa.IndianBuffet.dist(GAMMA, ALPHA, THETA, n=INDIVIDUALS)
carriers = gfa.draw_matrix(buffet, random_seed=rng).toarray().T
positions = np.cumsum(rng.integers(1, 200, size=len(carriers)))

columns = ["#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT"]
lines = [
    "##fileformat=VCFv4.3",
    f"##source=simulated from IndianBuffet(gamma={GAMMA}, alpha={ALPHA}, theta={THETA})",
    "##contig=<ID=sim1>",
    '##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">',
    "\t".join(columns + [f"sim{i:03}" for i in range(INDIVIDUALS)]),
]
for position, carried in zip(positions, carriers, strict=True):
    ref, alt = rng.choice(list("ACGT"), size=2, replace=False)
    copies = carried * (1 + (rng.random(INDIVIDUALS) < carried.mean() / 2))
    calls = np.array(["0/0", "0/1", "1/1"])[copies]
    lines.append("\t".join(["sim1", str(position), ".", ref, alt, ".", "PASS", ".", "GT", *calls]))

text = "\n".join(lines) + "\n"
Path(__file__).with_name("simulated_cohort.vcf.gz").write_bytes(
    gzip.compress(text.encode(), mtime=0)
)

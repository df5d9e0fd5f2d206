"""How many new variants will more sequencing find? By default, in a simulated cohort."""

import argparse
from pathlib import Path

import arviz as az

import pymc_gibbsfa as gfa

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("vcf", nargs="?", default=Path(__file__).with_name("simulated_cohort.vcf.gz"))
parser.add_argument("--missing", choices=["strata", "absent", "error"])
parser.add_argument("--figure", default="forecast.png")
parser.add_argument("--draws", type=int, default=1000)
arguments = parser.parse_args()

try:
    data = gfa.read(arguments.vcf, missing=arguments.missing)
    print(data)
    posterior = gfa.fit(data, draws=arguments.draws, random_seed=1)
    forecast = posterior.predict_new([data.n, 3 * data.n, 10 * data.n])
except (ValueError, OSError) as error:
    parser.exit(1, f"{error}\n")

print(f"New variants in so many more {data.unit}:")
print(az.summary(forecast, ci_prob=0.9, round_to=2))
gfa.plot_accumulation(posterior, 10 * data.n, ci_prob=0.9).savefig(arguments.figure, dpi=150)
print(f"The figure is in {arguments.figure}")

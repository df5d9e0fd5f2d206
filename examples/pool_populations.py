"""Populations that share what they know about α. By default, four simulated ones."""

import argparse

import arviz as az
import pymc as pm

import pymc_gibbsfa as gfa

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("vcf", nargs="?")
parser.add_argument("panel", nargs="?", help="a table of samples and their populations")
parser.add_argument("--draws", type=int, default=1000)
arguments = parser.parse_args()

if arguments.panel:
    cohorts = gfa.read(arguments.vcf, populations=arguments.panel)
elif arguments.vcf:
    parser.error("a VCF needs its panel")
else:
    truths = {"A": (0.45, 400), "B": (0.5, 150), "C": (0.4, 60), "D": (0.5, 8)}
    cohorts = {
        name: gfa.draw_matrix(gfa.IndianBuffet.dist(30, alpha, 1, n=n), random_seed=n)
        for name, (alpha, n) in truths.items()
    }

with pm.Model(coords={"population": list(cohorts)}):
    centre, spread = pm.Normal("centre", 0, 1.5), pm.HalfNormal("spread", 0.5)
    offset = pm.Normal("offset", dims="population")
    alpha = pm.Deterministic("alpha", pm.math.sigmoid(centre + spread * offset), dims="population")
    theta = pm.LogNormal("s", 0, 2, dims="population") - alpha
    for i, (name, data) in enumerate(cohorts.items()):  # a variable each, since their n differ
        gfa.IndianBuffet(f"Z {name}", pm.Gamma.dist(1, 1e-6), alpha[i], theta[i], observed=data)
    idata = pm.sample(arguments.draws, target_accept=0.95, random_seed=1)
    posteriors = {name: gfa.Posterior(idata, var_name=f"Z {name}") for name in cohorts}

print(az.summary(idata, var_names=["alpha"]))
gfa.plot_populations(posteriors, additional=1000).savefig("populations.png", dpi=150)

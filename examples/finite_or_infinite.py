"""Is the richness finite? By default, in a simulated survey of 400 species."""

import argparse

import arviz as az
import pymc as pm

import pymc_gibbsfa as gfa

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("table", nargs="?", help="plots × species")
parser.add_argument("--draws", type=int, default=1000)
arguments = parser.parse_args()

if arguments.table:
    data = gfa.read(arguments.table)
else:
    data = gfa.draw_matrix(gfa.BetaBernoulli.dist(400, -0.6, 12, n=60), random_seed=1)

posteriors = {}
for name in ("finite", "infinite"):
    with pm.Model():
        s, mu = pm.LogNormal("s", 1, 2), pm.LogNormal("mu", 6, 3)
        alpha = -pm.LogNormal("minus_alpha", 0, 1) if name == "finite" else pm.Beta("alpha", 1, 1)
        gfa.IndianBuffet("Z", mu=mu, alpha=alpha, theta=s - alpha, observed=data)
        posteriors[name] = gfa.Posterior(pm.sample(arguments.draws, random_seed=1))

print(az.compare({name: x.compute_log_likelihood() for name, x in posteriors.items()}))
finite, infinite = (x.log_marginal_likelihood().value for x in posteriors.values())
print(f"Log Bayes factor for finite richness: {finite - infinite:.1f}")
print(posteriors["finite"].richness()["richness"].to_pandas())
gfa.plot_richness(posteriors["finite"]).savefig("richness.png", dpi=150)

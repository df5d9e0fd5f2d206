"""How deep must a repertoire of clones, or a community, be sampled? By default, a simulated one."""

import argparse

import arviz as az
import pymc as pm

import pymc_gibbsfa as gfa

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("abundances", nargs="?", help="the size of each clone or species")
parser.add_argument("--draws", type=int, default=1000)
arguments = parser.parse_args()

if arguments.abundances:
    data = gfa.read(arguments.abundances, format="abundances")
else:
    labels = gfa.draw_labels(gfa.PitmanYor.dist(0.5, 100, n=20_000), random_seed=1)
    data = gfa.Spectrum.from_labels(labels)

with pm.Model():
    alpha = pm.Beta("alpha", 1, 1)
    gfa.PitmanYor("clones", alpha, pm.LogNormal("s", 3, 3) - alpha, observed=data)
    posterior = gfa.Posterior(pm.sample(arguments.draws, random_seed=1))

print(az.summary(posterior.coverage([0, data.n]), round_to=4))
needed = posterior.individuals_needed(coverage=0.98).median().item()
print(f"A coverage of 98% takes about {needed:,.0f} more cells.")
gfa.plot_spectrum(posterior).savefig("clones.png", dpi=150)

"""A family of one's own, from its V: a mixture of two Ewens partitions. By default, simulated."""

import argparse
from collections.abc import Callable

import arviz as az
import pymc as pm
import pytensor.tensor as pt

import pymc_gibbsfa as gfa

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("abundances", nargs="?", help="the size of each block")
parser.add_argument("--draws", type=int, default=1000)
arguments = parser.parse_args()


def theta_or_twice_that(theta: float) -> Callable:
    def log_v(n: float, k: float) -> pt.TensorVariable:
        both = [k * pt.log(x) + pt.gammaln(x) - pt.gammaln(x + n) for x in (theta, 2 * theta)]
        return pt.logaddexp(*both) - pt.log(2.0)

    return log_v


truth = gfa.GibbsPartition.dist(theta_or_twice_that(20.0), alpha=0, n=500)
print(f"V meets its recursion to {gfa.check_consistency(truth):.0e}")
if arguments.abundances:
    data = gfa.read(arguments.abundances, format="abundances")
else:
    data = gfa.Spectrum.from_labels(gfa.draw_labels(truth, random_seed=1))

with pm.Model():
    gfa.GibbsPartition("Z", theta_or_twice_that(pm.LogNormal("theta", 3, 2)), 0, observed=data)
    posterior = gfa.Posterior(pm.sample(arguments.draws, random_seed=1))

print(az.summary(posterior.predict_new([data.n, 10 * data.n])))
gfa.plot_accumulation(posterior).savefig("own_family.png", dpi=150)

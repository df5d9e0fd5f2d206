"""Each family recovers its parameters from its own draws under NUTS."""

import arviz as az
import numpy as np
import pymc as pm
import pytest

import pymc_gibbsfa as gfa
from tests.families import pitman_yor_log_v
from tests.helpers import draw

# In each, u is on (0, 1) and x is positive. The truth is u = 0.4 and x = 20.
KEYWORDS = {
    gfa.IndianBuffet: lambda u, x: dict(mu=100 * x, alpha=u, theta=1),
    gfa.BetaBernoulli: lambda u, x: dict(N=pm.Poisson.dist(100 * x), alpha=-u, theta=50),
    gfa.HomogeneousBernoulli: lambda u, x: dict(N=pm.Poisson.dist(100 * x), q=u / 500),
    gfa.StableBetaScaled: lambda u, x: dict(sigma=u, c=200, beta=x),
    gfa.PitmanYor: lambda u, x: dict(alpha=u, theta=x - u),
    gfa.Ewens: lambda u, x: dict(theta=x),
    gfa.FiniteDirichlet: lambda u, x: dict(m=1 + pm.Poisson.dist(50 * x), alpha=-u),
    gfa.CouponCollector: lambda u, x: dict(m=1 + pm.Poisson.dist(100 * x)),
    gfa.Gnedin: lambda u, x: dict(gamma=u),
    gfa.NormalizedGeneralizedGamma: lambda u, x: dict(alpha=u, beta=x),
    gfa.PoissonKingman: lambda u, x: dict(alpha=u, s=x),
    gfa.GibbsPartition: lambda u, x: dict(log_v=pitman_yor_log_v(u, x), alpha=u),
}
UNUSED = {gfa.Ewens: "u", gfa.CouponCollector: "u", gfa.Gnedin: "x"}


@pytest.mark.slow
@pytest.mark.parametrize("family", KEYWORDS, ids=lambda family: family.__name__)
def test_posterior_narrows_around_the_truth(family):
    # One partition holds a single draw of Gnedin's number of classes, so that takes several.
    size = 60 if family is gfa.Gnedin else 1
    spectra = draw(family.dist(**KEYWORDS[family](0.4, 20.0), n=100_000, size=size))
    data = [gfa.Spectrum.from_array(x, partition=family.is_partition) for x in spectra]
    with pm.Model():
        keywords = KEYWORDS[family](pm.Beta("u", 1, 1), pm.LogNormal("x", 2, 2))
        family("Z", **keywords, observed=data if size > 1 else data[0])
        idata = pm.sample(1500, chains=2, random_seed=1, progressbar=False)

    assert idata.sample_stats["diverging"].sum() == 0
    assert az.rhat(idata).to_dataset().to_dataarray().max() < 1.02
    for name, truth, widest in [("u", 0.4, 0.2), ("x", 20, 0.5)]:
        if name != UNUSED.get(family):
            logs = np.log(idata.posterior[name].values)
            assert abs(logs.mean() - np.log(truth)) < 3.5 * logs.std() < 3.5 * widest

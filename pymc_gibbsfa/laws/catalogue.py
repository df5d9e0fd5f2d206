"""The name under which each built-in law is saved. Saved posteriors rely on every entry."""

from pymc_gibbsfa.laws.base import Law
from pymc_gibbsfa.laws.beta_bernoulli import BetaBernoulliLaw, HomogeneousBernoulliLaw
from pymc_gibbsfa.laws.buffet_union import BuffetUnionLaw
from pymc_gibbsfa.laws.finite_dirichlet import CouponCollectorLaw, FiniteDirichletLaw
from pymc_gibbsfa.laws.generalized_gamma import GeneralizedGammaLaw
from pymc_gibbsfa.laws.gnedin import GnedinLaw
from pymc_gibbsfa.laws.indian_buffet import IndianBuffetByMeanLaw, IndianBuffetLaw
from pymc_gibbsfa.laws.pitman_yor import EwensLaw, PitmanYorLaw
from pymc_gibbsfa.laws.poisson_kingman import PoissonKingmanLaw
from pymc_gibbsfa.laws.stable_beta_scaled import StableBetaScaledLaw

LAWS: dict[str, type[Law]] = {
    "IndianBuffet(gamma, alpha, theta)": IndianBuffetLaw,
    "IndianBuffet(mu, alpha, theta)": IndianBuffetByMeanLaw,
    "BuffetUnion(gamma, alpha, theta)": BuffetUnionLaw,
    "BetaBernoulli(N, alpha, theta)": BetaBernoulliLaw,
    "HomogeneousBernoulli(N, q)": HomogeneousBernoulliLaw,
    "StableBetaScaled(sigma, c, beta)": StableBetaScaledLaw,
    "PitmanYor(alpha, theta)": PitmanYorLaw,
    "Ewens(theta)": EwensLaw,
    "FiniteDirichlet(m, alpha)": FiniteDirichletLaw,
    "CouponCollector(m)": CouponCollectorLaw,
    "Gnedin(gamma)": GnedinLaw,
    "NormalizedGeneralizedGamma(alpha, beta)": GeneralizedGammaLaw,
    "PoissonKingman(alpha, s)": PoissonKingmanLaw,
}

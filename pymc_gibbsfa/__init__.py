"""Gibbs-type random partitions and product-form feature allocations, as PyMC distributions."""

from importlib.metadata import version

import pymc_gibbsfa.numerics.jax_support  # noqa: F401
from pymc_gibbsfa.data import Spectrum
from pymc_gibbsfa.distributions.block_count import block_count_prior
from pymc_gibbsfa.distributions.consistency import check_consistency
from pymc_gibbsfa.distributions.draws import draw_labels, draw_matrix
from pymc_gibbsfa.distributions.features import (
    BetaBernoulli,
    HomogeneousBernoulli,
    IndianBuffet,
    ProductForm,
    StableBetaScaled,
)
from pymc_gibbsfa.distributions.partitions import (
    CouponCollector,
    Ewens,
    FiniteDirichlet,
    GibbsPartition,
    Gnedin,
    NormalizedGeneralizedGamma,
    PitmanYor,
    PoissonKingman,
)
from pymc_gibbsfa.distributions.probability_functions import log_efpf, log_eppf
from pymc_gibbsfa.readers import read

__version__ = version("pymc-gibbsfa")

__all__ = [
    "BetaBernoulli",
    "CouponCollector",
    "Ewens",
    "FiniteDirichlet",
    "GibbsPartition",
    "Gnedin",
    "HomogeneousBernoulli",
    "IndianBuffet",
    "NormalizedGeneralizedGamma",
    "PitmanYor",
    "PoissonKingman",
    "ProductForm",
    "Spectrum",
    "StableBetaScaled",
    "block_count_prior",
    "check_consistency",
    "draw_labels",
    "draw_matrix",
    "log_efpf",
    "log_eppf",
    "read",
]

"""From posterior draws to answers: forecasts, checks and leave-one-out."""

from pymc_gibbsfa.posterior.posterior import Posterior

__all__ = ["Posterior"]

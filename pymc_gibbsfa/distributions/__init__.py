"""The families as PyMC distributions, and the functions that take one."""

import pymc_gibbsfa.numerics.jax_support  # noqa: F401

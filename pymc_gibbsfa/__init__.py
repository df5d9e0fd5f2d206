"""Gibbs-type random partitions and product-form feature allocations, as PyMC distributions."""

from importlib.metadata import version

import lazy_loader

# The names are in __init__.pyi. They load on first use, so reading a file never waits for PyMC.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

__version__ = version("pymc-gibbsfa")

"""What the models are fitted to: the frequency spectrum and a summary of each individual."""

from pymc_gibbsfa.data.convert import as_spectrum
from pymc_gibbsfa.data.individuals import Individuals
from pymc_gibbsfa.data.report import Report
from pymc_gibbsfa.data.spectrum import Spectrum

__all__ = ["Individuals", "Report", "Spectrum", "as_spectrum"]

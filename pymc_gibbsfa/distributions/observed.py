"""Turn what a user passes as ``observed=`` into a variable's value."""

from typing import Any

import numpy as np
from pytensor.graph import Variable
from pytensor.scalar import Cast
from pytensor.tensor import TensorVariable

from pymc_gibbsfa.data import Spectrum, as_spectrum
from pymc_gibbsfa.numerics.data_ops import ToSpectrum, as_value
from pymc_gibbsfa.numerics.kernel import Tensor
from pymc_gibbsfa.numerics.statistics import statistics_of

LARGEST_N = 2**31  # a value of this length takes 16 GB


def observed_value(observed: Any, *, partition: bool) -> tuple[Any, Tensor, Tensor]:
    """The data as the variable will remember it, the value, and n."""
    if isinstance(observed, Variable):
        value = ToSpectrum(partition=partition)(observed)
        statistics_of(value, follow=True)  # checks pm.Data now, and again whenever it is set
        return observed, value, observed.shape[0]
    if isinstance(observed, list | tuple) and observed and isinstance(observed[0], Spectrum):
        spectra = [as_spectrum(x, partition=partition) for x in observed]
        if len(sizes := {x.n for x in spectra}) > 1:
            raise ValueError(
                f"The spectra of one variable share n, but these have {sorted(sizes)}. "
                "Make a variable for each."
            )
        return spectra, np.stack([_dense(x) for x in spectra]), spectra[0].n
    spectrum = as_spectrum(observed, partition=partition)
    return spectrum, _dense(spectrum), spectrum.n


def symbolic_observation(value: TensorVariable) -> TensorVariable | None:
    """What ``observed_value`` made of symbolic data, if the value is PyMC's cast of that."""
    if isinstance(getattr(value.owner_op, "scalar_op", None), Cast):
        [source] = value.owner.inputs
        if isinstance(source.owner_op, ToSpectrum):
            return source
    return None


def _dense(spectrum: Spectrum) -> np.ndarray:
    if spectrum.n > LARGEST_N:
        raise ValueError(
            f"A variable's value is a vector of length n, so n is limited to {LARGEST_N:,}; got "
            f"{spectrum.n:,}. Use pm.Potential with gfa.log_efpf or gfa.log_eppf instead."
        )
    return as_value(spectrum)

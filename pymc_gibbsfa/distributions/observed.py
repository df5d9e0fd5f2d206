"""Turn what a user passes as ``observed=`` into a variable's value."""

from contextlib import suppress
from typing import Any

import numpy as np
from pymc.model import modelcontext
from pytensor.compile import SharedVariable
from pytensor.graph import Variable
from pytensor.scalar import Cast
from pytensor.tensor import TensorVariable
from scipy.sparse import issparse

from pymc_gibbsfa.data import Spectrum, as_spectrum
from pymc_gibbsfa.data.design import Design
from pymc_gibbsfa.numerics.data_ops import ToSpectrum, as_value
from pymc_gibbsfa.numerics.kernel import Tensor
from pymc_gibbsfa.numerics.statistics import statistics_of

LARGEST_N = 2**31  # a value of this length takes 16 GB


def observed_value(
    observed: Any, largest: int | None, *, partition: bool
) -> tuple[Any, Tensor, Tensor, Design | None]:
    """The data as the variable will remember it, the value, n and the design."""
    if isinstance(observed, Variable):
        if largest is not None:
            raise ValueError("largest= needs fixed data. Pass the data itself, without pm.Data.")
        value = ToSpectrum(partition=partition)(observed)
        statistics_of(value, follow=True)  # checks pm.Data now, and again whenever it is set
        if isinstance(observed, SharedVariable) and issparse(observed.get_value(borrow=True)):
            # ArviZ cannot put a sparse matrix in constant_data, and would fail after sampling.
            with suppress(ValueError):
                modelcontext(None).data_vars.remove(observed)
        return observed, value, observed.shape[0], None
    batch = isinstance(observed, list | tuple) and observed and isinstance(observed[0], Spectrum)
    spectra = [as_spectrum(x, partition=partition) for x in (observed if batch else [observed])]
    spectra = [x if largest is None else x.cut(largest) for x in spectra]
    n, design = spectra[0].n, Design.of(spectra[0])
    if not batch:
        return spectra[0], _dense(spectra[0]), n, design
    if len(sizes := {x.n for x in spectra}) > 1:
        raise ValueError(
            f"The spectra of one variable share n, but these have {sorted(sizes)}. "
            "Make a variable for each."
        )
    if any(Design.of(x) != design for x in spectra):
        raise ValueError(
            "These spectra differ in their missing calls or their cut. Make a variable for each."
        )
    return spectra, np.stack([_dense(x) for x in spectra]), n, design


def symbolic_observation(value: TensorVariable) -> TensorVariable | None:
    """What ``observed_value`` made of symbolic data, if the value is PyMC's cast of that."""
    if isinstance(getattr(value.owner_op, "scalar_op", None), Cast):
        [source] = value.owner.inputs
        if isinstance(source.owner_op, ToSpectrum):
            return source
    return None


def _dense(spectrum: Spectrum) -> np.ndarray:
    if (spectrum.largest or spectrum.n) > LARGEST_N:
        raise ValueError(
            f"A variable's value is a vector of length n, so n is limited to {LARGEST_N:,}; got "
            f"{spectrum.n:,}. Use pm.Potential with gfa.log_efpf or gfa.log_eppf instead."
        )
    return as_value(spectrum)

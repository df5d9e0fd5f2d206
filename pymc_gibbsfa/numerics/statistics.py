"""Compress a spectrum of any size to a fixed amount of sufficient statistics."""

from typing import Any, NamedTuple

import numpy as np
import pytensor.tensor as pt
from pytensor.graph import Apply
from pytensor.scalar import Cast
from scipy.special import gammaln

from pymc_gibbsfa.data import Spectrum
from pymc_gibbsfa.numerics.data_ops import DataOp, ToSpectrum
from pymc_gibbsfa.numerics.frequency_rule import frequency_rule
from pymc_gibbsfa.numerics.gamma_ratios import log_binomials
from pymc_gibbsfa.numerics.precompute import precompute
from pymc_gibbsfa.numerics.rising_table import TABLE_SHAPE, tabulate_rising_sum


class Statistics(NamedTuple):
    """Sums over the features (or blocks), where j is a feature's frequency."""

    n: Any
    k: Any  # NaN if the value is no spectrum
    shared: Any  # features with j > 1
    variable: Any  # features with j < n
    carriers: Any  # Σ j
    absences: Any  # Σ (n − j)
    log_frequencies: Any  # Σ log j
    log_cycles: Any  # Σ log (j − 1)!
    log_carrier_sets: Any  # Σ log C(n, j)
    log_ties: Any  # Σ_j log f_j!
    carrier_table: Any  # the rising sum over i = 2, …, j − 1
    absence_table: Any  # the rising sum over i = max(2, n − j + 1), …, n − 1


def statistics_of(data: Any) -> Statistics:
    """Tensors, from a Spectrum or from a tensor with spectra along its last axis."""
    if isinstance(data, Spectrum):
        return Statistics(*[pt.constant(x, dtype="float64") for x in compress(data)])
    if isinstance(getattr(data.owner_op, "scalar_op", None), Cast):
        [source] = data.owner.inputs
        data = source if isinstance(source.owner_op, ToSpectrum) else data  # PyMC's cast of ours
    return Statistics(*precompute(Compress()(data)))


def compress(spectrum: Spectrum) -> Statistics:
    n, j, f = float(spectrum.n), spectrum.frequencies * 1.0, spectrum.multiplicities * 1.0
    nodes, weights = frequency_rule(spectrum)
    first_absent = np.maximum(n - nodes + 1, 2)
    return Statistics(
        n=n,
        k=f.sum(),
        shared=f[j > 1].sum(),
        variable=f[j < n].sum(),
        carriers=(f * j).sum(),
        absences=(f * (n - j)).sum(),
        log_frequencies=(f * np.log(j)).sum(),
        log_cycles=(f * gammaln(j)).sum(),
        log_carrier_sets=(f * log_binomials(n, j)).sum(),
        log_ties=gammaln(f + 1).sum(),
        carrier_table=tabulate_rising_sum(
            np.full_like(nodes, 2), np.maximum(nodes - 2, 0), weights
        ),
        absence_table=tabulate_rising_sum(first_absent, np.maximum(n - first_absent, 0), weights),
    )


_CORE_SHAPES = [TABLE_SHAPE if name.endswith("table") else () for name in Statistics._fields]


class Compress(DataOp):
    """``compress`` for every spectrum along the last axis."""

    def make_node(self, value: Any) -> Apply:
        value = pt.as_tensor(value)
        outputs = [
            pt.tensor(dtype="float64", shape=value.type.shape[:-1] + s) for s in _CORE_SHAPES
        ]
        return Apply(self, [value], outputs)

    def perform(self, node: Apply, inputs: list, outputs: list) -> None:
        [value] = inputs
        results = Statistics(*[np.zeros(value.shape[:-1] + shape) for shape in _CORE_SHAPES])
        for index in np.ndindex(value.shape[:-1]):
            try:
                spectrum = Spectrum.from_array(value[index])
            except ValueError:  # negative or fractional: impossible, which a sampler may propose
                results.n[index], results.k[index] = value.shape[-1], np.nan
                continue
            for result, statistic in zip(results, compress(spectrum), strict=True):
                result[index] = statistic
        for output, result in zip(outputs, results, strict=True):
            output[0] = result

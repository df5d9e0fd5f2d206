"""Compress a spectrum of any size to a fixed amount of sufficient statistics."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pytensor.tensor as pt
from pytensor.graph import Apply, Constant
from scipy.special import gammaln

from pymc_gibbsfa.data import Spectrum
from pymc_gibbsfa.numerics.data_ops import DataOp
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


def statistics_of(data: Any, *, follow: bool = False) -> Statistics:
    """Tensors, from a Spectrum or from a tensor with spectra along its last axis.

    ``follow`` is as in ``precompute``.
    """
    if isinstance(data, Spectrum):
        return _constants(compress(data))
    packed = precompute(Compress()(data), follow=follow)
    if isinstance(packed, Constant):
        return _constants(_unpack(packed.data))
    return _unpack(packed)


def _constants(statistics: Statistics) -> Statistics:
    return Statistics(*[pt.constant(np.array(x, dtype=float)) for x in statistics])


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


_compress_or_recall = lru_cache(maxsize=16)(compress)

# All statistics travel in one array, since each shared input slows both a call and its compilation.
_PACKED_SHAPE = (3, *TABLE_SHAPE)
_TOTALS = len(Statistics._fields) - 2


def _unpack(packed: Any) -> Statistics:
    """Views of an array, or of a tensor."""
    totals = [packed[..., 0, 0, 0, i] for i in range(_TOTALS)]
    return Statistics._make([*totals, packed[..., 1, :, :, :], packed[..., 2, :, :, :]])


class Compress(DataOp):
    """``compress`` for every spectrum along the last axis, packed."""

    def make_node(self, value: Any) -> Apply:
        shape = value.type.shape[:-1] + _PACKED_SHAPE
        return Apply(self, [value], [pt.tensor(dtype="float64", shape=shape)])

    def perform(self, node: Apply, inputs: list, outputs: list) -> None:
        [value] = inputs
        packed = outputs[0][0] = np.zeros(value.shape[:-1] + _PACKED_SHAPE)
        for index in np.ndindex(value.shape[:-1]):
            views = _unpack(packed[index])
            try:
                spectrum = Spectrum.from_array(value[index])
            except ValueError:  # negative or fractional: impossible, which a sampler may propose
                views.n[...], views.k[...] = value.shape[-1], np.nan
                continue
            for view, statistic in zip(views, _compress_or_recall(spectrum), strict=True):
                view[...] = statistic

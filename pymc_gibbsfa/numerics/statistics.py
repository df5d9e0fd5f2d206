"""Compress a spectrum of any size to a fixed amount of sufficient statistics."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pytensor.tensor as pt
from numpy.typing import NDArray
from pytensor.graph import Apply, Constant
from scipy.special import gammaln

from pymc_gibbsfa.data import Spectrum
from pymc_gibbsfa.data.design import Design
from pymc_gibbsfa.numerics.data_ops import DataOp
from pymc_gibbsfa.numerics.frequency_rule import frequency_rule
from pymc_gibbsfa.numerics.gamma_ratios import log_choose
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
    by_stratum: Any = None  # k for each stratum of a design, along a last axis
    rule: Any = None  # builds n, the nodes and the weights of ``frequency_rule``, along a last axis


def statistics_of(data: Any, design: Design | None = None, *, follow: bool = False) -> Statistics:
    """Tensors, from a Spectrum or from a tensor with a variable's values along its last axis.

    ``follow`` is as in ``precompute``.
    """
    if isinstance(data, Spectrum):
        design = Design.of(data)
        packed = pt.constant(_pack(data.strata, data.n))
    else:
        packed = precompute(Compress(design)(data), follow=follow)

    def rule() -> list:
        if isinstance(data, Spectrum):
            return list(map(pt.constant, _rule(data.strata)))
        rows = precompute(ToRule(design)(data), follow=follow)
        if isinstance(rows, Constant):
            return list(map(pt.constant, np.moveaxis(rows.data, -2, 0)))
        return [rows[..., i, :] for i in range(3)]

    strata = len(design.sizes) if design else 1
    if isinstance(packed, Constant):
        return _constants(_unpack(packed.data, strata))._replace(rule=rule)
    return _unpack(packed, strata)._replace(rule=rule)


def _constants(statistics: Statistics) -> Statistics:
    return Statistics(*[pt.constant(np.array(x, dtype=float)) for x in statistics[:-1]])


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
        log_carrier_sets=(f * log_choose(n, j)).sum(),
        log_ties=gammaln(f + 1).sum(),
        carrier_table=tabulate_rising_sum(
            np.full_like(nodes, 2), np.maximum(nodes - 2, 0), weights
        ),
        absence_table=tabulate_rising_sum(first_absent, np.maximum(n - first_absent, 0), weights),
    )


_compress_or_recall = lru_cache(maxsize=16)(compress)

# All statistics travel in one array, since each shared input slows both a call and its compilation.
_PACKED_SHAPE = (3, *TABLE_SHAPE)
_TOTALS = Statistics._fields.index("carrier_table")
MOST_STRATA = TABLE_SHAPE[1] * TABLE_SHAPE[2]


def _unpack(packed: Any, strata: int) -> Statistics:
    """Views of an array, or of a tensor."""
    totals = [packed[..., 0, 0, 0, i] for i in range(_TOTALS)]
    by_stratum = packed[..., 0, 1, :, :].reshape((*tuple(packed.shape)[:-4], MOST_STRATA))
    tables = packed[..., 1, :, :, :], packed[..., 2, :, :, :]
    return Statistics._make([*totals, *tables, by_stratum[..., :strata], None])


def _pack(strata: Sequence[Spectrum], n: int) -> NDArray:
    if len(strata) > MOST_STRATA:
        raise ValueError(
            f"The data has {len(strata)} strata, and the limit is {MOST_STRATA}. Bins that are 5% "
            "wide are accurate enough."
        )
    packed = np.zeros(_PACKED_SHAPE)
    views = _unpack(packed, len(strata))
    for stratum in strata:
        for view, statistic in zip(views[:-2], _compress_or_recall(stratum), strict=False):
            view += statistic
    views.n[...], views.by_stratum[:] = n, [stratum.k for stratum in strata]
    return packed


def _rule(strata: Sequence[Spectrum]) -> NDArray:
    rules = [np.broadcast_arrays(float(x.n), *frequency_rule(x)) for x in strata]
    return np.concatenate([*rules, [[1.0], [1.0], [0.0]]], axis=1)  # never empty


class _SpectraOp(DataOp):
    """An Op on each of the values along the last axis of its input."""

    __props__ = ("design",)

    def __init__(self, design: Design | None) -> None:
        self.design = design

    def __str__(self) -> str:
        return type(self).__name__

    def strata_in(self, value: NDArray) -> list[Spectrum]:
        """Empty if it is negative or fractional: impossible, but a sampler may propose that."""
        if self.design is not None and len(value) != self.design.lengths.sum():
            raise ValueError(
                f"This variable's missing calls or cut make its value {self.design.lengths.sum()} "
                f"long, not {len(value)}. For other data, make a new variable."
            )
        try:
            return [Spectrum.from_array(value)] if self.design is None else self.design.split(value)
        except ValueError:
            return []


class Compress(_SpectraOp):
    """``compress``, summed over the strata and packed."""

    def make_node(self, value: Any) -> Apply:
        shape = value.type.shape[:-1] + _PACKED_SHAPE
        return Apply(self, [value], [pt.tensor(dtype="float64", shape=shape)])

    def perform(self, node: Apply, inputs: list, outputs: list) -> None:
        [value] = inputs
        n = value.shape[-1] if self.design is None else self.design.n
        packed = outputs[0][0] = np.zeros(value.shape[:-1] + _PACKED_SHAPE)
        for index in np.ndindex(value.shape[:-1]):
            packed[index] = _pack(strata := self.strata_in(value[index]), n)
            if not strata:
                _unpack(packed[index], 0).k[...] = np.nan


class ToRule(_SpectraOp):
    """Rows for n, the nodes and the weights. Short rules are filled up with weights of 0."""

    def make_node(self, value: Any) -> Apply:
        shape = (*value.type.shape[:-1], 3, None)
        return Apply(self, [value], [pt.tensor(dtype="float64", shape=shape)])

    def perform(self, node: Apply, inputs: list, outputs: list) -> None:
        [value] = inputs
        found = {index: self.strata_in(value[index]) for index in np.ndindex(value.shape[:-1])}
        rules = {index: _rule(strata) for index, strata in found.items()}
        longest = max((rule.shape[1] for rule in rules.values()), default=1)
        rows = outputs[0][0] = np.ones((*value.shape[:-1], 3, longest))
        rows[..., 2, :] = 0
        for index, rule in rules.items():
            rows[index][:, : rule.shape[1]] = rule

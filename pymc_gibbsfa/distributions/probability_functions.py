"""The probability of one matrix or one partition, where a variable's logp is that of a spectrum."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from pytensor.graph import Variable
from pytensor.tensor import TensorVariable

from pymc_gibbsfa.data import Spectrum
from pymc_gibbsfa.data.design import Design
from pymc_gibbsfa.distributions.checks import check_fit
from pymc_gibbsfa.distributions.variable import SpectrumRV, member_of
from pymc_gibbsfa.numerics.data_ops import ToSpectrum
from pymc_gibbsfa.numerics.precompute import evaluate, is_known
from pymc_gibbsfa.numerics.statistics import statistics_of


def log_efpf(dist: TensorVariable, data: Any) -> TensorVariable:
    """The log probability of a binary matrix whose columns are in uniformly random order.

    Parameters
    ----------
    dist : TensorVariable
        A feature allocation, such as ``gfa.IndianBuffet.dist(gamma, alpha, theta, n=n)``.
    data : matrix, Spectrum or spectrum vector
        It may be symbolic. A Spectrum takes no memory in proportion to n.

    Returns
    -------
    TensorVariable
        Differentiable in the parameters.
    """
    return _log_probability(dist, data, partition=False)


def log_eppf(dist: TensorVariable, data: Any) -> TensorVariable:
    """The log probability of one partition of the n items.

    Parameters
    ----------
    dist : TensorVariable
        A partition, such as ``gfa.PitmanYor.dist(alpha, theta, n=n)``.
    data : Spectrum, spectrum vector or symbolic vector of labels
        A symbolic vector holds labels, unless it is a partition's variable or already holds a
        spectrum. A Spectrum takes no memory in proportion to n.

    Returns
    -------
    TensorVariable
        Differentiable in the parameters.
    """
    return _log_probability(dist, data, partition=True)


def _log_probability(dist: TensorVariable, data: Any, *, partition: bool) -> TensorVariable:
    member = member_of(dist, partition=partition)
    if isinstance(data, Variable):
        labels = partition and not _holds_a_spectrum(data)
        statistics = statistics_of(
            ToSpectrum(partition=partition, labels=labels)(data), member.design
        )
    else:
        spectrum = member.as_data(data)
        member, statistics = replace(member, design=Design.of(spectrum)), statistics_of(spectrum)
    log_probability = member.logp(statistics) - member.law.log_arrangements(statistics)
    return check_fit(log_probability, member, statistics)


def _holds_a_spectrum(vector: Variable) -> bool:
    if is_known(vector):
        with suppress(ValueError):
            return Spectrum.from_array(evaluate(vector), partition=True).is_partition
    return vector.owner is not None and isinstance(vector.owner.op, SpectrumRV)

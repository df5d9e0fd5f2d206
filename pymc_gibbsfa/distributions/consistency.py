"""Test that the laws for n and n + 1 agree, as a valid V requires."""

from dataclasses import replace

import numpy as np
import pytensor.tensor as pt
from numpy.typing import NDArray
from pytensor.tensor import TensorVariable

from pymc_gibbsfa.distributions.checks import known_sample_size
from pymc_gibbsfa.distributions.member import Member
from pymc_gibbsfa.distributions.variable import member_of
from pymc_gibbsfa.laws.counts import log_binomial
from pymc_gibbsfa.laws.feature_law import FeatureLaw
from pymc_gibbsfa.numerics.functions import quick_function
from pymc_gibbsfa.numerics.integral import Select, log_integral

EVERY_SIZE_UP_TO = 20


def check_consistency(dist: TensorVariable, *, rtol: float = 1e-6) -> float:
    """Test a V against its recursion, and that it sums to 1 for a single individual or item.

    For a partition, V(n, k) = (n − αk)·V(n+1, k) + V(n+1, k+1). For a feature allocation,
    V(n, k) is a sum over the number of features that individual n + 1 adds, taken to
    convergence. Every n and k up to 20 is tested, and then a geometric sequence up to the n of
    ``dist`` (and as far in k, or up to 1,000 features).

    Parameters
    ----------
    dist : TensorVariable
        Such as ``gfa.ProductForm.dist(log_v, alpha, theta, n=20)``, with numbers as parameters.
    rtol : float
        The largest relative error to accept.

    Returns
    -------
    float
        The largest relative error found.

    Raises
    ------
    ValueError
        With the first n and k at which the recursion fails.
    """
    member = replace(member_of(dist), design=None)
    largest = known_sample_size(dist, member)
    n, k = pt.dvectors("n", "k")
    if member.law.is_partition:
        pairs = [(0, 0)] + [(i, j) for i in _up_to(largest) for j in _up_to(i)]
        stated, implied = _partition_sides(member, n, k)
    else:
        counts = [0, *_up_to(max(largest, 1000))]
        pairs = [(0, 0)] + [(i, j) for i in _up_to(largest) for j in counts]
        stated, implied = _feature_sides(member, n, k)
    sides = quick_function(pt.stack([pt.switch(n > 0, stated, 0.0), implied]), [n, k])
    with np.errstate(all="ignore"):
        left, right = sides(*np.array(pairs, dtype=float).T)
        errors = np.where(np.isneginf(left) & np.isneginf(right), 0, np.abs(np.expm1(right - left)))
    for (i, j), error, log_ratio in zip(pairs, errors, right - np.nan_to_num(left), strict=True):
        if not error <= rtol:
            where = (
                f"at n={i}, k={j}, the recursion gives" if i else "at n=1, the total probability is"
            )
            unit = " times V" if i else ""
            with np.errstate(over="ignore"):
                raise ValueError(f"V is not consistent: {where} {np.exp(log_ratio):.9g}{unit}.")
    return float(errors.max())


def _up_to(largest: int) -> NDArray:
    spread = np.geomspace(1, largest, EVERY_SIZE_UP_TO).round().astype(int)
    return np.union1d(np.arange(1, min(largest, EVERY_SIZE_UP_TO) + 1), spread)


def _partition_sides(member: Member, n: TensorVariable, k: TensorVariable) -> tuple:
    alpha = member.law.alpha  # type: ignore[attr-defined]
    seats = pt.switch(pt.isneginf(alpha), k, n - alpha * k)
    joins = pt.switch(n > 0, pt.log(seats) + member.log_weight(n + 1, pt.maximum(k, 1)), -np.inf)
    stated = member.log_weight(pt.maximum(n, 1), pt.maximum(k, 1))
    return stated, pt.logaddexp(joins, member.log_weight(n + 1, k + 1))


def _feature_sides(member: Member, n: TensorVariable, k: TensorVariable) -> tuple:
    """In terms of the number of features: leaving out an individual thins it binomially."""
    law = member.law
    assert isinstance(law, FeatureLaw)
    size = pt.maximum(n, 1)
    kept = pt.switch(n > 0, law.frequencies.exposure(size) / law.frequencies.exposure(n + 1), 0.0)
    log_lost = pt.log1p(-pt.minimum(kept, 1))

    def log_term(added: TensorVariable, select: Select) -> TensorVariable:
        total = select(k) + added
        thinning = log_binomial(select(k), total, select(log_lost))
        return member.log_weight(select(n) + 1, total) + thinning

    implied = log_integral(log_term, discrete=True, landmarks=pt.zeros(1), batch=[n, k])
    return member.log_weight(size, k), implied

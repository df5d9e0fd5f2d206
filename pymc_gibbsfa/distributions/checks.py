"""Errors for parameters and data that are wrong, raised as early as their values are known."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pytensor.tensor as pt
from pymc.distributions.distribution import support_point
from pymc.logprob.utils import ParameterValueError
from pytensor.graph import Constant, graph_replace
from pytensor.graph.traversal import graph_inputs
from pytensor.raise_op import CheckAndRaise
from pytensor.tensor import TensorVariable

from pymc_gibbsfa.distributions.member import Member
from pymc_gibbsfa.distributions.priors import (
    draws_in,
    has_atoms,
    is_discrete,
    log_prior,
    unnamed_draws_in,
)
from pymc_gibbsfa.numerics.kernel import Tensor
from pymc_gibbsfa.numerics.precompute import evaluate, is_known
from pymc_gibbsfa.numerics.statistics import Statistics

NEGLIGIBLE_LOG_PRIOR = -25
_RIGHT_CALLS = (
    "A variable's value is its spectrum, a vector of length n; make one with "
    "gfa.Spectrum.from_matrix, from_labels or from_sizes."
)


def is_constant(x: TensorVariable) -> bool:
    return all(isinstance(leaf, Constant) for leaf in graph_inputs([x]))


def broken_condition(name: str, statement: str, values: Sequence[Any]) -> str:
    shown = ", ".join(
        np.array2string(np.squeeze(x), threshold=6) if x is not None else "…" for x in values
    )
    return (
        f"{name} needs {statement}, but its parameters are ({shown}). "
        "Choose a value, or a prior, within that range."
    )


def check_constant_parameters(member: Member) -> None:
    for statement, holds in (member.conditions() | {"n >= 1": member.n >= 1}).items():
        if is_constant(holds) and not np.all(evaluate(holds)):
            values = [evaluate(x) if is_constant(x) else None for x in member.parameters]
            raise ParameterValueError(broken_condition(member.name, statement, values))


def check_mixing_law(member: Member, name: str) -> None:
    """Refuse a law that cannot be integrated out, or that lies outside the parameter's range."""
    assert member.mixed is not None
    prior, law = member.parameters[member.mixed], member.law
    if law.whole and not is_discrete(prior):
        raise ValueError(
            f"{name} is a whole number, so its mixing law must be discrete, "
            "such as pm.NegativeBinomial.dist(mu=mu, alpha=r) or a CustomDist with dtype='int64'."
        )
    if not is_discrete(prior) and has_atoms(prior):
        raise ValueError(
            f"The mixing law for {name} has point masses, so it is neither discrete nor a density. "
            "Use pm.Truncated.dist in place of censoring, or make it a named variable."
        )
    least = pt.as_tensor(law.least_mixed_value())
    outside = pt.ceil(least) - 1 if is_discrete(prior) else least - 1e-9
    try:
        log_outside = log_prior(prior, outside)
    except NotImplementedError as error:
        raise ValueError(
            f"PyMC cannot derive the density of the mixing law for {name}. "
            "Give a single .dist(), or make it a named variable."
        ) from error
    if unnamed_draws_in(log_outside):
        raise ValueError(
            f"The mixing law for {name} has an unnamed .dist() among its own parameters. "
            "Make that a named variable."
        )
    typical = _at_support_points(log_outside)
    with np.errstate(all="ignore"):
        if is_known(typical) and np.any(evaluate(typical) > NEGLIGIBLE_LOG_PRIOR):
            raise ParameterValueError(
                f"The mixing law for {name} gives weight to values below its range. Shift it, "
                "as in 1 + pm.Poisson.dist(mu), or cut it with pm.Truncated.dist."
            )


def _at_support_points(x: TensorVariable) -> TensorVariable:
    try:
        while draws := draws_in(x):
            x = graph_replace(x, {draw: support_point(draw) for draw in draws})
    except NotImplementedError:
        pass  # x stays unknown
    return x


def check_same_n(name: str, declared: Tensor, actual: Tensor) -> None:
    """Compare the two if both are known already."""
    pair = [pt.as_tensor(declared), pt.as_tensor(actual)]
    if not all(map(is_known, pair)):
        return
    n, length = map(evaluate, pair)
    if np.any(n != length):
        raise ValueError(
            f"{name} has n={n}, but the data has n={int(np.ravel(length)[0])}. Leave n out to take "
            f"it from observed=. {_RIGHT_CALLS}"
        )


def check_fit(logp: TensorVariable, member: Member, data: Statistics) -> TensorVariable:
    """The logp, if the data has the variable's n."""
    n = member.n
    if member.law.is_partition and is_known(data.n):
        length, items, k = map(evaluate, [data.n, data.carriers, data.k])
        if np.any((items != length) & ~np.isnan(k)):
            raise ValueError(
                f"The blocks of this spectrum do not add up to its length. {_RIGHT_CALLS}"
            )
    if is_constant(n) and is_constant(data.n):
        check_same_n(member.name, n, data.n)
        return logp
    message = f"The data's n is not that of {member.name}. {_RIGHT_CALLS}"
    return CheckAndRaise(ValueError, message)(logp, pt.eq(n, data.n).all())


def known_sample_size(dist: TensorVariable, member: Member) -> int:
    """n, for a distribution that has one number for each parameter."""
    if dist.ndim > 1 or not is_known(member.log_weight(member.n, 1.0) + member.n):
        raise ValueError(
            f"This needs a {member.name}.dist() whose parameters are single numbers or an "
            "unnamed mixing law, not vectors or model variables."
        )
    return int(evaluate(member.n))

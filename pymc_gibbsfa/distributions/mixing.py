"""Integrate a parameter out of a family's weights."""

from collections.abc import Callable, Sequence

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from pymc.distributions.dist_math import check_parameters
from pymc.distributions.transforms import _default_transform
from pymc.logprob.transforms import IntervalTransform, LogOddsTransform, LogTransform
from pytensor.scalar import Sigmoid
from pytensor.tensor import TensorVariable

from pymc_gibbsfa.distributions.priors import is_discrete, is_draw, landmarks, log_prior
from pymc_gibbsfa.laws.base import Law
from pymc_gibbsfa.laws.counts import log_negative_binomial, log_poisson
from pymc_gibbsfa.laws.feature_law import FiniteFeatures, PoissonFeatures
from pymc_gibbsfa.numerics.integral import Select, log_integral
from pymc_gibbsfa.numerics.kernel import Tensor


def log_mixed_weight(
    make_law: Callable[..., Law], parameters: Sequence[Tensor], mixed: int, n: Tensor, k: Tensor
) -> TensorVariable:
    """The mean of the weight over ``parameters[mixed]``, in logs."""
    prior, law = parameters[mixed], make_law(*parameters)
    if (closed := _closed_form(law, prior, n, k)) is not None:
        return closed
    n, k = pt.as_tensor(n), pt.as_tensor(k)
    least = pt.as_tensor(law.least_mixed_value())
    discrete, centres = is_discrete(prior), landmarks(prior)
    start = k if law.whole else pt.ceil(least)
    domain = _Integers(prior, start) if discrete else _Line(prior, least)

    def log_integrand(u: TensorVariable, select: Select) -> TensorVariable:
        value, log_mass = domain.weigh(u, select)
        given = make_law(*[value if i == mixed else select(x) for i, x in enumerate(parameters)])
        return log_mass + given.log_weight(select(n), select(k))

    return log_integral(
        log_integrand,
        discrete=discrete,
        landmarks=domain.locate(centres),
        batch=[n, k, *[x for i, x in enumerate(parameters) if i != mixed], centres[0]],
    )


def _closed_form(law: Law, prior: TensorVariable, n: Tensor, k: Tensor) -> TensorVariable | None:
    """The conjugate pairs, under which the number of features is Poisson or negative binomial."""
    if not is_draw(prior):
        return None
    op, inputs = prior.owner.op, prior.owner.inputs[2:]
    if isinstance(law, FiniteFeatures) and isinstance(op, pm.Poisson):
        [mean] = inputs
        return check_parameters(
            log_poisson(k, mean * law.features_per_unit(n)), mean >= 0, msg="mu >= 0"
        )
    if isinstance(law, FiniteFeatures) and isinstance(op, pm.NegativeBinomial):
        shape, odds = inputs[0], _odds_against(inputs[1])
    elif isinstance(law, PoissonFeatures) and isinstance(op, pm.Gamma):
        shape, odds = inputs
    elif isinstance(law, PoissonFeatures) and isinstance(op, pm.Exponential):
        shape, odds = 1.0, inputs[0]
    else:
        return None
    logp = log_negative_binomial(k, shape, odds * law.features_per_unit(n))
    in_range = pt.gt(shape, 0) & (odds >= 0) & (odds < np.inf)
    return check_parameters(logp, in_range, msg="the mixing law needs a positive shape and scale")


def _odds_against(p: TensorVariable) -> TensorVariable:
    """(1 − p)/p. PyMC makes p as a sigmoid, whose argument still has the digits of 1 − p."""
    if p.owner and isinstance(getattr(p.owner.op, "scalar_op", None), Sigmoid):
        return pt.exp(-p.owner.inputs[0])
    return (1 - p) / p


class _Integers:
    """Values from ``start`` upwards, as u = 0, 1, …"""

    def __init__(self, prior: TensorVariable, start: TensorVariable) -> None:
        self.prior, self.start = prior, start

    def locate(self, values: TensorVariable) -> TensorVariable:
        missing_axes = tuple(range(1, 2 + self.start.ndim - values.ndim))
        return pt.maximum(pt.floor(pt.expand_dims(values, missing_axes)) - self.start, 0)

    def weigh(self, u: TensorVariable, select: Select) -> tuple[TensorVariable, TensorVariable]:
        value = select(self.start) + u
        return value, select(log_prior(self.prior, value))


class _Line:
    """The law's own range if PyMC knows it, else all above ``least``, spread over the real line.

    A bound that is a model variable then moves the nodes, and the gradient follows it.
    """

    def __init__(self, prior: TensorVariable, least: TensorVariable) -> None:
        self.prior = prior
        self.inputs = prior.owner.inputs
        own = _default_transform(prior.owner.op, prior) if is_draw(prior) else None
        if not isinstance(own, LogTransform | LogOddsTransform | IntervalTransform):
            own = IntervalTransform(lambda *_: (least, None))
        self.transform = own

    def locate(self, values: TensorVariable) -> TensorVariable:
        u = self.transform.forward(values, *self.inputs)
        return pt.switch(pt.isfinite(u), u, 0.0)

    def weigh(self, u: TensorVariable, select: Select) -> tuple[TensorVariable, TensorVariable]:
        value = select(self.transform.backward(u, *self.inputs))
        jacobian = self.transform.log_jac_det(u, *self.inputs)
        return value, select(log_prior(self.prior, value) + jacobian)

"""Integrate a parameter out of a family's weights, and draw it given the data."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from numpy.random import Generator
from numpy.typing import NDArray
from pymc.distributions.dist_math import check_parameters
from pymc.distributions.transforms import _default_transform
from pymc.logprob.transforms import IntervalTransform, LogOddsTransform, LogTransform
from pytensor.scalar import Sigmoid
from pytensor.tensor import TensorVariable

from pymc_gibbsfa.distributions.priors import is_discrete, is_draw, landmarks, log_prior
from pymc_gibbsfa.laws.base import Law
from pymc_gibbsfa.laws.counts import draw_poisson_rate, log_negative_binomial, log_poisson
from pymc_gibbsfa.laws.feature_law import FiniteFeatures, PoissonFeatures
from pymc_gibbsfa.numerics.grid_sampler import draw_from_density
from pymc_gibbsfa.numerics.integral import Select, log_integral
from pymc_gibbsfa.numerics.kernel import Tensor
from pymc_gibbsfa.numerics.precompute import evaluate
from pymc_gibbsfa.numerics.random import draw_poisson

type AtDraws = Callable[..., Callable[..., NDArray]]


@dataclass(frozen=True, eq=False)
class Mixture:
    """A family whose parameter at position ``mixed`` is a ``.dist()``, with n and k as data."""

    make_law: Callable[..., Law]
    parameters: Sequence[Tensor]
    mixed: int
    n: TensorVariable
    k: TensorVariable

    @property
    def prior(self) -> TensorVariable:
        return self.parameters[self.mixed]

    @cached_property
    def law(self) -> Any:
        return self.make_law(*self.parameters)

    @cached_property
    def _domain(self) -> "_Integers | _Line":
        least = pt.as_tensor(self.law.least_mixed_value())
        if is_discrete(self.prior):
            return _Integers(self.prior, self.k if self.law.whole else pt.ceil(least))
        return _Line(self.prior, least)

    def _log_integrand(self, u: TensorVariable, select: Select = lambda x: x) -> TensorVariable:
        value, log_mass = self._domain.weigh(u, select)
        given = [value if i == self.mixed else select(x) for i, x in enumerate(self.parameters)]
        return log_mass + self.make_law(*given).log_weight(select(self.n), select(self.k))

    def log_weight(self) -> TensorVariable:
        """The mean of the weight over the mixing law, in logs."""
        match _conjugate(self.law, self.prior):
            case [mean]:
                logp = log_poisson(self.k, mean * self.law.features_per_unit(self.n))
                return check_parameters(logp, mean >= 0, msg="mu >= 0")
            case [shape, odds]:
                logp = log_negative_binomial(
                    self.k, shape, odds * self.law.features_per_unit(self.n)
                )
                in_range = pt.gt(shape, 0) & (odds >= 0) & (odds < np.inf)
                message = "the mixing law needs a positive shape and scale"
                return check_parameters(logp, in_range, msg=message)
        centres = landmarks(self.prior)
        others = [x for i, x in enumerate(self.parameters) if i != self.mixed]
        return log_integral(
            self._log_integrand,
            discrete=is_discrete(self.prior),
            landmarks=self._domain.locate(centres),
            batch=[self.n, self.k, *others, centres[0]],
        )

    def draw(self, rng: Generator, at_draws: AtDraws) -> NDArray:
        """The mixed parameter given the data, once for each draw of the model's variables.

        ``at_draws(expression, *inputs)`` makes a function of the inputs, with draws along the last
        axis of its arguments and of its result.
        """
        k = int(evaluate(self.k))
        if conjugate := _conjugate(self.law, self.prior):
            *prior, seen = (at_draws(x)() for x in [*conjugate, self.law.features_per_unit(self.n)])
            rate = (
                prior[0] if len(prior) == 1 else draw_poisson_rate(rng, prior[0], prior[1], k, seen)
            )
            return k + draw_poisson(rng, rate * (1 - seen)) if self.law.whole else rate
        u, centres = pt.dscalar(), self._domain.locate(landmarks(self.prior))
        count = at_draws(centres.shape[0])()[0]
        marks = np.array([at_draws(centres[i])() for i in range(count)], dtype=float)
        log_density = at_draws(self._log_integrand(u), u)
        drawn = draw_from_density(rng, log_density, marks, discrete=is_discrete(self.prior))
        return at_draws(self._domain.weigh(u, lambda x: x)[0], u)(drawn)


def _conjugate(law: Law, prior: TensorVariable) -> list[Tensor]:
    """The rate behind a Poisson number of features: its value, or its gamma shape and scale."""
    if not is_draw(prior):
        return []
    op, inputs = prior.owner.op, prior.owner.inputs[2:]
    if isinstance(law, FiniteFeatures) and isinstance(op, pm.Poisson):
        return inputs
    if isinstance(law, FiniteFeatures) and isinstance(op, pm.NegativeBinomial):
        return [inputs[0], _odds_against(inputs[1])]
    if isinstance(law, PoissonFeatures) and isinstance(op, pm.Gamma):
        return inputs
    if isinstance(law, PoissonFeatures) and isinstance(op, pm.Exponential):
        return [1.0, inputs[0]]
    return []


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

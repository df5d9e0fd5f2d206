"""A family at given symbolic parameters, with its mixing law integrated out."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
import pytensor.tensor as pt
from pymc.distributions.dist_math import check_parameters
from pymc.distributions.distribution import support_point
from pytensor.graph.traversal import variable_depends_on
from pytensor.tensor import TensorVariable

from pymc_gibbsfa.data import Spectrum, as_spectrum
from pymc_gibbsfa.data.design import Design
from pymc_gibbsfa.distributions.mixing import Mixture
from pymc_gibbsfa.distributions.priors import map_draws
from pymc_gibbsfa.laws.base import Law
from pymc_gibbsfa.numerics.kernel import Tensor
from pymc_gibbsfa.numerics.statistics import Statistics


@dataclass(frozen=True, eq=False)
class Member:
    """``mixed`` is the position of the parameter that is a mixing law, if any."""

    name: str
    family: Callable[..., Law]
    parameters: tuple[TensorVariable, ...]
    mixed: int | None
    n: TensorVariable
    design: Design | None = None

    def make_law(self, *parameters: Tensor) -> Law:
        return self.family(*parameters).under(self.design)

    @property
    def law(self) -> Law:
        """Only its parts that the mixed parameter does not enter are of use."""
        return self.make_law(*self.parameters)

    def _law_at(self, value: Tensor) -> Law:
        return self.make_law(
            *[value if i == self.mixed else x for i, x in enumerate(self.parameters)]
        )

    def as_data(self, data: Any) -> Spectrum:
        """A user's data as a spectrum of this kind, with this cut."""
        spectrum = as_spectrum(data, partition=self.law.is_partition)
        return (
            spectrum.cut(self.design.largest) if self.design and self.design.largest else spectrum
        )

    def typical_law(self) -> Law:
        """The law at a typical value of the mixed parameter."""
        if self.mixed is None:
            return self.law
        return self._law_at(map_draws(self.parameters[self.mixed], support_point).astype("float64"))

    def conditions(self) -> dict[str, Any]:
        """The constraints on the parameters that are not integrated out."""
        unknown = pt.dscalar()
        conditions = {key: pt.as_tensor(x) for key, x in self._law_at(unknown).conditions().items()}
        return {key: x for key, x in conditions.items() if not variable_depends_on(x, unknown)}

    def log_weight(self, n: Tensor, k: Tensor) -> TensorVariable:
        if self.mixed is None:
            return self.law.log_weight(n, k)
        return self.mixture(n, k).log_weight()

    def mixture(self, n: Tensor, k: Tensor) -> Mixture:
        assert self.mixed is not None
        return Mixture(self.make_law, self.parameters, self.mixed, pt.as_tensor(n), pt.as_tensor(k))

    def logp(self, data: Statistics) -> TensorVariable:
        logp = self.log_weight(data.n, data.k) + self.law.log_shape(data)
        logp = pt.switch(pt.isnan(data.k), -np.inf, logp)
        conditions = self.conditions()
        in_range = reduce(pt.and_, conditions.values(), np.True_)
        return check_parameters(logp, in_range, msg=f"{self.name} needs {'; '.join(conditions)}")

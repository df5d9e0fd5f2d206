"""Find the variable that a posterior is about, and its data, in a user's model."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt
import xarray as xr
from numpy.random import Generator
from numpy.typing import NDArray
from pytensor.graph import Variable
from pytensor.tensor import TensorVariable

from pymc_gibbsfa.data import Spectrum, as_spectrum
from pymc_gibbsfa.data.design import Design
from pymc_gibbsfa.distributions.checks import check_same_n
from pymc_gibbsfa.distributions.member import Member
from pymc_gibbsfa.distributions.variable import SpectrumRV, member_of
from pymc_gibbsfa.numerics.precompute import evaluate
from pymc_gibbsfa.posterior.allowances import StandIn
from pymc_gibbsfa.posterior.model_draws import ModelDraws, in_model_order


@dataclass(frozen=True, eq=False)
class Source:
    """One data set, its distribution, and the draws of the model's variables."""

    dist: TensorVariable
    data: Spectrum
    draws: ModelDraws
    clumping: float | None = None  # for a model that allows for misfit

    @cached_property
    def member(self) -> Member:
        return replace(member_of(self.dist), design=Design.of(self.data))

    def draw_parameters(self, rng: Generator) -> list[NDArray]:
        """With the draws along the first axis. One that was integrated out is drawn now."""
        member, draws = self.member, self.draws
        cores = self.dist.owner.op.ndims_params
        self._check_ranges()
        return [
            member.mixture(float(self.data.n), float(self.data.k)).draw(rng, draws.at_draws)
            if i == member.mixed
            else np.array(draws.values(draws.pick(x, cores[i])))
            for i, x in enumerate(member.parameters)
        ]

    def _check_ranges(self) -> None:
        """A sampler keeps within them, but an approximation or another model's draws may not."""
        member = self.member
        conditions, law = member.conditions(), member.law
        if law.whole and member.mixed is None:
            statement = f"{law.mixable} to be at least the data's k = {self.data.k}"
            conditions[statement] = getattr(law, str(law.mixable)) >= self.data.k
        for statement, holds in conditions.items():
            if broken := np.count_nonzero(~self.draws.at_draws(holds)()):
                raise ValueError(
                    f"{member.name} needs {statement}, which {broken} of the {self.draws.size} "
                    "draws break. Give it priors within that range, and pass the model that the "
                    "draws come from."
                )

    def log_weight(self, n: int, k: NDArray) -> NDArray:
        """With the mixing law integrated out, as values of k × draws."""
        n_symbol, k_symbol = pt.dscalars(2)
        function = self.draws.at_draws(
            self.member.log_weight(n_symbol, k_symbol), n_symbol, k_symbol
        )
        return function(np.full(1, float(n)), k[:, None] * 1.0)


def our_variables(model: pm.Model) -> dict[str, TensorVariable]:
    return {x.name: x for x in model.observed_RVs if isinstance(x.owner.op, SpectrumRV)}


def groups_of(model: pm.Model, variable: TensorVariable) -> dict[Hashable, tuple[int, ...]]:
    """From the label of each data set of a variable to its index."""
    batch = _batch_shape(model, variable)
    dims = [*model.named_vars_to_dims.get(variable.name, []), *[None] * len(batch)]
    labels = [model.coords.get(dim) or range(size) for dim, size in zip(dims, batch, strict=False)]
    keys = {at: tuple(x[i] for x, i in zip(labels, at, strict=True)) for at in np.ndindex(batch)}
    return {(key[0] if len(key) == 1 else key or None): at for at, key in keys.items()}


def _batch_shape(model: pm.Model, variable: TensorVariable) -> tuple[int, ...]:
    if variable.ndim == 1:
        return ()
    if variable not in model.observed_RVs:
        raise ValueError("dist= takes the distribution of one data set, with scalar parameters.")
    return evaluate(model.rvs_to_values[variable]).shape[:-1]


def find_source(
    idata: xr.DataTree,
    model: pm.Model,
    var_name: str | None,
    group: Hashable,
    dist: TensorVariable | None,
    data: Any,
) -> Source:
    if "posterior" not in getattr(idata, "children", ()):
        raise ValueError("idata has no posterior group. Pass the result of pm.sample first.")
    for potential in model.potentials if dist is None else ():
        stand_in = getattr(potential.tag, "stand_in", None)
        if stand_in and (var_name == potential.name or not (var_name or our_variables(model))):
            return _from_stand_in(stand_in, ModelDraws.read(idata, model), data)
    variable = _choose(model, var_name) if dist is None else dist
    member, groups = member_of(variable), groups_of(model, variable)
    if group not in groups:
        raise ValueError(
            f"{variable.name} holds the data sets {list(groups)}. Choose one with group=, or get "
            "them all from gfa.Posterior.each."
        )
    if data is not None:
        data = member.as_data(data)
    if dist is None:
        data = _observed_data(idata, model, variable, groups[group], data)
    elif data is None:
        raise ValueError("dist= needs data= too.")
    check_same_n(member.name, member.n, data.n)
    draws = ModelDraws.read(idata, model, _batch_shape(model, variable), groups[group])
    return Source(variable, data, draws)


def _from_stand_in(stand_in: StandIn, draws: ModelDraws, given: Any) -> Source:
    data = stand_in.data
    if given is not None and as_spectrum(given, partition=data.is_partition) != data:
        raise ValueError("This is not the data that the model was built for.")
    return Source(stand_in.dist(draws.model, data.n), data, draws, stand_in.clumping)


def _choose(model: pm.Model, var_name: str | None) -> TensorVariable:
    variables = our_variables(model)
    if not variables:
        raise ValueError(
            "The model has no observed variable of this package. If its likelihood is a "
            "pm.Potential, pass dist= and data=."
        )
    if var_name is None and len(variables) == 1:
        [var_name] = variables
    if var_name not in variables:
        raise ValueError(f"Choose one of {list(variables)} with var_name=.")
    return variables[var_name]


def _observed_data(
    idata: xr.DataTree, model: pm.Model, variable: TensorVariable, index: tuple, given: Any
) -> Spectrum:
    """What the variable observes, with its rows if they are known."""
    member, value = member_of(variable), evaluate(model.rvs_to_values[variable])
    partition = member.law.is_partition
    sampled = idata["observed_data"].get(variable.name) if "observed_data" in idata else None
    if sampled is not None and not np.array_equal(in_model_order(model, sampled), value):
        raise ValueError(
            f"The data of {variable.name} is not the data that idata was sampled with. Set it "
            "back, or sample again."
        )
    if given is not None:
        if not np.array_equal(given.to_array(), value[index]):
            raise ValueError(f"data= is not the data that {variable.name} observes.")
        return given
    remembered = getattr(variable.tag, "data", None)
    if isinstance(remembered, Variable):
        remembered = as_spectrum(evaluate(remembered), partition=partition)
    elif isinstance(remembered, list):
        remembered = remembered[index[-1]]
    if remembered is not None and np.array_equal(remembered.to_array(), value[index]):
        return remembered
    if member.design is None:
        return Spectrum.from_array(value[index], partition=partition)
    return Spectrum.from_strata(member.design.split(value[index]), member.design.n)

"""The one random variable behind every family. Its value is the spectrum."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numba
import numpy as np
import pytensor.tensor as pt
from pymc.distributions.distribution import _support_point
from pymc.distributions.shape_utils import _change_dist_size, change_rv_size
from pymc.logprob.abstract import _logprob
from pymc.logprob.utils import ParameterValueError
from pymc.model import modelcontext
from pymc.pytensorf import resolve_shapes
from pytensor.link.numba.dispatch.basic import numba_njit
from pytensor.link.numba.dispatch.random import numba_core_rv_funcify
from pytensor.tensor import TensorVariable
from pytensor.tensor.random.op import RandomVariable

from pymc_gibbsfa.data import Spectrum
from pymc_gibbsfa.data.design import Design
from pymc_gibbsfa.distributions.checks import broken_condition, check_fit
from pymc_gibbsfa.distributions.member import Member
from pymc_gibbsfa.distributions.observed import observed_value, symbolic_observation
from pymc_gibbsfa.distributions.priors import copy_prior
from pymc_gibbsfa.laws.base import Law
from pymc_gibbsfa.numerics.jit import SOURCE_VERSION
from pymc_gibbsfa.numerics.precompute import precompute
from pymc_gibbsfa.numerics.statistics import statistics_of


class SpectrumRV(RandomVariable):
    """Its parameters are those of ``law``, then n.

    ``mixed`` is the position of the one that is a ``.dist()`` to integrate out, if any.
    ``design`` is that of data with missing calls or a cut.
    """

    __props__ = (*RandomVariable.__props__, "law", "mixed", "design")
    dtype = "int64"

    def __init__(
        self, law: Callable[..., Law], mixed: int | None, design: Design | None, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.law, self.mixed, self.design = law, mixed, design
        self._print_name = (self.name, rf"\operatorname{{{self.name}}}")

    def __str__(self) -> str:
        return f"{self.name}_rv"

    def _supp_shape_from_params(self, dist_params: Sequence, param_shapes: Any = None) -> tuple:
        return (self.length(dist_params[-1].squeeze()),)

    def length(self, n: Any) -> Any:
        return n if self.design is None else int(self.design.lengths.sum())

    def member(self, inputs: Sequence[TensorVariable]) -> Member:
        _, _, *parameters, n = inputs
        return Member(self.name, self.law, tuple(parameters), self.mixed, n.squeeze(), self.design)

    def rng_fn(self, rng: np.random.Generator, *arguments: Any) -> np.ndarray:
        *parameters, n, size = arguments
        cores = [
            x.shape[x.ndim - ndim :] for x, ndim in zip(parameters, self.ndims_params, strict=False)
        ]
        if size is None:
            size = np.broadcast_shapes(*[x.shape[: n.ndim] for x in parameters])
        batches = [
            np.broadcast_to(x, size + core) for x, core in zip(parameters, cores, strict=True)
        ]
        spectra = np.empty((*size, self.length(n.item())), dtype=np.int64)
        for index in np.ndindex(size):
            spectra[index] = self.draw_one(rng, (*[x[index] for x in batches], n.item()))
        return spectra

    def draw_one(self, rng: np.random.Generator, arguments: tuple) -> np.ndarray:
        *parameters, n = arguments
        law = self.law(*[x if np.ndim(x) else np.float64(x) for x in parameters])
        law = law.under(self.design)
        for statement, holds in (law.conditions() | {"n >= 1": n >= 1}).items():
            if not holds:
                raise ParameterValueError(broken_condition(self.name, statement, parameters))
        with np.errstate(divide="ignore"):  # log 0 is how the edges become their limiting laws
            return law.draw(rng, int(n))


def member_of(dist: Any, *, partition: bool | None = None) -> Member:
    """The family and the parameters of one of our variables or ``.dist()`` results."""
    node = getattr(dist, "owner", None)
    if node is None or not isinstance(node.op, SpectrumRV):
        raise TypeError(
            "Expected a distribution of this package, such as "
            f"gfa.IndianBuffet.dist(gamma=2, n=10); got {dist!r}."
        )
    member = node.op.member(node.inputs)
    if partition is not None and member.law.is_partition != partition:
        kind, calls = (
            ("feature allocation", "log_efpf and draw_matrix")
            if partition
            else ("partition", "log_eppf, draw_labels and block_count_prior")
        )
        raise TypeError(f"{member.name} is a {kind}, for which there are {calls}.")
    return member


def with_other_data(name: str, variable: TensorVariable, data: Spectrum) -> TensorVariable:
    """Register a variable with the same family and parameters in the model in context."""
    op, (rng, size, *parameters, _) = variable.owner.op, variable.owner.inputs
    _, value, n, design = observed_value(data, None, partition=data.is_partition)
    op = SpectrumRV(op.law, op.mixed, design, name=op.name, signature=op.signature)
    other = op.make_node(rng, size, *parameters, pt.as_tensor(n, dtype="int64")).default_output()
    other = modelcontext(None).register_rv(other, name, observed=value)
    other.tag.data = data
    return other


@_logprob.register(SpectrumRV)
def _spectrum_logp(op: SpectrumRV, values: list, *inputs: Any, **kwargs: Any) -> TensorVariable:
    [value], member = values, op.member(inputs)
    if value.ndim == 0:
        raise ValueError(f"The value of {op.name} is a spectrum of length n, not a number.")
    if (observation := symbolic_observation(value)) is None:
        data = statistics_of(value, op.design)
    else:
        data = statistics_of(observation, op.design, follow=True)
        member = replace(member, n=precompute(member.n, follow=True))
    logp = check_fit(member.logp(data), member, data)
    size = inputs[1]
    return logp + pt.zeros(size, dtype="int8") if isinstance(size, TensorVariable) else logp


@_support_point.register(SpectrumRV)
def _spectrum_support_point(op: SpectrumRV, rv: TensorVariable, *inputs: Any) -> TensorVariable:
    member = op.member(inputs)
    frequency, count = map(pt.shape_padright, member.typical_law().possible_spectrum(member.n))
    last = op.length(member.n)  # stands for frequency n
    return pt.broadcast_to(pt.eq(pt.arange(1 - last, 1), frequency - member.n) * count, rv.shape)


@_change_dist_size.register(SpectrumRV)
def _resize(op: SpectrumRV, rv: TensorVariable, new_size: Any, expand: bool) -> TensorVariable:
    return with_own_prior(change_rv_size(op, rv, new_size, expand))


def with_own_prior(rv: TensorVariable) -> TensorVariable:
    """The variable with a fresh copy of its mixing law, so that no two draws share a value."""
    op, (rng, size, *parameters) = rv.owner.op, rv.owner.inputs
    if op.mixed is None:
        return rv
    shape = rv.type.shape[:-1]
    if None in shape:
        shape = resolve_shapes(tuple(rv.shape)[:-1])
    parameters[op.mixed] = copy_prior(parameters[op.mixed], shape)
    return op.make_node(rng, size, *parameters).default_output()


@numba_core_rv_funcify.register(SpectrumRV)
def _compile_draw(op: SpectrumRV, node: Any) -> tuple[Callable, int | None]:
    # A sampler is a few calls on whole arrays, so going through Python costs little.
    @numba_njit
    def draw(rng: np.random.Generator, *arguments: Any) -> np.ndarray:
        with numba.objmode(spectrum="int64[:]"):
            spectrum = op.draw_one(rng, arguments)
        return spectrum

    # A user's own V has no name that would identify it in the next process.
    return draw, SOURCE_VERSION if isinstance(op.law, type) else None

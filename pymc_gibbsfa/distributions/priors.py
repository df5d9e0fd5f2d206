"""Find, copy and inspect the unnamed ``.dist()`` that a user gives as a mixing law."""

from collections.abc import Callable, Sequence
from typing import Any

import pymc as pm
import pytensor.scalar as ps
import pytensor.tensor as pt
from pymc.distributions.discrete import Categorical
from pymc.distributions.distribution import SymbolicRandomVariable, support_point
from pymc.distributions.mixture import _BaseMixtureRV, _HurdleRV
from pymc.distributions.shape_utils import change_dist_size
from pytensor.graph import graph_replace
from pytensor.graph.traversal import ancestors, walk
from pytensor.tensor import TensorVariable
from pytensor.tensor.elemwise import DimShuffle, Elemwise
from pytensor.tensor.random.op import RandomVariable

_POINT_MASSES = (pm.Censored, pm.DiracDelta, _HurdleRV)
_FLAT_PIECES = (ps.Clip, ps.Maximum, ps.Minimum, ps.Floor, ps.Ceil, ps.RoundHalfToEven)


def is_draw(x: Any) -> bool:
    return x.owner is not None and isinstance(x.owner.op, RandomVariable | SymbolicRandomVariable)


def draws_in(x: TensorVariable) -> list[TensorVariable]:
    """The random variables that x is a function of, without their own parents."""
    found = walk([x], lambda y: None if is_draw(y) or y.owner is None else y.owner.inputs)
    return [y for y in found if is_draw(y)]


def unnamed_draws_in(x: TensorVariable) -> list[TensorVariable]:
    """Those that come from ``.dist()``; a model names its own."""
    return [y for y in draws_in(x) if y.name is None]


def map_draws(prior: TensorVariable, change: Callable[[TensorVariable], Any]) -> TensorVariable:
    """An expression such as ``1 + pm.Poisson.dist(mu)``, with ``change`` applied to the draw."""
    if not unnamed_draws_in(prior):
        return prior
    if is_draw(prior):
        return change(prior)
    op, inputs = prior.owner.op, prior.owner.inputs
    if isinstance(op, Elemwise):
        # A plain Elemwise, since PyMC may have marked the original as a random variable.
        return Elemwise(op.scalar_op)(*[map_draws(x, change) for x in inputs])
    if isinstance(op, DimShuffle) and op.is_left_expand_dims:
        return map_draws(inputs[0], change)
    raise ValueError(
        f"A mixing law is a .dist(), or an elementwise function of one such as "
        f"1 + pm.Poisson.dist(mu). This one uses {op}; make it a named variable instead."
    )


def copy_prior(prior: TensorVariable, shape: Sequence) -> TensorVariable:
    return map_draws(prior, lambda draw: change_dist_size(draw, shape))


def is_discrete(prior: TensorVariable) -> bool:
    return all(draw.dtype.startswith(("int", "uint")) for draw in unnamed_draws_in(prior))


def has_atoms(prior: TensorVariable) -> bool:
    """Whether a law of floats gives single values a probability, which an integral would miss."""
    if not unnamed_draws_in(prior):
        return False
    op = prior.owner.op
    if isinstance(op, _POINT_MASSES) or isinstance(getattr(op, "scalar_op", None), _FLAT_PIECES):
        return True
    return (isinstance(op, _BaseMixtureRV) or not is_draw(prior)) and any(
        map(has_atoms, prior.owner.inputs)
    )


def log_prior(prior: TensorVariable, value: TensorVariable) -> TensorVariable:
    """The law's log density at a float value. Floats reach further into a tail than integers."""
    named = {x for x in ancestors([prior]) if is_draw(x) and x.name is not None}
    parts = list(ancestors([prior], blockers=named))
    if any(isinstance(x.owner_op, Categorical) for x in parts if x not in named):
        value = value.astype("int64")  # it indexes by the value
    # To derive a density, PyMC copies the graph. A model would not know the copies of its own
    # variables, so they are hidden meanwhile.
    hidden = {x: x.type() for x in parts if x in named}
    point = value.type()
    logp = pm.logp(graph_replace(prior, hidden), point, warn_rvs=False)
    return graph_replace(logp, {point: value} | {y: x for x, y in hidden.items()}, strict=False)


def landmarks(prior: TensorVariable) -> TensorVariable:
    """Values near which the law has mass, along a new first axis."""
    return map_draws(prior, _centres)


def _centres(draw: TensorVariable) -> TensorVariable:
    op, inputs = draw.owner.op, draw.owner.inputs
    if isinstance(op, Categorical):
        return pt.shape_padright(pt.arange(inputs[-1].shape[-1]), draw.ndim)
    if isinstance(op, _BaseMixtureRV):
        _, _, *components = inputs
        parts = [_centres(component) for component in components]
        if len(parts) == 1:  # the components lie along the last axis of a single draw
            return pt.moveaxis(parts[0], -1, 0).reshape((-1, *tuple(parts[0].shape)[1:-1]))
        return pt.concatenate([part + pt.zeros_like(support_point(draw))[None] for part in parts])
    return support_point(draw)[None]

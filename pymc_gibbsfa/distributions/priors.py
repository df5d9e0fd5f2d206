"""Find, copy and inspect the unnamed ``.dist()`` that a user gives as a mixing law."""

from collections.abc import Callable, Sequence
from typing import Any

import pytensor.tensor as pt
from pymc.distributions.discrete import Categorical
from pymc.distributions.distribution import support_point
from pymc.distributions.mixture import _BaseMixtureRV
from pymc.distributions.shape_utils import change_dist_size
from pymc.logprob.abstract import MeasurableOp
from pytensor.graph.traversal import ancestors, walk
from pytensor.tensor import TensorVariable
from pytensor.tensor.elemwise import DimShuffle, Elemwise


def is_draw(x: Any) -> bool:
    return (
        isinstance(x, TensorVariable)
        and x.owner is not None
        and isinstance(x.owner.op, MeasurableOp)
    )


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
    op, inputs = prior.owner.op, [map_draws(x, change) for x in prior.owner.inputs]
    if isinstance(op, Elemwise):
        return op(*inputs)
    if isinstance(op, DimShuffle) and op.is_left_expand_dims:
        return inputs[0]
    raise ValueError(
        f"A mixing law is a .dist(), or an elementwise function of one such as "
        f"1 + pm.Poisson.dist(mu). This one uses {op}; make it a named variable instead."
    )


def copy_prior(prior: TensorVariable, shape: Sequence) -> TensorVariable:
    return map_draws(prior, lambda draw: change_dist_size(draw, shape))


def is_discrete(prior: TensorVariable) -> bool:
    return all(draw.dtype.startswith(("int", "uint")) for draw in unnamed_draws_in(prior))


def indexes_by_value(prior: TensorVariable) -> bool:
    """Whether its logp needs an integer type. Floats otherwise reach further into a heavy tail."""
    return any(is_draw(x) and isinstance(x.owner.op, Categorical) for x in ancestors([prior]))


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

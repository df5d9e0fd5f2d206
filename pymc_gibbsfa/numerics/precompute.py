"""Take work on data out of a graph, also when the data is a shared variable (``pm.Data``).

PyTensor folds only constants, so work on a shared variable would be repeated at every gradient.
Here the results become shared variables of their own, refreshed whenever the source is set.
"""

from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import Any

import numpy as np
import pytensor
import pytensor.scalar as ps
import pytensor.tensor as pt
from pytensor.compile import SharedVariable
from pytensor.graph.basic import Constant, Variable, equal_computations
from pytensor.graph.traversal import graph_inputs, toposort, truncated_graph_inputs
from pytensor.link.basic import Container
from pytensor.tensor.elemwise import Elemwise
from pytensor.tensor.random.type import RandomType

from pymc_gibbsfa.numerics.kernel import Kernel

# PyTensor would loop over the elements in Python.
_UFUNCS: dict[type, Callable] = {
    ps.Softplus: lambda x: np.logaddexp(0.0, x),
    ps.Second: lambda like, x: np.broadcast_arrays(like, x)[1].copy(),
}


def is_known(variable: Variable) -> bool:
    """Whether it follows from constants and data alone."""
    return all(
        isinstance(leaf, Constant | SharedVariable) and not isinstance(leaf.type, RandomType)
        for leaf in graph_inputs([variable])
    )


def evaluate(variable: Any, given: Mapping[Variable, Any] = MappingProxyType({})) -> Any:
    """The present value of a variable, without the cost of compiling. Numbers pass through."""
    if not isinstance(variable, Variable):
        return variable
    values = dict(given)
    for leaf in graph_inputs([variable], given):
        if leaf not in values:
            values[leaf] = leaf.data if isinstance(leaf, Constant) else leaf.get_value(borrow=True)
    for node in toposort([variable], given):
        inputs, core = [values[x] for x in node.inputs], getattr(node.op, "core_op", None)
        storage: list[list] = [[None] for _ in node.outputs]
        if isinstance(core, Kernel) and not any(core.core_dims):
            values[node.outputs[0]] = core.values(*inputs)  # Blockwise would loop in Python
            continue
        if ufunc := _UFUNCS.get(type(getattr(node.op, "scalar_op", None))):
            values[node.outputs[0]] = np.asarray(ufunc(*inputs), node.outputs[0].dtype)
            continue
        if isinstance(node.op, Elemwise) and not node.inputs[0].dtype.startswith("float"):
            node.op.prepare_node(node, None, None, "py")  # or NumPy's reciprocal of 2 is 0
        node.op.perform(node, inputs, storage)
        values.update((x, cell[0]) for x, cell in zip(node.outputs, storage, strict=True))
    return values[variable]


def evaluator(variable: Variable, inputs: Sequence[Variable]) -> Callable[..., Any]:
    """``evaluate`` as a function of some inputs. What does not depend on them is computed once."""
    leaves = truncated_graph_inputs([variable], inputs)
    fixed = {x: evaluate(x) for x in leaves if x not in inputs}
    return lambda *values: evaluate(
        variable, fixed | dict(zip(inputs, map(np.asarray, values), strict=True))
    )


def precompute(variable: Variable, *, follow: bool) -> Variable:
    """An equivalent variable that costs nothing to evaluate, where that is possible.

    Set ``follow`` only for a graph that its model builds anew each time. A graph that the model
    stores, such as a Potential, would in a copy of the model follow the original's data.
    """
    if variable.owner is None or not is_known(variable):
        return variable
    match [leaf for leaf in graph_inputs([variable]) if isinstance(leaf, SharedVariable)]:
        case []:
            return pt.constant(evaluate(variable))
        case [source] if follow:
            return _follow(source, variable)
        case _:
            # Several sources are set one at a time, and the states between need not be valid.
            return variable


class _FollowedContainer(Container):
    """The storage of a shared variable, which updates its followers when it is set.

    A deep copy, as in ``pm.do``, starts without followers.
    """

    followers: tuple[tuple[Variable, SharedVariable], ...] = ()

    def _set(self, value: Any) -> None:
        previous = self.storage[0]
        Container.__set__(self, value)
        try:
            updates = [(follower, evaluate(expression)) for expression, follower in self.followers]
        except Exception:
            self.storage[0] = previous
            raise
        for follower, new_value in updates:
            follower.set_value(new_value)

    data = value = property(Container.__get__, _set)


def _follow(source: SharedVariable, expression: Variable) -> SharedVariable:
    container = source.container
    container.__class__ = _FollowedContainer
    for known, follower in container.followers:
        if equal_computations([known], [expression]):
            return follower
    # nutpie's with_data replaces a variable by name and would leave the follower stale. Finding
    # that name on a variable of another rank, it refuses instead.
    value = expression.type.filter(evaluate(expression))
    follower = pytensor.shared(value, source.name, shape=expression.type.shape)
    container.followers += ((expression, follower),)
    return follower

"""Take work on data out of a graph, also when the data is a shared variable (``pm.Data``).

PyTensor folds only constants, so work on a shared variable would be repeated at every gradient.
Here the results become shared variables of their own, refreshed whenever the source is set.
"""

from collections.abc import Sequence
from typing import Any

import pytensor
import pytensor.tensor as pt
from pytensor.compile import SharedVariable
from pytensor.graph.basic import Constant, Variable, equal_computations
from pytensor.graph.traversal import graph_inputs, toposort
from pytensor.link.basic import Container
from pytensor.tensor.random.type import RandomType


def is_known(variable: Variable) -> bool:
    """Whether it follows from constants and data alone."""
    return all(
        isinstance(leaf, Constant | SharedVariable) and not isinstance(leaf.type, RandomType)
        for leaf in graph_inputs([variable])
    )


def evaluate(variables: Sequence[Variable]) -> list[Any]:
    """The present values of known variables, without the cost of compiling."""
    values = {
        leaf: leaf.data if isinstance(leaf, Constant) else leaf.get_value(borrow=True)
        for leaf in graph_inputs(variables)
    }
    for node in toposort(variables):
        storage: list[list] = [[None] for _ in node.outputs]
        node.op.perform(node, [values[x] for x in node.inputs], storage)
        values.update((x, cell[0]) for x, cell in zip(node.outputs, storage, strict=True))
    return [values[variable] for variable in variables]


def precompute(variables: Sequence[Variable]) -> list[Variable]:
    """Equivalent variables that cost nothing to evaluate, where that is possible."""
    if not all(variable.owner and is_known(variable) for variable in variables):
        return list(variables)
    match [leaf for leaf in graph_inputs(variables) if isinstance(leaf, SharedVariable)]:
        case []:
            return [pt.constant(value) for value in evaluate(variables)]
        case [source]:
            return _follow(source, list(variables))
        case _:
            # Sources are set one at a time, and the states in between need not be valid data.
            return list(variables)


class _FollowedContainer(Container):
    """The storage of a shared variable, which updates its followers when it is set.

    A deep copy, as in ``pm.do``, starts without followers.
    """

    followers: tuple[tuple[list[Variable], list[SharedVariable]], ...] = ()

    def _set(self, value: Any) -> None:
        previous = self.storage[0]
        Container.__set__(self, value)
        try:
            updates = [evaluate(expressions) for expressions, _ in self.followers]
        except Exception:
            self.storage[0] = previous
            raise
        for (_, followers), values in zip(self.followers, updates, strict=True):
            for follower, new_value in zip(followers, values, strict=True):
                follower.set_value(new_value)

    data = value = property(Container.__get__, _set)


def _follow(source: SharedVariable, expressions: list[Variable]) -> list[SharedVariable]:
    container = source.container
    container.__class__ = _FollowedContainer
    for known, followers in container.followers:
        if len(known) == len(expressions) and equal_computations(known, expressions):
            return followers
    # nutpie's with_data replaces a variable by name and would leave the followers stale. Under
    # the source's name they make it refuse instead.
    followers = [
        pytensor.shared(expression.type.filter(value), source.name, shape=expression.type.shape)
        for expression, value in zip(expressions, evaluate(expressions), strict=True)
    ]
    container.followers += ((expressions, followers),)
    return followers

"""Split a graph into its data and a template that is the same for every data set."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256

import numpy as np
import pytensor
import pytensor.tensor as pt
from numpy.typing import NDArray
from pytensor.compile import SharedVariable
from pytensor.graph.basic import Constant, Variable
from pytensor.graph.op import Op
from pytensor.graph.traversal import graph_inputs, toposort
from pytensor.tensor import TensorVariable
from pytensor.tensor.basic import Alloc
from pytensor.tensor.elemwise import Elemwise

from pymc_gibbsfa.numerics.integral import ChooseNodes
from pymc_gibbsfa.numerics.precompute import evaluate

WIDE = ("float64", "int64", "uint64")  # a formula's own literals, such as 2 or 0.5, are narrower


@dataclass(frozen=True)
class Template:
    """``outputs`` as functions of ``inputs`` and of ``slots``, which take the data's ``values``."""

    inputs: list[TensorVariable]
    outputs: list[TensorVariable]
    slots: list[TensorVariable]
    values: list[NDArray]

    @classmethod
    def of(cls, inputs: Sequence[TensorVariable], outputs: Sequence[TensorVariable]) -> "Template":
        """Evaluate all that follows from the data alone, and leave a slot in its place."""
        known = {x for x in graph_inputs(outputs) if isinstance(x, Constant | SharedVariable)}
        data = {x for x in known if isinstance(x, SharedVariable) or _is_wide(x)}
        copies = {x: _of_any_length(x) for x in inputs}
        slots: dict[Variable, TensorVariable] = {}
        # What is computed twice gets one slot, so that PyTensor can merge what follows from it.
        # Data that is merely equal does not, since it may differ in the next data set.
        identity = {x: x if x in data else x.signature() for x in known}
        first: dict[tuple, list[Variable]] = {}

        def copy_of(x: Variable, reader: Op | None) -> Variable:
            if x not in known or (x.owner is None and x not in data):
                return copies.get(x, x)
            if x in data and _may_vary(x, reader):
                return slots.setdefault(identity[x], _of_any_length(x))
            return x.type.make_constant(evaluate(x))

        for node in toposort(outputs):
            if known.issuperset(node.inputs):
                known.update(node.outputs)
                twins = first.setdefault((node.op, *map(identity.get, node.inputs)), node.outputs)
                identity.update(zip(node.outputs, twins, strict=True))
                from_data = not data.isdisjoint(node.inputs)
                data.update(x for x in node.outputs if from_data or _is_wide(x))
            else:
                copy = node.op.make_node(*[copy_of(x, node.op) for x in node.inputs])
                copies.update(zip(node.outputs, copy.outputs, strict=True))
        results = [copy_of(x, None) for x in outputs]
        values = [np.asarray(evaluate(x)) for x in slots]
        return cls([copies[x] for x in inputs], results, list(slots.values()), values)

    def fingerprint(self) -> str:
        """Equal for templates that compute the same, in any process."""
        variables = [*self.inputs, *self.slots, *self.outputs]
        for node in toposort(self.outputs):
            if isinstance(node.op, ChooseNodes):  # whose inner graph is not printed
                variables += node.op.integrand.outputs
        text = pytensor.dprint(variables, file="str", print_type=True)
        constants = [x.data for x in graph_inputs(variables) if isinstance(x, Constant)]
        return sha256(f"{text}{[np.asarray(x).tolist() for x in constants]}".encode()).hexdigest()


def _of_any_length(x: TensorVariable) -> TensorVariable:
    return pt.tensor(dtype=x.dtype, shape=[1 if fixed else None for fixed in x.broadcastable])


def _is_wide(x: Variable) -> bool:
    return getattr(x, "dtype", None) in WIDE


def _may_vary(x: Variable, reader: Op | None) -> bool:
    """Other whole numbers are axes and indices, which belong to the template."""
    is_length = isinstance(reader, Alloc) and not isinstance(x, Constant)
    is_operand = isinstance(reader, Elemwise)
    has_entries = isinstance(x, TensorVariable) and 0 not in x.type.shape
    return has_entries and ("float" in x.dtype or is_operand or is_length)

"""A user's own log V, kept as a graph."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
import pytensor
import pytensor.tensor as pt
from numpy.typing import NDArray
from pytensor.graph import Constant, vectorize_graph
from pytensor.graph.fg import FrozenFunctionGraph
from pytensor.graph.traversal import truncated_graph_inputs
from pytensor.tensor import TensorVariable

from pymc_gibbsfa.numerics.kernel import Tensor
from pymc_gibbsfa.numerics.seating import compile_opener


class UserWeights:
    """A scalar function of n, k and the variables that the user's function refers to."""

    def __init__(self, graph: FrozenFunctionGraph) -> None:
        self.graph = graph

    @classmethod
    def trace(cls, function: Callable[[Tensor, Tensor], Tensor]) -> tuple[Self, list[Tensor]]:
        """The graph of ``function(n, k)``, and the values of its other inputs."""
        if not callable(function):
            raise TypeError(f"log_v is a function of n and k, not a {type(function).__name__}.")
        n, k = pt.dscalars("n", "k")
        result = pt.as_tensor(function(n, k)).astype("float64")
        if result.ndim:
            raise ValueError(
                f"log_v(n, k) must be a scalar, but has {result.ndim} dimensions. "
                "Make one variable for each group."
            )
        leaves = truncated_graph_inputs([result], [n, k])
        inputs = [x for x in leaves if x not in (n, k) and not isinstance(x, Constant)]
        return cls(FrozenFunctionGraph.from_io([n, k, *inputs], [result])), inputs

    def __call__(self, n: Tensor, k: Tensor, inputs: Sequence[Tensor]) -> TensorVariable:
        """The function, broadcast over its arguments."""
        symbols, result = self._fresh_graph()
        arguments = [pt.as_tensor(n).astype("float64"), pt.as_tensor(k).astype("float64")]
        arguments += map(pt.as_tensor, inputs)
        return vectorize_graph(result, dict(zip(symbols, arguments, strict=True)))

    @property
    def n_inputs(self) -> int:
        return len(self.graph.inputs) - 2

    def __getstate__(self) -> dict[str, Any]:
        return {"graph": self.graph}  # compiled code is made again where it is needed

    def _fresh_graph(self) -> tuple[list[TensorVariable], TensorVariable]:
        symbols = [x.type() for x in self.graph.inputs]
        return symbols, self.graph.bind(symbols)[0]

    def as_arrays(self, inputs: Sequence[Any]) -> list[NDArray]:
        types = self.graph.inputs[2:]
        return [np.array(x, dtype=t.dtype) for x, t in zip(inputs, types, strict=True)]

    @cached_property
    def at_many_counts(self) -> Callable[..., NDArray]:
        """Compiled as a function of n, a vector of k and the other inputs."""
        (n, _, *inputs), _ = self._fresh_graph()
        counts = pt.dvector()
        result = pt.broadcast_to(self(n, counts, inputs), counts.shape)
        return pytensor.function([n, counts, *inputs], result, on_unused_input="ignore")

    @cached_property
    def opener(self) -> Callable[..., NDArray]:
        """Draws which items open a block, from the generator, n and the other inputs."""
        symbols, result = self._fresh_graph()
        function = pytensor.function(symbols, [result], mode="NUMBA", on_unused_input="ignore")
        return compile_opener(function.vm.jit_fn)

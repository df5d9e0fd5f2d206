"""Evaluate expressions in a model's variables at every posterior draw."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
import xarray as xr
from numpy.typing import NDArray
from pymc.logprob.utils import local_remove_check_parameter
from pytensor.graph import FunctionGraph, graph_replace, vectorize_graph
from pytensor.graph.rewriting.basic import dfs_rewriter
from pytensor.graph.traversal import ancestors
from pytensor.scan.op import Scan
from pytensor.tensor import TensorVariable

from pymc_gibbsfa.numerics.integral import ChooseNodes
from pymc_gibbsfa.numerics.kernel import Tensor
from pymc_gibbsfa.numerics.precompute import evaluate, evaluator


@dataclass(frozen=True, eq=False)
class ModelDraws:
    """``index`` picks one of the data sets of a variable whose ``batch`` shape is not empty."""

    model: pm.Model
    posterior: xr.Dataset
    batch: tuple[int, ...] = ()
    index: tuple[int, ...] = ()

    @property
    def size(self) -> int:
        return self.posterior.sizes["chain"] * self.posterior.sizes["draw"]

    def pick(self, expression: Tensor, core_ndim: int = 0) -> TensorVariable:
        """The part of an expression, broadcast against the batch, that is this data set's."""
        expression = pt.as_tensor(expression)
        axes = range(-min(len(self.batch), expression.ndim - core_ndim), 0)
        lengths = expression.type.shape[: expression.ndim - core_ndim]
        return expression[tuple(0 if lengths[i] == 1 else self.index[i] for i in axes)]

    def at_draws(self, expression: Tensor, *inputs: TensorVariable) -> Callable[..., NDArray]:
        """A scalar as a function of scalar inputs, with draws along the last axis of both."""
        return self._function(self.pick(expression), inputs)

    def values(self, expression: TensorVariable) -> NDArray:
        """An expression of any shape, with the draws along a new first axis."""
        return self._function(expression, ())()

    def _function(self, expression: TensorVariable, inputs: tuple) -> Callable[..., NDArray]:
        expression, draws = self._cut_loose(expression)
        if any(isinstance(x.owner_op, ChooseNodes | Scan) for x in ancestors([expression])):
            return self._one_by_one(expression, inputs, draws)
        graphs: dict[tuple, Any] = {}

        def function(*arguments: NDArray) -> NDArray:
            if (ranks := tuple(x.ndim for x in arguments)) not in graphs:
                batched = [pt.tensor(shape=[None] * rank) for rank in ranks]
                changes = {x: pt.constant(value) for x, value in draws.items()}
                changes |= zip(inputs, batched, strict=True)
                graphs[ranks] = evaluator(vectorize_graph(expression, changes), batched)
            full = [np.broadcast_to(x, (*x.shape[:-1], self.size)) for x in arguments]
            result = np.asarray(graphs[ranks](*full))
            leading = np.broadcast_shapes((self.size,), *[x.shape for x in full])
            return np.broadcast_to(result, leading + result.shape[result.ndim - expression.ndim :])

        return function

    def _one_by_one(self, expression: TensorVariable, inputs: tuple, draws: dict) -> Callable:
        """For graphs that cannot be vectorized, and are worth compiling."""
        compiled = pytensor.function([*draws, *inputs], expression, on_unused_input="ignore")

        def function(*arguments: NDArray) -> NDArray:
            *arguments, draw = np.broadcast_arrays(*arguments, np.arange(self.size))  # type: ignore[assignment]
            results = [
                compiled(*[x[draw[at]] for x in draws.values()], *[x[at] for x in arguments])
                for at in np.ndindex(draw.shape)
            ]
            return np.reshape(results, draw.shape + results[0].shape)

        return function

    def _cut_loose(self, expression: TensorVariable) -> tuple[TensorVariable, dict]:
        """The expression in terms of plain inputs, and the draws of each."""
        named = {x.name: x for x in self.model.basic_RVs}
        stops = set(named.values())
        reached = [x for x in ancestors([expression], blockers=stops) if x in stops]
        changes = {x: x.type() for x in reached}
        draws = {changes[x]: self.of(x) for x in reached}
        loose = graph_replace(expression, changes) if changes else expression
        graph = FunctionGraph(outputs=[loose], clone=True, copy_inputs=False)
        dfs_rewriter(local_remove_check_parameter).rewrite(graph)  # the sampler has checked them
        return graph.outputs[0], draws

    def of(self, variable: TensorVariable) -> NDArray:
        """The draws of a model's variable, along a first axis."""
        if variable in self.model.observed_RVs:
            value = evaluate(self.model.rvs_to_values[variable])
            return np.broadcast_to(value, (self.size, *value.shape))
        if variable.name not in self.posterior:
            raise ValueError(
                f"The posterior has no draws of {variable.name!r}. Pass the model that it was "
                "sampled from, and keep all of its free variables."
            )
        draws = self.posterior[variable.name].transpose("chain", "draw", ...).to_numpy()
        return draws.reshape(self.size, *draws.shape[2:]).astype(variable.dtype)

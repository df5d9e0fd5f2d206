"""Evaluate expressions in a model's variables at every posterior draw."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
import pymc as pm
import pytensor
import pytensor.tensor as pt
import xarray as xr
from numpy.typing import NDArray
from pymc.logprob.utils import local_remove_check_parameter
from pytensor.graph import FunctionGraph, graph_replace, vectorize_graph
from pytensor.graph.rewriting.basic import dfs_rewriter
from pytensor.graph.traversal import ancestors
from pytensor.tensor import TensorVariable

from pymc_gibbsfa.numerics.functions import has_loops
from pymc_gibbsfa.numerics.kernel import Tensor
from pymc_gibbsfa.numerics.precompute import evaluate, evaluator


@dataclass(frozen=True, eq=False)
class ModelDraws:
    """``index`` picks one of the data sets of a variable whose ``batch`` shape is not empty.

    ``constants`` holds the values that the model's ``pm.Data`` had when it was sampled.
    """

    model: pm.Model
    posterior: xr.Dataset
    constants: dict[TensorVariable, NDArray]
    batch: tuple[int, ...]
    index: tuple[int, ...]

    @classmethod
    def read(
        cls, idata: xr.DataTree, model: pm.Model, batch: tuple = (), index: tuple = ()
    ) -> Self:
        posterior = idata["posterior"].to_dataset()
        if not (posterior.sizes.get("chain") and posterior.sizes.get("draw")):
            raise ValueError(
                "The posterior needs the dimensions chain and draw, and at least one draw; it has "
                f"{dict(posterior.sizes)}. To keep one chain, select a list: idata.sel(chain=[0])."
            )
        stored: Any = idata.children.get("constant_data", {})
        constants = {
            x: in_model_order(model, stored[x.name]) if x.name in stored else evaluate(x)
            for x in model.data_vars
        }
        return cls(model, posterior, constants, batch, index)

    def check_constants(self, variables: Iterable[TensorVariable]) -> None:
        for x in self.constants.keys() & variables:
            now, then = evaluate(x), self.constants[x]
            if now is then:
                continue
            if now.shape != then.shape or not np.allclose(now, then, 1e-6, 0, equal_nan=True):
                raise ValueError(
                    f"{x.name} is not the data that idata was sampled with. Set it back, or "
                    "sample again."
                )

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
        if has_loops(expression):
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
        reached = list(ancestors([expression], blockers=stops))
        self.check_constants(reached)
        changes = {x: x.type() for x in reached if x in stops}
        draws = {new: self.of(x) for x, new in changes.items()}
        loose = graph_replace(expression, changes) if changes else expression
        graph = FunctionGraph(outputs=[loose], clone=True, copy_inputs=False)
        dfs_rewriter(local_remove_check_parameter).rewrite(graph)  # a grid may leave a range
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
        draws = in_model_order(self.model, self.posterior[variable.name], "chain", "draw")
        shape = draws.shape[2:]
        lengths = zip(variable.type.shape, shape, strict=False)
        if len(shape) != variable.ndim or any(x not in (None, y) for x, y in lengths):
            raise ValueError(
                f"The draws of {variable.name!r} have the shape {shape}, which is not the model's. "
                "Select only chains and draws of idata, and choose a data set with group=."
            )
        return draws.reshape(self.size, *shape).astype(variable.dtype)


def in_model_order(model: pm.Model, array: Any, *first: str) -> NDArray:
    """The values of a model's variable, also if its dimensions or their labels were reordered."""
    dims = [x for x in model.named_vars_to_dims.get(array.name, ()) if x in array.dims]
    for dim in dims:
        if (labels := model.coords.get(dim)) is None or dim not in array.indexes:
            continue
        index = array.indexes[dim]
        if len(index) != len(labels):
            raise ValueError(
                f"idata has {len(index)} labels along {dim!r}, and the model {len(labels)}. Select "
                "only chains and draws of idata, and choose a data set with group=."
            )
        if index.is_unique and np.all((order := index.get_indexer(pd.Index(labels))) >= 0):
            array = array.isel({dim: order}) if np.any(np.diff(order) != 1) else array
    all_named = len(first) + len(dims) == array.ndim
    return array.transpose(*first, *(dims if all_named else [...])).to_numpy()

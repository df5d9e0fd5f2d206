"""Let JAX call the same compiled code, without importing JAX until a graph needs it."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
import pytensor
from pytensor.compile import optdb
from pytensor.graph import Apply, FunctionGraph
from pytensor.graph.rewriting.basic import graph_rewriter
from pytensor.tensor.blockwise import Blockwise

from pymc_gibbsfa.numerics.integral import ChooseNodes
from pymc_gibbsfa.numerics.kernel import Kernel
from pymc_gibbsfa.numerics.linear import MatVec

NODES = 2048  # JAX needs static shapes, so every rule is padded to this length


@graph_rewriter
def _register_on_first_use(fgraph: FunctionGraph) -> None:
    _register()


optdb.register("gibbsfa_jax_support", _register_on_first_use, "jax", use_db_name_as_tag=False)


@cache
def _register() -> None:
    from pytensor.link.jax.dispatch import jax_funcify

    jax_funcify.register(Kernel, _convert_kernel)
    jax_funcify.register(ChooseNodes, _convert_choose_nodes)
    jax_funcify.register(MatVec, lambda op, **_: op.product)


def _compile(inputs: list, outputs: list) -> Callable:
    # The bare Numba function, since chains call from several threads and a Function has state.
    return pytensor.function(inputs, outputs, mode="NUMBA").vm.jit_fn


def _call_back(function: Callable, results: Any, inputs: Sequence, vmap_method: str) -> Any:
    """``function`` takes NumPy arrays and returns a list of them, with the shapes ``results``."""
    import jax
    from jax.experimental.buffer_callback import buffer_callback

    def on_arrays(*arrays: Any) -> list:
        return function(*map(np.asarray, arrays))

    def in_place(context: Any, outputs: list, *arrays: Any) -> None:
        for output, result in zip(outputs, on_arrays(*arrays), strict=True):
            np.asarray(output)[...] = result

    types = [jax.ShapeDtypeStruct(shape, "float64") for shape in results]
    if jax.default_backend() == "cpu":  # where sharing the buffers is twenty times faster
        return buffer_callback(in_place, types, vmap_method=vmap_method)(*inputs)
    return jax.pure_callback(on_arrays, types, *inputs, vmap_method=vmap_method)


def _convert_kernel(op: Kernel, node: Apply, **kwargs: Any) -> Callable:
    import jax

    core_ndims = [x.ndim for x in node.inputs]

    @cache
    def compiled(shapes: tuple) -> Callable:
        inputs = [pytensor.tensor.tensor(dtype="float64", shape=shape) for shape in shapes]
        return _compile(inputs, Blockwise(op)(*inputs))

    def call(*arrays: np.ndarray) -> list:
        if [x.ndim for x in arrays] == core_ndims:
            return [np.array(op.function(*[x[()] for x in arrays]))]
        shapes = tuple(tuple(1 if size == 1 else None for size in x.shape) for x in arrays)
        return [np.stack(compiled(shapes)(*arrays), axis=-1)]

    def outputs(*inputs: Any) -> Any:
        return _call_back(call, [(len(node.outputs),)], inputs, "expand_dims")[0]

    differentiable = jax.custom_jvp(outputs)

    @differentiable.defjvp
    def pushforward(inputs: tuple, tangents: tuple) -> tuple:
        result = outputs(*inputs)
        change = sum(result[1 + i] * tangents[i] for i in range(op.n_partials))
        # A log density uses the value alone. Its Hessian comes from PyTensor's graph.
        return result, jax.numpy.zeros_like(result).at[0].set(change)

    return lambda *inputs: tuple(differentiable(*map(jax.numpy.asarray, inputs)))


def _convert_choose_nodes(op: ChooseNodes, node: Apply, **kwargs: Any) -> Callable:
    import jax

    symbols = [x.type() for x in node.inputs]
    choose = _compile(symbols, op(*symbols))

    def padded(*arrays: np.ndarray) -> list:
        nodes, weights, shift = choose(*arrays)
        if len(nodes) > NODES:
            raise ValueError(
                f"Integrating this prior out takes {len(nodes)} nodes, and under JAX the limit "
                f"is {NODES}. Sample with nutpie or with PyMC's NUTS."
            )
        padding = ((0, NODES - len(nodes)), (0, 0))
        return [np.pad(nodes, padding, mode="edge"), np.pad(weights, padding), shift]

    def choose_nodes(*inputs: Any) -> list:
        batch = inputs[0].shape[1]
        shapes = [(NODES, batch), (NODES, batch), (batch,)]
        return _call_back(padded, shapes, jax.lax.stop_gradient(inputs), "sequential")

    return choose_nodes

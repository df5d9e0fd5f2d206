"""Turn a compiled function that returns a value and its partial derivatives into an Op."""

from collections.abc import Callable, Sequence
from functools import cached_property
from importlib import import_module
from typing import Any

import numpy as np
import pytensor.tensor as pt
from numpy.typing import NDArray
from pytensor import config
from pytensor.gradient import DisconnectedType, disconnected_type
from pytensor.graph import Apply, Op, Variable
from pytensor.graph.rewriting.basic import dfs_rewriter, node_rewriter
from pytensor.link.numba.cache import compile_numba_function_src
from pytensor.link.numba.dispatch.basic import numba_njit, register_funcify_default_op_cache_key
from pytensor.scalar import float64
from pytensor.tensor import TensorVariable
from pytensor.tensor.blockwise import Blockwise
from pytensor.tensor.rewriting.fused_elemwise import fused_elemwise_optdb

from pymc_gibbsfa.numerics.jit import SOURCE_VERSION

type Tensor = Any  # a PyTensor variable, or a number that converts to one

DIFFERENCE_STEP = 1e-5  # about the cube root of the machine epsilon


class Kernel(Op):
    """The outputs are the value and its derivatives in the leading arguments.

    Parameters
    ----------
    function
        Compiled, and defined at the top of its module. The arguments after those that it
        differentiates in are data.
    scales
        From the arguments to a length for each leading one, over which the function is smooth.
        Second derivatives are central differences of the first, with steps in proportion.
    core_dims
        A letter for each core dimension of each argument.
    """

    __props__ = ("path",)

    def __init__(
        self, function: Any, scales: Callable[..., Sequence[Tensor]], core_dims: Sequence[str]
    ) -> None:
        self.function, self.scales, self.core_dims = function, scales, tuple(core_dims)
        self.path = (function.__module__, function.__name__)
        self.n_partials = len(scales(*[pt.dscalar() for _ in core_dims]))
        inputs = ",".join(f"({','.join(dims)})" for dims in core_dims)
        self.gufunc_signature = f"{inputs}->" + ",".join(["()"] * (1 + self.n_partials))
        _KERNELS[self.path] = self

    def __reduce__(self) -> tuple:
        return _find_kernel, (self.path,)

    def __str__(self) -> str:
        return self.path[1].strip("_")

    def value(self, *arguments: Tensor) -> Tensor:
        """The function's value, with the arguments broadcast against each other.

        For arrays alone it is an array, since a graph takes longer to build than to evaluate.
        """
        symbolic = any(isinstance(x, Variable) for x in arguments) or any(self.core_dims)
        if not symbolic and any(map(np.ndim, arguments)):
            return self.values(*[np.asarray(x, float) for x in arguments])
        inputs = [pt.as_tensor(argument).astype("float64") for argument in arguments]
        batched = any(x.ndim > len(dims) for x, dims in zip(inputs, self.core_dims, strict=True))
        return (Blockwise(self) if batched else self)(*inputs)[0]

    def values(self, *arguments: NDArray) -> NDArray:
        """The function's value at arrays of numbers, for a kernel without core dimensions."""
        shape = np.broadcast_shapes(*[x.shape for x in arguments])
        flat = [np.array(np.broadcast_to(x, shape), order="C").ravel() for x in arguments]
        self._loop(results := np.empty(len(flat[0])), *flat)
        return results.reshape(shape)

    @cached_property
    def _loop(self) -> Callable[..., None]:
        names = ", ".join(f"x{i}" for i in range(len(self.core_dims)))
        elements = names.replace(",", "[i],") + "[i]"
        body = f"for i in range(len(results)): results[i] = function({elements})[0]"
        loop = compile_numba_function_src(
            f"def loop(results, {names}):\n    {body}",
            "loop",
            {"function": self.function, "__name__": __name__},  # the cache imports it
            cache_key=f"gibbsfa_{self}_{SOURCE_VERSION}",
        )
        return numba_njit(loop, fastmath=False, final_function=True, cache=config.numba__cache)

    def make_node(self, *inputs: TensorVariable) -> Apply:
        return Apply(self, list(inputs), [pt.dscalar() for _ in range(1 + self.n_partials)])

    def perform(self, node: Apply, inputs: list, outputs: list) -> None:
        results = self.function(*[np.asarray(x)[()] for x in inputs])
        for output, result in zip(outputs, results, strict=True):
            output[0] = np.asarray(result)

    def infer_shape(self, node: Apply, shapes: list) -> list[tuple]:
        return [()] * len(node.outputs)

    def connection_pattern(self, node: Apply) -> list[list[bool]]:
        return [[i < self.n_partials] * len(node.outputs) for i in range(len(node.inputs))]

    def pullback(self, inputs: list, outputs: list, cotangents: list) -> list[TensorVariable]:
        used = [i for i, c in enumerate(cotangents) if not isinstance(c.type, DisconnectedType)]
        gradients = []
        for i, scale in enumerate(self.scales(*inputs)):
            slopes = [outputs[1 + i]]
            if used != [0]:
                step = DIFFERENCE_STEP * scale
                above = self(*inputs[:i], inputs[i] + step, *inputs[i + 1 :])
                below = self(*inputs[:i], inputs[i] - step, *inputs[i + 1 :])
                slopes += [(a - b) / (2 * step) for a, b in zip(above[1:], below[1:], strict=True)]
            gradients.append(sum(cotangents[j] * slopes[j] for j in used))
        return gradients + [disconnected_type() for _ in inputs[self.n_partials :]]


_KERNELS: dict[tuple[str, str], Kernel] = {}


def _find_kernel(path: tuple[str, str]) -> Kernel:
    import_module(path[0])
    return _KERNELS[path]


@register_funcify_default_op_cache_key(Kernel)
def _compile_kernel(op: Kernel, node: Apply, **kwargs: Any) -> tuple[Callable, int]:
    # Numba needs the number of arguments spelled out. Inside a Blockwise the outputs are passed
    # in, which saves allocating them for every element.
    inputs = [f"x{i}" for i in range(len(node.inputs))]
    outputs = [f"y{i}" for i in range(len(node.outputs))]
    arguments = [x if dims else f"{x}.item()" for x, dims in zip(inputs, op.core_dims, strict=True)]
    lines = [
        f"def {op}({', '.join(inputs + [f'{y}=None' for y in outputs])}):",
        f"results = function({', '.join(arguments)})",
        *[f"if {y} is None: {y} = np.empty(())" for y in outputs],
        *[f"{y}[()] = results[{i}]" for i, y in enumerate(outputs)],
        f"return {', '.join(outputs)}",
    ]
    names = {"function": op.function, "np": np}
    wrapper = numba_njit(compile_numba_function_src("\n    ".join(lines), str(op), names))
    wrapper.handles_out = True
    return wrapper, SOURCE_VERSION


class ScalarKernel(Op):
    """A kernel on bare floats. Under Numba it saves allocating an array for each."""

    __props__ = ("path",)

    def __init__(self, path: tuple[str, str]) -> None:
        self.path = path

    def make_node(self, *inputs: Any) -> Apply:
        outputs = [float64() for _ in range(1 + _find_kernel(self.path).n_partials)]
        return Apply(self, list(inputs), outputs)

    def perform(self, node: Apply, inputs: list, outputs: list) -> None:
        for output, result in zip(outputs, _find_kernel(self.path).function(*inputs), strict=True):
            output[0] = np.float64(result)


@register_funcify_default_op_cache_key(ScalarKernel)
def _compile_scalar_kernel(op: ScalarKernel, node: Apply, **kwargs: Any) -> tuple[Callable, int]:
    return _find_kernel(op.path).function, SOURCE_VERSION


@node_rewriter([Kernel])
def _use_bare_floats(fgraph: Any, node: Apply) -> list[TensorVariable]:
    inputs = [x if x.ndim else pt.scalar_from_tensor(x) for x in node.inputs]
    return [pt.tensor_from_scalar(x) for x in ScalarKernel(node.op.path)(*inputs)]


# Just before PyTensor does the same for the arithmetic around the kernels.
fused_elemwise_optdb.register(
    "gibbsfa_bare_floats", dfs_rewriter(_use_bare_floats), "numba", position=0.5
)

"""A small matrix times a vector. PyTensor's own goes through BLAS, and compiles for seconds."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pytensor.tensor as pt
from numpy.typing import NDArray
from pytensor.graph import Apply, Op
from pytensor.graph.replace import _vectorize_node
from pytensor.link.numba.dispatch.basic import register_funcify_default_op_cache_key
from pytensor.tensor import TensorVariable

from pymc_gibbsfa.numerics.jit import SOURCE_VERSION, jit
from pymc_gibbsfa.numerics.kernel import Tensor


def matvec(matrix: Tensor, vector: Tensor) -> TensorVariable:
    """As ``pt.matvec``."""
    return MatVec(transposed=False).apply_to(pt.as_tensor(matrix), pt.as_tensor(vector))


class MatVec(Op):
    __props__ = ("transposed",)

    def __init__(self, *, transposed: bool) -> None:
        self.transposed = transposed

    def apply_to(self, matrix: TensorVariable, vector: TensorVariable) -> TensorVariable:
        if (matrix.ndim, vector.ndim) == (2, 1):
            return self(matrix, vector)
        return (vector[..., None, :] @ (matrix if self.transposed else matrix.mT))[..., 0, :]

    def make_node(self, matrix: TensorVariable, vector: TensorVariable) -> Apply:
        shape = (matrix.type.shape[self.transposed],)
        return Apply(self, [matrix, vector], [pt.tensor(dtype="float64", shape=shape)])

    def product(self, matrix: Any, vector: Any) -> Any:
        return vector @ matrix if self.transposed else matrix @ vector

    def perform(self, node: Apply, inputs: list, outputs: list) -> None:
        outputs[0][0] = self.product(*inputs).astype(float)

    def infer_shape(self, node: Apply, shapes: list) -> list[tuple]:
        return [(shapes[0][self.transposed],)]

    def pullback(self, inputs: list, outputs: list, cotangents: list) -> list[TensorVariable]:
        (matrix, vector), [cotangent] = inputs, cotangents
        outer = pt.outer(vector, cotangent) if self.transposed else pt.outer(cotangent, vector)
        return [outer, MatVec(transposed=not self.transposed)(matrix, cotangent)]


@_vectorize_node.register(MatVec)
def _vectorize(op: MatVec, node: Apply, *inputs: TensorVariable) -> list[TensorVariable]:
    return [op.apply_to(*inputs)]


@jit
def multiply(matrix: NDArray, vector: NDArray, transposed: bool) -> NDArray:
    rows, columns = matrix.shape
    if len(vector) != (rows if transposed else columns):
        raise ValueError("The matrix and the vector differ in length.")
    result = np.empty(columns if transposed else rows)
    for i in range(len(result)):
        total = 0.0
        for j in range(len(vector)):
            total += (matrix[j, i] if transposed else matrix[i, j]) * vector[j]
        result[i] = total
    return result


@jit
def _product(matrix: NDArray, vector: NDArray) -> NDArray:
    return multiply(matrix, vector, np.False_)


@jit
def _transposed_product(matrix: NDArray, vector: NDArray) -> NDArray:
    return multiply(matrix, vector, np.True_)


@register_funcify_default_op_cache_key(MatVec)
def _compile_matvec(op: MatVec, node: Apply, **kwargs: Any) -> tuple[Callable, int]:
    return _transposed_product if op.transposed else _product, SOURCE_VERSION

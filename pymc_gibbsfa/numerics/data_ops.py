"""Ops that prepare symbolic data in Python. Known data is prepared once, outside the graph."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pytensor.tensor as pt
from pytensor.graph import Apply
from pytensor.link.numba.dispatch.basic import generate_fallback_impl, numba_funcify
from pytensor.tensor import _as_tensor_variable

from pymc_gibbsfa.data import Spectrum, as_spectrum
from pymc_gibbsfa.numerics.gradient_free import GradientFreeOp


@_as_tensor_variable.register(Spectrum)
def _spectrum_as_tensor(spectrum: Spectrum, *args: Any, **kwargs: Any) -> Any:
    """This lets pm.logp take a Spectrum."""
    return pt.as_tensor(spectrum.to_array(), *args, **kwargs)


def as_value(spectrum: Spectrum) -> np.ndarray:
    """Unsigned, because PyMC passes signed data through int32 and large counts would wrap."""
    return spectrum.to_array().view(np.uint64)


class DataOp(GradientFreeOp):
    """An Op whose ``perform`` serves Numba too."""

    __props__: tuple[str, ...] = ()


@numba_funcify.register(DataOp)
def _call_perform(op: DataOp, node: Apply, **kwargs: Any) -> Callable:
    with warnings.catch_warnings(action="ignore"):  # object mode is meant, and costs little here
        return generate_fallback_impl(op, node)


class ToSpectrum(DataOp):
    """Check a matrix, a spectrum or labels, and return the spectrum as a vector."""

    __props__ = ("partition", "labels")

    def __init__(self, *, partition: bool, labels: bool = False) -> None:
        self.partition, self.labels = partition, labels

    def make_node(self, data: Any) -> Apply:
        return Apply(self, [data], [pt.tensor(dtype="uint64", shape=data.type.shape[:1])])

    def infer_shape(self, node: Apply, shapes: list) -> list[tuple]:
        return [(shapes[0][0],)]

    def perform(self, node: Apply, inputs: list, outputs: list) -> None:
        [data] = inputs
        if self.labels:
            outputs[0][0] = as_value(Spectrum.from_labels(data))
        else:
            outputs[0][0] = as_value(as_spectrum(data, partition=self.partition))

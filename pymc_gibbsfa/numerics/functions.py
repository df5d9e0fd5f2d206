"""Functions that are called only a few times, where compiling would take longer than the calls."""

from collections.abc import Callable, Sequence
from typing import Any

import pytensor
from pytensor.graph import Variable
from pytensor.graph.traversal import ancestors
from pytensor.scan.op import Scan

from pymc_gibbsfa.numerics.integral import ChooseNodes
from pymc_gibbsfa.numerics.precompute import evaluator


def has_loops(expression: Variable) -> bool:
    """Whether it holds a sum to convergence or a scan, which are slow unless compiled."""
    return any(isinstance(x.owner_op, ChooseNodes | Scan) for x in ancestors([expression]))


def quick_function(expression: Variable, inputs: Sequence[Variable]) -> Callable[..., Any]:
    if has_loops(expression):
        return pytensor.function(inputs, expression, on_unused_input="ignore")
    return evaluator(expression, inputs)

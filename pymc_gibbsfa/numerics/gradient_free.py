"""The base of Ops whose outputs count as constants when a graph is differentiated."""

from pytensor.gradient import disconnected_type
from pytensor.graph import Apply, Op


class GradientFreeOp(Op):
    def connection_pattern(self, node: Apply) -> list[list[bool]]:
        return [[False] * len(node.outputs) for _ in node.inputs]

    def pullback(self, inputs: list, outputs: list, cotangents: list) -> list:
        return [disconnected_type() for _ in inputs]

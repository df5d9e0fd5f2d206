"""Generalized Stirling numbers: ∏ (1 − α)_{j−1}, summed over the partitions into k blocks."""

import math

import numpy as np
from numpy.typing import NDArray

from pymc_gibbsfa.numerics.jit import jit

ROWS_PER_LOG = 8  # this many factors stay within the range of a float


@jit
def log_stirling_numbers(n: int, largest: int, alpha: float) -> NDArray:
    """log S(n, k) for k = 1, …, largest, where S(i+1, k) = S(i, k−1) + (i − kα)·S(i, k).

    For α = −∞ the factor is k. The recursion runs on S(i, k−1)/S(i, k), which needs no logarithm.
    """
    if alpha == 1:
        return np.where(np.arange(1, largest + 1) == n, 0.0, -np.inf)
    per_joiner, per_block = (0.0, 1.0) if alpha == -math.inf else (1.0, 1 - alpha)
    logs, ratios = np.zeros(largest), np.zeros(largest)
    products, growth = np.ones(largest), np.ones(largest)
    for i in range(1, n):
        width = min(i, largest)
        for j in range(width):
            growth[j] = ratios[j] + per_joiner * (i - j - 1) + per_block * (j + 1)
            products[j] *= growth[j]
        for j in range(width - 1):
            # The floor keeps the arithmetic out of the slow subnormal range.
            ratios[j + 1] = max(ratios[j + 1] * (growth[j] / growth[j + 1]), 1e-200)
        if i < largest:
            ratios[i] = growth[i - 1]
        if i % ROWS_PER_LOG == 0 or i == n - 1:
            for j in range(width):
                logs[j] += math.log(products[j])
                products[j] = 1.0
    return logs

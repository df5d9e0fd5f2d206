"""The sum of an Indian buffet's rates over the rare end of the spectrum."""

import math

from pytensor.tensor import TensorVariable

from pymc_gibbsfa.numerics.jit import jit
from pymc_gibbsfa.numerics.kernel import Kernel, Tensor

RESCALE_FROM = 1e200


def log_rare_sum(alpha: Tensor, s: Tensor, n: Tensor, largest: Tensor) -> TensorVariable:
    """log Σ λ_j / λ_1 over j = 1, …, largest, for s > 0. Differentiable in α and s.

    The sum is a ₃F₂ with no closed form, and can peak anywhere, so it is taken term by term.
    """
    return _RARE_SUM.value(alpha, s, n, largest)


@jit
def _rare_sum(alpha: float, s: float, n: float, largest: float) -> tuple[float, float, float]:
    term = total = 1.0
    term_alpha = term_s = total_alpha = total_s = log_scale = 0.0
    for j in range(1, int(min(largest, n))):
        inverse = 1 / ((j + 1) * (s + (n - 1 - j)))
        factor = (n - j) * inverse
        ratio = (j - alpha) * factor
        term_alpha = term_alpha * ratio - term * factor
        term_s = (term_s - term * (j + 1) * inverse) * ratio
        term *= ratio
        total, total_alpha, total_s = total + term, total_alpha + term_alpha, total_s + term_s
        if total > RESCALE_FROM:
            term, term_alpha, term_s = term / total, term_alpha / total, term_s / total
            total_alpha, total_s = total_alpha / total, total_s / total
            log_scale, total = log_scale + math.log(total), 1.0
        elif s >= 1 and ratio < 0.5 and term + abs(term_alpha) < 1e-20 * total:
            break  # past the peak, and before slow subnormal numbers
    return log_scale + math.log(total), total_alpha / total, total_s / total


_RARE_SUM = Kernel(_rare_sum, lambda alpha, s, n, largest: [2 - alpha, s], [""] * 4)

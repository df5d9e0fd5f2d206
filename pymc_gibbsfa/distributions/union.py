"""The union of independent Indian buffets."""

from typing import Any

import pytensor.tensor as pt

from pymc_gibbsfa.distributions.base import FeatureAllocation, mass_of, sample_size_and_design
from pymc_gibbsfa.laws.beta_frequencies import BetaFrequencies
from pymc_gibbsfa.laws.buffet_union import BuffetUnionLaw
from pymc_gibbsfa.laws.observation import observe
from pymc_gibbsfa.numerics.kernel import Tensor


class BuffetUnion(FeatureAllocation):
    r"""The features of several independent Indian buffets, pooled.

    The numbers of features with :math:`j = 1, \dots, n` carriers are independent and Poisson:

    .. math::

        \lambda_j = \sum_b \gamma_b \binom{n}{j}
        \frac{(1-\alpha_b)_{j-1} (\theta_b+\alpha_b)_{n-j}}{(\theta_b+1)_{n-1}}

    ========  ====================================
    Support   spectra :math:`f \in \mathbb{N}_0^n`
    ========  ====================================

    A buffet's features are rarer than about 1/θ, so buffets with very different θ let the rare
    and the common end of a spectrum follow their own slopes. The buffets can swap labels: give
    each its own prior on θ + α, and use ``mu``.

    Parameters
    ----------
    gamma, alpha, theta : tensor_like
        As for :class:`IndianBuffet`, with the buffets along the last axis.
    mu : tensor_like
        In place of ``gamma``: the number of features that each buffet is expected to give the data.
    n : int
        The number of individuals. By default that of ``observed``.

    Examples
    --------
    .. code-block:: python

        with pm.Model():
            alpha = pm.Beta("alpha", 1, 1, shape=2)
            theta = pm.LogNormal("s", [0, 6], 1) - alpha
            mu = pm.LogNormal("mu", 8, 3, shape=2)
            gfa.BuffetUnion("Z", mu=mu, alpha=alpha, theta=theta, observed=data)
    """

    @classmethod
    def dist(
        cls,
        gamma: Tensor = None,
        alpha: Tensor = 0.0,
        theta: Tensor = 1.0,
        *,
        mu: Tensor = None,
        **kwargs: Any,
    ) -> Any:
        [mass] = mass_of(cls, gamma, mu).values()
        given = [pt.as_tensor(x).astype("float64") for x in (mass, alpha, theta)]
        if all(x.ndim == 0 for x in given):
            raise ValueError("BuffetUnion takes vectors, with one entry for each buffet.")
        buffets = pt.zeros(pt.broadcast_shape(*given)[-1:])
        mass, alpha, theta = (
            x if x.type.shape[-1:] not in [(), (1,)] else x + buffets for x in given
        )
        if mu is not None:
            n, design = sample_size_and_design(cls, **kwargs)
            mass = mass / observe(BetaFrequencies(alpha, theta), design).exposure(n)
        parameters = {"gamma": mass, "alpha": alpha, "theta": theta}
        return cls._from_law(BuffetUnionLaw, parameters, **kwargs)

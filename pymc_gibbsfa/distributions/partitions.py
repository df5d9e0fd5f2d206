"""Gibbs partitions: the families of the Gnedin-Pitman theorem."""

from collections.abc import Callable
from functools import partial
from typing import Any

from pymc_gibbsfa.distributions.base import Partition
from pymc_gibbsfa.laws.finite_dirichlet import CouponCollectorLaw, FiniteDirichletLaw
from pymc_gibbsfa.laws.generalized_gamma import GeneralizedGammaLaw
from pymc_gibbsfa.laws.gibbs_partition import GibbsPartitionLaw
from pymc_gibbsfa.laws.gnedin import GnedinLaw
from pymc_gibbsfa.laws.pitman_yor import EwensLaw, PitmanYorLaw
from pymc_gibbsfa.laws.poisson_kingman import PoissonKingmanLaw
from pymc_gibbsfa.laws.user_weights import UserWeights
from pymc_gibbsfa.numerics.kernel import Tensor


class PitmanYor(Partition):
    r"""The Pitman-Yor partition, or two-parameter Chinese restaurant process.

    .. math::

        V_{n,k} = \frac{\prod_{i=1}^{k-1} (\theta + i\alpha)}{(\theta+1)_{n-1}}

    ========  ================================================
    Support   spectra :math:`f` with :math:`\sum_j j f_j = n`
    Growth    :math:`n^\alpha` blocks; :math:`\log n` at α = 0
    ========  ================================================

    The density is smooth at α = 0. Put the prior for θ on θ + α, which is positive, and see
    what it implies with :func:`block_count_prior`.

    Parameters
    ----------
    alpha : tensor_like
        The discount, from 0 to 1. At 1 there are only singletons.
    theta : tensor_like or unnamed distribution
        The concentration, from −α (one block) to infinity (only singletons).
    n : int
        The number of items. By default that of ``observed``.

    Examples
    --------
    .. code-block:: python

        with pm.Model():
            alpha = pm.Beta("alpha", 1, 1)
            theta = pm.Gamma("s", 1, 0.1) - alpha
            gfa.PitmanYor("Z", alpha, theta, observed=gfa.Spectrum.from_sizes(abundances))
    """

    @classmethod
    def dist(cls, alpha: Tensor, theta: Tensor, **kwargs: Any) -> Any:
        return cls._from_law(PitmanYorLaw, {"alpha": alpha, "theta": theta}, **kwargs)


class Ewens(Partition):
    r"""Ewens's sampling formula: the partition of a Dirichlet process, with α = 0.

    .. math::

        V_{n,k} = \frac{\theta^{k-1}}{(\theta+1)_{n-1}}

    ========  ===============================================
    Support   spectra :math:`f` with :math:`\sum_j j f_j = n`
    ========  ===============================================

    Parameters
    ----------
    theta : tensor_like or unnamed distribution
        From 0 (one block) to infinity (only singletons).
    n : int
        The number of items. By default that of ``observed``.
    """

    @classmethod
    def dist(cls, theta: Tensor, **kwargs: Any) -> Any:
        return cls._from_law(EwensLaw, {"theta": theta}, **kwargs)


class FiniteDirichlet(Partition):
    r"""Items fall into m classes whose weights are Dirichlet(−α, …, −α).

    .. math::

        V_{n,k} = \frac{|\alpha|^{k-1} (m-k+1)_{k-1}}{(m|\alpha|+1)_{n-1}}

    ========  ====================================================================
    Support   spectra :math:`f` with :math:`\sum_j j f_j = n` and at most m blocks
    ========  ====================================================================

    With ``m=1 + pm.Poisson.dist(mu)`` this is a mixture of finite mixtures, which NUTS samples
    alone.

    Parameters
    ----------
    m : tensor_like of int or unnamed discrete distribution
        From 1 to infinity (only singletons).
    alpha : tensor_like
        Below 0.
    n : int
        The number of items. By default that of ``observed``.
    """

    @classmethod
    def dist(cls, m: Tensor, alpha: Tensor, **kwargs: Any) -> Any:
        return cls._from_law(FiniteDirichletLaw, {"m": m, "alpha": alpha}, **kwargs)


class CouponCollector(Partition):
    r"""Items fall into m equally likely classes: the case α = −∞.

    .. math::

        V_{n,k} = \frac{m (m-1) \cdots (m-k+1)}{m^n}

    ========  ====================================================================
    Support   spectra :math:`f` with :math:`\sum_j j f_j = n` and at most m blocks
    ========  ====================================================================

    Parameters
    ----------
    m : tensor_like of int or unnamed discrete distribution
        From 1 to infinity (only singletons).
    n : int
        The number of items. By default that of ``observed``.
    """

    @classmethod
    def dist(cls, m: Tensor, **kwargs: Any) -> Any:
        return cls._from_law(CouponCollectorLaw, {"m": m}, **kwargs)


class Gnedin(Partition):
    r"""Gnedin's partition: α = −1, with a finite number of classes whose mean is infinite.

    .. math::

        V_{n,k} = \frac{(k-1)! \, (1-\gamma)_{k-1} (\gamma)_{n-k}}{(n-1)! \, (1+\gamma)_{n-1}}

    ========  ===============================================
    Support   spectra :math:`f` with :math:`\sum_j j f_j = n`
    ========  ===============================================

    γ is the probability of a single class. One partition says little about it, so its prior
    matters.

    Parameters
    ----------
    gamma : tensor_like
        From 0 (only singletons) to 1 (one block).
    n : int
        The number of items. By default that of ``observed``.
    """

    @classmethod
    def dist(cls, gamma: Tensor, **kwargs: Any) -> Any:
        return cls._from_law(GnedinLaw, {"gamma": gamma}, **kwargs)


class NormalizedGeneralizedGamma(Partition):
    r"""The partition of a normalized generalized gamma process.

    .. math::

        V_{n,k} = \frac{e^\beta \alpha^{k-1}}{\Gamma(n)}
        \int_\beta^\infty \left(1 - (\beta/x)^{1/\alpha}\right)^{n-1} x^{k-1} e^{-x} \, dx

    ========  ===============================================
    Support   spectra :math:`f` with :math:`\sum_j j f_j = n`
    ========  ===============================================

    Parameters
    ----------
    alpha : tensor_like
        Between 0 and 1.
    beta : tensor_like or unnamed distribution
        From 0 (Pitman-Yor with θ = 0) to infinity (only singletons).
    n : int
        The number of items. By default that of ``observed``.
    """

    @classmethod
    def dist(cls, alpha: Tensor, beta: Tensor, **kwargs: Any) -> Any:
        return cls._from_law(GeneralizedGammaLaw, {"alpha": alpha, "beta": beta}, **kwargs)


class PoissonKingman(Partition):
    r"""The α-stable partition given its diversity s, the limit of :math:`K_n / n^\alpha`.

    Every Gibbs partition with 0 < α < 1 is a mixture of these over s.

    .. math::

        V_{n,k} = (\alpha s)^{k-1} \frac{W(n - k\alpha)}{W(1 - \alpha)}, \qquad
        W(\nu) = \frac{1}{2\pi i} \int z^{-\nu} e^{z - s z^\alpha} \, dz

    ========  ===============================================
    Support   spectra :math:`f` with :math:`\sum_j j f_j = n`
    ========  ===============================================

    The data fixes :math:`s n^\alpha` far better than α or s. On large data, put the prior on
    that product, which is about the number of blocks.

    Parameters
    ----------
    alpha : tensor_like
        Between 0 and 1.
    s : tensor_like or unnamed distribution
        From 0 (one block) to infinity (only singletons).
    n : int
        The number of items. By default that of ``observed``.

    References
    ----------
    Pitman (2003), Poisson-Kingman partitions.
    """

    @classmethod
    def dist(cls, alpha: Tensor, s: Tensor, **kwargs: Any) -> Any:
        return cls._from_law(PoissonKingmanLaw, {"alpha": alpha, "s": s}, **kwargs)


class GibbsPartition(Partition):
    r"""A Gibbs partition with your own V.

    A partition whose blocks have sizes :math:`n_1, \dots, n_k` has probability

    .. math::

        V_{n,k} \prod_l (1-\alpha)_{n_l-1}

    and for α = −∞ the product is 1. Test your V with :func:`check_consistency`.

    Parameters
    ----------
    log_v : callable
        ``log_v(n, k)``, from two float scalars to a scalar tensor. It may use model variables.
    alpha : tensor_like
        Below 1, or ``-np.inf``.
    n : int
        The number of items. By default that of ``observed``.

    References
    ----------
    Gnedin and Pitman (2004), Exchangeable Gibbs partitions and Stirling triangles.
    """

    @classmethod
    def dist(cls, log_v: Callable[[Tensor, Tensor], Tensor], alpha: Tensor, **kwargs: Any) -> Any:
        weights, inputs = UserWeights.trace(log_v)
        return cls._from_law(
            partial(GibbsPartitionLaw, weights), {"alpha": alpha}, inputs, **kwargs
        )

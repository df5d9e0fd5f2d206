"""Product-form feature allocations."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pytensor.tensor as pt

from pymc_gibbsfa.distributions.base import FeatureAllocation, mass_of
from pymc_gibbsfa.laws.beta_bernoulli import BetaBernoulliLaw, HomogeneousBernoulliLaw
from pymc_gibbsfa.laws.beta_frequencies import BetaFrequencies
from pymc_gibbsfa.laws.binomial_frequencies import BinomialFrequencies
from pymc_gibbsfa.laws.indian_buffet import IndianBuffetByMeanLaw, IndianBuffetLaw
from pymc_gibbsfa.laws.product_form import ProductFormLaw
from pymc_gibbsfa.laws.stable_beta_scaled import StableBetaScaledLaw
from pymc_gibbsfa.laws.user_weights import UserWeights
from pymc_gibbsfa.numerics.kernel import Tensor


class IndianBuffet(FeatureAllocation):
    r"""The Indian buffet process, with one, two or three parameters.

    The numbers of features with :math:`j = 1, \dots, n` carriers are independent and Poisson:

    .. math::

        \lambda_j = \gamma \binom{n}{j}
        \frac{(1-\alpha)_{j-1} (\theta+\alpha)_{n-j}}{(\theta+1)_{n-1}}

    ========  ======================================================================
    Support   spectra :math:`f \in \mathbb{N}_0^n`
    Growth    :math:`n^\alpha` features; :math:`\log n` at 0; bounded for α < 0
    ========  ======================================================================

    The density is smooth through α = 0, so a prior across zero lets the data decide between
    finite and infinite richness. Put the prior for θ on θ + α, which is positive. The posterior
    of γ and θ + α lies on a ridge: integrate γ out, or use ``mu``.

    Parameters
    ----------
    gamma : tensor_like or unnamed distribution
        The expected number of features of one individual, at least 0.
    alpha : tensor_like, default 0
        The discount, at most 1. At 1 every feature is a singleton.
    theta : tensor_like, default 1
        The concentration, at least −α. At −α everyone has every feature.
    mu : tensor_like or unnamed distribution
        In place of ``gamma``: the expected number of features among all n individuals.
    n : int
        The number of individuals. By default that of ``observed``.

    Examples
    --------
    .. code-block:: python

        with pm.Model():
            alpha = pm.Beta("alpha", 1, 1)
            theta = pm.Gamma("s", 1, 0.1) - alpha
            gamma = pm.Gamma.dist(1, 0.001)  # unnamed, so integrated out
            gfa.IndianBuffet("Z", gamma=gamma, alpha=alpha, theta=theta, observed=matrix)

    References
    ----------
    Broderick, Pitman and Jordan (2013), Feature allocations, probability functions, and
    paintboxes. Bayesian Analysis 8(4).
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
        parameters = mass_of(cls, gamma, mu) | {"alpha": alpha, "theta": theta}
        law = IndianBuffetLaw if mu is None else IndianBuffetByMeanLaw
        return cls._from_law(law, parameters, **kwargs)


class BetaBernoulli(FeatureAllocation):
    r"""N features, each with its own probability from Beta(−α, θ + α).

    .. math::

        V_{n,k} = \binom{N}{k} \left(\frac{(\theta+\alpha)_n}{(\theta)_n}\right)^{N-k}
        \left(\frac{-\alpha}{(\theta)_n}\right)^k

    ========  ==========================================================
    Support   spectra :math:`f \in \mathbb{N}_0^n` with at most N features
    ========  ==========================================================

    N is rarely known. Give it an unnamed prior, such as
    ``pm.NegativeBinomial.dist(mu=mu, alpha=r)``, and NUTS never meets a discrete variable.

    Parameters
    ----------
    N : tensor_like of int or unnamed discrete distribution
        The number of features, seen or not.
    alpha : tensor_like
        Below 0.
    theta : tensor_like
        At least −α. At −α everyone has every feature.
    n : int
        The number of individuals. By default that of ``observed``.
    """

    @classmethod
    def dist(cls, N: Tensor, alpha: Tensor, theta: Tensor, **kwargs: Any) -> Any:
        return cls._from_law(BetaBernoulliLaw, {"N": N, "alpha": alpha, "theta": theta}, **kwargs)


class HomogeneousBernoulli(FeatureAllocation):
    r"""N features, each of which every individual has with the same probability q.

    .. math::

        V_{n,k} = \binom{N}{k} (1-q)^{n(N-k)} q^k

    ========  ==========================================================
    Support   spectra :math:`f \in \mathbb{N}_0^n` with at most N features
    ========  ==========================================================

    Parameters
    ----------
    N : tensor_like of int or unnamed discrete distribution
        The number of features, seen or not.
    q : tensor_like
        From 0 to 1.
    n : int
        The number of individuals. By default that of ``observed``.
    """

    @classmethod
    def dist(cls, N: Tensor, q: Tensor, **kwargs: Any) -> Any:
        return cls._from_law(HomogeneousBernoulliLaw, {"N": N, "q": q}, **kwargs)


class StableBetaScaled(FeatureAllocation):
    r"""The stable-beta scaled process.

    It is the Indian buffet with :math:`\alpha = \sigma`, :math:`\theta = 1 - \sigma` and

    .. math::

        \gamma \sim \operatorname{Gamma}(c + 1, \text{rate } \beta (1 - \sigma) / \sigma)

    ========  ====================================
    Support   spectra :math:`f \in \mathbb{N}_0^n`
    ========  ====================================

    One data set tells little about c and β apart from their ratio, so fix one or give it an
    informative prior.

    Parameters
    ----------
    sigma : tensor_like
        From 0, where there is no feature, to below 1.
    c : tensor_like
        Above −1.
    beta : tensor_like
        Above 0.
    n : int
        The number of individuals. By default that of ``observed``.

    References
    ----------
    Camerlenghi, Favaro, Masoero and Broderick (2021), Scaled process priors for Bayesian
    nonparametric estimation of the unseen genetic variation.
    """

    @classmethod
    def dist(cls, sigma: Tensor, c: Tensor, beta: Tensor, **kwargs: Any) -> Any:
        return cls._from_law(StableBetaScaledLaw, {"sigma": sigma, "c": c, "beta": beta}, **kwargs)


class ProductForm(FeatureAllocation):
    r"""A feature allocation with your own V.

    A matrix whose features have :math:`m_1, \dots, m_k` carriers has probability

    .. math::

        V_{n,k} \prod_l W_{m_l} U_{n-m_l}

    ================  ==========================  ==========================
    Given             :math:`W_m`                 :math:`U_m`
    ================  ==========================  ==========================
    alpha and theta   :math:`(1-\alpha)_{m-1}`    :math:`(\theta+\alpha)_m`
    q                 :math:`q^{m-1}`             :math:`(1-q)^m`
    ================  ==========================  ==========================

    Test your V with :func:`check_consistency`. log V grows like k·n·log n, and its rounding
    error with it; for large data, give a built-in family a mixing law instead.

    Parameters
    ----------
    log_v : callable
        ``log_v(n, k)``, from two float scalars to a scalar tensor. It may use model variables.
    alpha, theta : tensor_like, optional
        Scalars, with α ≤ 1 and θ ≥ −α.
    q : tensor_like, optional
        A scalar from 0 to 1, for the case α = −∞.
    n : int
        The number of individuals. By default that of ``observed``.

    References
    ----------
    Battiston, Favaro, Roy and Teh (2018), A characterization of product-form exchangeable
    feature probability functions. Annals of Applied Probability 28(3).
    """

    @classmethod
    def dist(
        cls,
        log_v: Callable[[Tensor, Tensor], Tensor],
        alpha: Tensor = None,
        theta: Tensor = None,
        *,
        q: Tensor = None,
        **kwargs: Any,
    ) -> Any:
        given = {"alpha": alpha, "theta": theta, "q": q}
        shape = {name: pt.as_tensor(x) for name, x in given.items() if x is not None}
        if list(shape) not in (["alpha", "theta"], ["q"]):
            raise ValueError("ProductForm needs either alpha and theta, or q.")
        case = BetaFrequencies if q is None else BinomialFrequencies
        log_count, inputs = UserWeights.trace(
            lambda n, k: log_v(n, k) + k * case(*shape.values()).log_total(n)
        )
        return cls._from_law(partial(ProductFormLaw, log_count, case), shape, inputs, **kwargs)

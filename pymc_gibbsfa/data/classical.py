"""Estimators that need no model, to set beside a posterior."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike, NDArray
from scipy.special import bdtrc, digamma

from pymc_gibbsfa.data.convert import as_spectrum
from pymc_gibbsfa.data.spectrum import Spectrum
from pymc_gibbsfa.data.validation import vector, whole_numbers

MOST_TERMS = 20  # of Good and Toulmin's series; up to doubling, the bias is then below 3**-20

Estimate = tuple[float, list[float]]  # all unseen features, and the new ones at each size


def classical_estimates(data: Any, additional: ArrayLike = ()) -> xr.Dataset:
    """Chao's, the jackknife's and Good and Toulmin's estimates of the features not yet seen.

    Parameters
    ----------
    data : Spectrum or matrix
        Features or a partition. Where calls are missing, each stratum is extrapolated from its own
        size, and the forecasts are for complete calls.
    additional : int or array of int
        Numbers of further individuals or items.

    Returns
    -------
    xarray.Dataset
        ``new`` (estimator, additional) holds the expected new features, ``unseen`` (estimator) all
        features not yet seen, and ``richness`` those plus k. The estimators are ``chao``,
        ``jackknife1`` to ``jackknife4`` and ``good_toulmin``. An entry is NaN where it is not
        defined: Good-Toulmin's richness, that of a cut spectrum, a jackknife of order n or more,
        and an estimator that needs frequencies beyond a cut.

    Notes
    -----
    ``chao`` is Chao2 for features and Chao1 for partitions, extrapolated as in iNEXT. The
    jackknife's richness is Burnham and Overton's, and its forecast is Gravel's. ``good_toulmin``
    has the binomial smoothing of Orlitsky, Suresh and Wu. On small samples the higher jackknives
    and Good-Toulmin are noisy, and can be negative.

    Examples
    --------
    >>> estimates = classical_estimates(Spectrum({1: 40, 2: 9, 7: 1}, n=10), [10, 100])
    >>> float(estimates.richness.sel(estimator="chao"))
    130.0
    """
    if not isinstance(data, Spectrum):
        if np.ndim(data) == 1:
            raise ValueError(
                "A vector could hold a spectrum, abundances or labels. Pass a gfa.Spectrum, from "
                "Spectrum.from_array, from_sizes or from_labels."
            )
        data = as_spectrum(data, partition=False)
    what = "Numbers of additional individuals"
    additional = whole_numbers(vector(np.atleast_1d(additional), what), what)
    estimators: dict[str, Callable[[Spectrum, list[int]], Estimate]] = {
        "chao": _chao,
        **{f"jackknife{p}": partial(_jackknife, order=p, n=data.n) for p in range(1, 5)},
        "good_toulmin": _good_toulmin,
    }
    unseen, new = np.zeros(len(estimators)), np.zeros((len(estimators), len(additional)))
    for stratum in data.strata:
        steps = (data.n - stratum.n + np.append(0, additional)).tolist()
        for row, estimator in enumerate(estimators.values()):
            limit, curve = estimator(stratum, steps)
            unseen[row] += limit
            new[row] += np.subtract(curve[1:], curve[0])
    return xr.Dataset(
        {
            "new": (("estimator", "additional"), new),
            "unseen": ("estimator", unseen),
            "richness": ("estimator", unseen + (data.k if data.largest is None else np.nan)),
        },
        coords={"estimator": list(estimators), "additional": additional},
        attrs={"n": data.n, "k": data.k, "unit": data.unit},
    )


def _rare_end(data: Spectrum, length: int) -> NDArray[np.float64]:
    """f_1, …, f_length, with NaN beyond a cut."""
    known = data.largest or length
    return np.array([data.counts.get(j, 0) if j <= known else np.nan for j in range(1, length + 1)])


def _chao(data: Spectrum, steps: list[int]) -> Estimate:
    f1, f2 = _rare_end(data, 2).astype(float)
    unseen = (data.n - 1) / data.n * (f1 * (f1 - 1) / 2 if f2 == 0 else f1**2 / (2 * f2))
    if unseen == 0:
        return 0.0, [0.0] * len(steps)
    rate = np.log1p(f1 / (data.n * unseen))
    return unseen, [-unseen * np.expm1(-rate * step) for step in steps]


def _jackknife(data: Spectrum, steps: list[int], *, order: int, n: int) -> Estimate:
    """Extend the polynomial through the rarefaction curve at n, n − 1, …, n − order.

    It is one in 1/n for richness, and in 1 + … + 1/(n − 1) for forecasts. The points lie so close
    together that floats lose every digit by n = 25,000, so this works in fractions.
    """
    if order >= n or np.isnan(_rare_end(data, order)).any():
        return np.nan, [np.nan] * len(steps)
    size = data.n
    left_out = range(min(order, size - 1) + 1)  # a tiny stratum bears only a lower order
    lost = [
        sum(Fraction(data.counts.get(j, 0) * math.comb(i, j), math.comb(size, j)) for j in left_out)
        for i in left_out
    ]

    def gained(nodes: list[Fraction], x: ArrayLike) -> NDArray:
        """Newton's form, in which only the divided differences cancel."""
        differences = [-value for value in lost]
        total, basis = np.zeros(np.shape(x)), np.ones(np.shape(x))
        for gap, node in enumerate(nodes[:-1], 1):
            spans = (b - a for a, b in zip(nodes, nodes[gap:], strict=False))
            differences = [
                (b - a) / h for (a, b), h in zip(pairwise(differences), spans, strict=True)
            ]
            basis = basis * np.subtract(x, float(node))
            total += float(differences[0]) * basis
        return total

    harmonic = [-sum((Fraction(1, size - 1 - j) for j in range(i)), Fraction(0)) for i in left_out]
    curve = gained(harmonic, [_harmonic_gap(size, step) for step in steps])
    return float(gained([Fraction(1, size - i) for i in left_out], 0.0)), curve.tolist()


def _harmonic_gap(n: int, step: int) -> float:
    """1/n + … + 1/(n + step − 1)."""
    if n < 10**4:
        return float(digamma(n + step) - digamma(n))
    return math.log1p(step / (n - 0.5)) + (1 / (n + step - 0.5) ** 2 - 1 / (n - 0.5) ** 2) / 24


def _good_toulmin(data: Spectrum, steps: list[int]) -> Estimate:
    """The series −Σ (−t)^j f_j, stopped after a binomial number of terms.

    It is smoothed for t ≤ 1 as well, or the features that everyone has would swing it at t = 1.
    """
    curve = []
    for t in np.divide(steps, data.n):
        wanted = math.floor(math.log(data.n * t**2 / (t - 1), 3) / 2) if t > 1 else MOST_TERMS
        terms = min(max(wanted, 1), MOST_TERMS, data.n)
        j = np.arange(1, terms + 1)
        weights = -((-t) ** j) * bdtrc(j - 1, terms, 2 / (t + 2))
        curve.append(float(weights @ _rare_end(data, terms)))
    return np.nan, curve

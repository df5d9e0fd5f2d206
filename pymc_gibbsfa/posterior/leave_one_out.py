"""The probability of each individual's row, or of each item's block, given all the others."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from pymc_gibbsfa.data import Individuals, Spectrum
from pymc_gibbsfa.data.individuals import MOST_WEIGHTED
from pymc_gibbsfa.data.nodes import frequency_nodes
from pymc_gibbsfa.laws.counts import log_binomial
from pymc_gibbsfa.laws.feature_law import FeatureLaw
from pymc_gibbsfa.laws.frequencies import Frequencies
from pymc_gibbsfa.laws.unseen import Unseen
from pymc_gibbsfa.numerics.frequency_rule import frequency_rule
from pymc_gibbsfa.numerics.precompute import evaluate

MOST_VALUES = 2**29  # 4 GB


def obstacle(data: Spectrum, draws: int) -> str | None:
    """Why leave-one-out is not possible, if it is not."""
    if data.n < 2:
        return f"Leave-one-out needs at least two {data.unit}."
    if data.n * draws > MOST_VALUES:
        return (
            f"{data.n:,} {data.unit} × {draws:,} draws exceed the limit of {MOST_VALUES:,} values. "
            "Use fewer draws, or compare models with log_marginal_likelihood."
        )
    if data.largest is not None:
        return "Leave-one-out needs the whole spectrum, but this one is cut."
    if not data.is_partition and (data.individuals is None or data.individuals.weights is None):
        return (
            f"Leave-one-out needs the rows, of at most {MOST_WEIGHTED:,} individuals. Fit a matrix "
            "or the result of gfa.read, or pass it to Posterior as data=."
        )
    return None


def counts_lost(data: Spectrum) -> NDArray:
    """The distinct amounts by which k drops when one individual or item is left out."""
    if data.is_partition:
        return np.unique(data.frequencies == 1).astype(int)
    return np.unique(_rows(data).singletons)


def for_each_item(data: Spectrum, by_size: NDArray) -> NDArray:
    """From a row for each size of block to one for each item."""
    return by_size.repeat(data.frequencies * data.multiplicities, axis=0)


def for_items(data: Spectrum, alpha: NDArray, weight_gains: NDArray) -> NDArray:
    """Items × draws, by rising block size. ``weight_gains`` has a row for each count lost."""
    sizes = data.frequencies[:, None]
    gains = weight_gains[np.searchsorted(counts_lost(data), data.frequencies == 1)]
    seats = np.where((sizes == 1) | np.isneginf(alpha), 1, sizes - 1 - alpha)
    return for_each_item(data, gains + np.log(seats))


def for_rows(
    data: Spectrum, law: FeatureLaw, unseen: Callable[[], Unseen], weight_gains: NDArray | None
) -> NDArray:
    """Individuals × draws. Without ``weight_gains``, the mass is taken as drawn."""
    rows, n, k = _rows(data), float(data.n), float(data.k)
    calls = np.ones(data.n) if rows.call_rate is None else rows.call_rate / rows.call_rate.mean()
    log_share = law.log_further(data.n - 1, 1.0) - law.log_further(0, n)  # of features, one's own
    kinds, position = np.unique([rows.singletons, calls], axis=1, return_inverse=True)
    lost, called = kinds[..., None]
    if weight_gains is not None:
        gains = weight_gains[np.searchsorted(counts_lost(data), kinds[0])]
        log_own = gains + evaluate(log_binomial(k - lost, k, log_share))
    else:
        log_exposure = log_share + np.log(evaluate(law.observed.exposure(n)))
        log_own = unseen().log_chance_of_last(lost, log_exposure + np.log(called))
    weights, terms = _shared_terms(law.frequencies, data, calls)
    total = weights @ np.broadcast_to(terms, (len(terms), log_own.shape[1]))
    for row, kind in zip(total, position.ravel(), strict=True):  # spares a second such array
        row += log_own[kind]
    return total


def _shared_terms(
    frequencies: Frequencies, data: Spectrum, calls: NDArray
) -> tuple[NDArray, NDArray]:
    """The features that others carry too: as if each were absent, then corrected where carried.

    Their log probability is the product of the two results.
    """
    others, weights = data.n - 1.0, _rows(data).weights
    assert weights is not None

    def log_absent(j: NDArray) -> NDArray:
        return np.where(j <= others, frequencies.log_lacks(others, np.minimum(j, others)), 0)

    used = weights.any(axis=0)
    j = frequency_nodes(data.n)[used, None]
    log_carried = np.where(j > 1, frequencies.log_carries(others, np.maximum(j - 1, 1)), 0)
    nodes, counts = frequency_rule(_imputed(data))
    absent, rare = log_absent(nodes[:, None]), nodes <= data.n / 2
    terms = [
        log_carried - log_absent(j),
        counts[~rare] @ absent[~rare],
        counts[rare] @ absent[rare],
    ]
    return np.column_stack([weights[:, used], np.ones(data.n), calls]), np.vstack(terms)


def _imputed(data: Spectrum) -> Spectrum:
    """As the weights of the individuals have it: the uncalled follow the majority."""
    parts = [
        Spectrum({j + (2 * j > x.n) * (data.n - x.n): f for j, f in x.counts.items()}, data.n)
        for x in data.strata
    ]
    return Spectrum.from_strata(parts, data.n)


def _rows(data: Spectrum) -> Individuals:
    assert data.individuals is not None
    return data.individuals

"""The probability of each individual's row, or of each item's block, given all the others."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from pymc_gibbsfa.data import Individuals, Spectrum
from pymc_gibbsfa.data.individuals import MOST_WEIGHTED
from pymc_gibbsfa.data.nodes import frequency_nodes
from pymc_gibbsfa.laws.counts import log_binomial
from pymc_gibbsfa.laws.frequencies import Frequencies
from pymc_gibbsfa.numerics.frequency_rule import frequency_rule
from pymc_gibbsfa.numerics.gamma_ratios import log_choose
from pymc_gibbsfa.numerics.precompute import evaluate
from pymc_gibbsfa.posterior.feature_answers import FeatureAnswers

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


def for_items(data: Spectrum, alpha: NDArray, weight_gains: NDArray) -> NDArray:
    """Draws × items, by rising block size. ``weight_gains`` has a row for each count lost."""
    sizes = data.frequencies[:, None]
    gains = weight_gains[np.searchsorted(counts_lost(data), data.frequencies == 1)]
    seats = np.where((sizes == 1) | np.isneginf(alpha), 1, sizes - 1 - alpha)
    return (gains + np.log(seats)).T.repeat(data.frequencies * data.multiplicities, axis=1)


def for_rows(rng: Generator, answers: FeatureAnswers, weight_gains: NDArray | None) -> NDArray:
    """Draws × individuals. Without ``weight_gains``, the mass is taken as drawn."""
    data, law, rows = answers.data, answers.law, _rows(answers.data)
    n, k, own = float(data.n), float(data.k), rows.singletons
    calls = np.ones(1) if rows.call_rate is None else rows.call_rate / rows.call_rate.mean()
    log_share = law.log_further(data.n - 1, 1.0) - law.log_further(0, n)  # of features, one's own
    lost, position = np.unique(own, return_inverse=True)
    if weight_gains is not None:
        thinning = evaluate(log_binomial(k - lost[:, None], k, log_share))
        log_own = (weight_gains + thinning)[position]
    else:
        log_exposure = log_share + np.log(evaluate(law.observed.exposure(n)))
        chance = answers.unseen(rng).log_chance_of_last
        if rows.call_rate is None:
            log_own = chance(lost[:, None] * 1.0, log_exposure)[position]
        else:
            log_own = chance(own[:, None] * 1.0, log_exposure + np.log(calls[:, None]))
    return (log_own + _log_shared(law.frequencies, data, calls)).T


def _log_shared(frequencies: Frequencies, data: Spectrum, calls: NDArray) -> NDArray:
    """The features that others carry too: as if each were absent, then corrected where carried."""
    n, weights = float(data.n), _rows(data).weights
    assert weights is not None

    def log_pattern(n: float, j: NDArray) -> NDArray:
        j = np.clip(j, 1, n)[:, None]
        return evaluate(frequencies.log_rate(n, j) - log_choose(n, j))

    def log_absent(j: NDArray) -> NDArray:
        return np.where((j < n)[:, None], log_pattern(n, j) - log_pattern(n - 1, j), 0)

    used = weights.any(axis=0)
    j = frequency_nodes(data.n)[used]
    log_carried = np.where((j > 1)[:, None], log_pattern(n, j) - log_pattern(n - 1, j - 1), 0)
    total = weights[:, used] @ (log_carried - log_absent(j))
    nodes, counts = frequency_rule(_imputed(data))
    absent, rare = log_absent(nodes), nodes <= n / 2
    return total + counts[~rare] @ absent[~rare] + np.outer(calls, counts[rare] @ absent[rare])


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

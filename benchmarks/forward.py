"""Each model's generative story in plain NumPy, which shares no formula with the posterior.

Every function returns a boolean matrix, individuals × features or items × blocks.
"""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

import pymc_gibbsfa as gfa


def buffet(rng: Generator, n: int, gamma: float, alpha: float, theta: float) -> NDArray:
    """Each customer takes old dishes by their popularity, and a Poisson number of new ones."""
    i = np.arange(1, n)
    means = gamma * np.append(1, np.cumprod((theta + alpha + i - 1) / (theta + i)))
    first = np.repeat(np.arange(n), rng.poisson(means))
    matrix, carriers = np.zeros((n, len(first)), dtype=bool), np.zeros(len(first))
    matrix[first, np.arange(len(first))] = True
    for row in range(n):
        matrix[row] |= (first < row) & (rng.random(len(first)) * (theta + row) < carriers - alpha)
        carriers += matrix[row]
    return matrix


def coins(rng: Generator, n: int, probabilities: NDArray) -> NDArray:
    return rng.random((n, len(probabilities))) < probabilities


def beta_coins(rng: Generator, n: int, N: int, alpha: float, theta: float) -> NDArray:
    return coins(rng, n, rng.beta(-alpha, theta + alpha, N))


def restaurant(rng: Generator, n: int, alpha: float, theta: float) -> NDArray:
    sizes, labels = np.zeros(n), np.zeros(n, dtype=int)
    sizes[0] = k = 1
    for i in range(1, n):
        labels[i] = np.searchsorted(np.cumsum(sizes[:k] - alpha), rng.random() * (theta + i))
        sizes[labels[i]] += 1
        k += labels[i] == k
    return _memberships(labels)


def gnedin(rng: Generator, n: int, gamma: float) -> NDArray:
    """m is geometric with a Beta(γ, 1 − γ) chance, and each class has weight 1 in Pólya's urn."""
    m = 1 + np.floor(rng.exponential() / -np.log1p(-max(rng.beta(gamma, 1 - gamma), 1e-300)))
    return restaurant(rng, n, -1, m)


def dice(rng: Generator, n: int, weights: NDArray) -> NDArray:
    return _memberships(rng.choice(len(weights), n, p=weights / weights.sum()))


def by_own_sampler(rng: Generator, n: int, family: type, **parameters: float) -> NDArray:
    """For the two families without an elementary story. Forecasts do not use this sampler."""
    return _memberships(gfa.draw_labels(family.dist(**parameters, n=n), random_seed=rng))


def _memberships(labels: NDArray) -> NDArray:
    return labels[:, None] == np.unique(labels)

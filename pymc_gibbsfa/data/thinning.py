"""What becomes of frequencies when only some individuals or items are kept."""

from collections import Counter
from collections.abc import Mapping

import numpy as np
import scipy  # its subpackages load on first use
from numpy.typing import ArrayLike, NDArray

TAIL = 70  # outcomes whose total probability is below exp(-TAIL) are never drawn
BATCH = 2**20
NUMPY_HYPERGEOMETRIC_LIMIT = 10**9


def keep_individuals(
    counts: Mapping[int, int], n: int, size: int, rng: np.random.Generator
) -> Counter:
    """The spectrum among ``size`` of n individuals: a hypergeometric draw for each feature."""
    return _thin(counts, size / n, rng, (n, size)) if size < n else Counter(counts)


def keep_items(counts: Mapping[int, int], n: int, size: int, rng: np.random.Generator) -> Counter:
    """The spectrum of ``size`` of a partition's n items.

    Keeping each item on the toss of a coin leaves a uniform subset of random size, and treats the
    blocks independently. So toss until enough are left, and thin those again: each success takes
    the excess to about its square root.
    """
    while n > size:
        thinned = _thin(counts, size / n, rng)
        if (left := sum(j * count for j, count in thinned.items())) >= size:
            counts, n = thinned, left
    return Counter(counts)


def _thin(
    counts: Mapping[int, int],
    share: float,
    rng: np.random.Generator,
    urn: tuple[int, int] | None = None,
) -> Counter:
    """Binomial thinning, or hypergeometric for an urn of (n, size)."""
    frequencies, multiplicities = np.array(list(counts.items()), dtype=np.int64).reshape(-1, 2).T
    # Bernstein's inequality, which holds without replacement too
    reach = TAIL / 3 + np.sqrt(TAIL**2 / 9 + 2 * TAIL * frequencies * share * (1 - share))
    lows = np.maximum(frequencies * share - reach, 0).astype(np.int64)
    highs = np.minimum(frequencies * share + reach + 1, frequencies).astype(np.int64)
    one_by_one = multiplicities <= highs - lows + 100
    if urn:
        n, size = urn
        lows, highs = np.maximum(lows, frequencies - (n - size)), np.minimum(highs, size)
        one_by_one &= n < NUMPY_HYPERGEOMETRIC_LIMIT

    thinned: Counter = Counter()

    def tally(outcomes: NDArray, times: NDArray) -> None:
        occupied = (outcomes > 0) & (times > 0)
        pairs = zip(outcomes[occupied].tolist(), times[occupied].tolist(), strict=True)
        thinned.update(dict(pairs))

    few = np.flatnonzero(one_by_one)
    for rows in np.split(few, 1 + np.flatnonzero(np.diff(multiplicities[few].cumsum() // BATCH))):
        each = frequencies[rows].repeat(multiplicities[rows])
        drawn = rng.hypergeometric(each, n - each, size) if urn else rng.binomial(each, share)
        tally(*np.unique(drawn, return_counts=True))
    for row in np.flatnonzero(~one_by_one):
        j, outcomes = frequencies[row], np.arange(lows[row], highs[row] + 1)
        i = outcomes[:-1].astype(float)
        odds = (size - i) / (n - size - j + i + 1) if urn else share / (1 - share)
        log_mass = np.append(0, np.log((j - i) / (i + 1) * odds).cumsum())
        mass = np.exp(log_mass - log_mass.max())
        order = np.argsort(mass)  # NumPy gives the rounding error to the last outcome
        tally(outcomes[order], rng.multinomial(multiplicities[row], mass[order] / mass.sum()))
    return thinned


def chance_seen(frequencies: ArrayLike, n: int, size: ArrayLike) -> NDArray[np.float64]:
    """1 − C(n − j, size)/C(n, size): the chance that a subsample holds one of j carriers.

    Stirling's formula for the four factorials, arranged so that their large terms cancel exactly.
    """
    j, size = np.broadcast_arrays(np.asarray(frequencies, float), np.asarray(size, float))
    certain = j + size > n
    j, size, top = np.where(certain, 0, j), np.where(certain, 0, size), n + 1.0
    rest = top - j - size
    log_missed = (
        (rest - 0.5) * np.log1p(j * size / (top * rest))
        + size * np.log1p(-j / top)
        + j * np.log1p(-size / top)
        + (_stirling_error(top - j) - _stirling_error(rest))
        + (_stirling_error(top - size) - _stirling_error(top))
    )
    return np.where(certain, 1.0, np.where(size > 0, -np.expm1(log_missed), 0.0))


def _stirling_error(x: ArrayLike) -> NDArray:
    x = np.asarray(x)
    small = np.minimum(x, 20)
    direct = scipy.special.gammaln(small) - (small - 0.5) * np.log(small) + small
    direct -= np.log(2 * np.pi) / 2
    series = np.polyval([1 / 1188, -1 / 1680, 1 / 1260, -1 / 360, 1 / 12], 1 / x**2) / x
    return np.where(x < 20, direct, series)

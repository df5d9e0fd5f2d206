"""Every family's forecasts, against whole data sets simulated forwards and kept if they begin as
the data does."""

import numpy as np
import pytest

import pymc_gibbsfa as gfa
from tests.families import FEATURES, PARTITIONS
from tests.helpers import assert_same_law, draw, posterior_at

ROWS = {row.name: row for row in FEATURES + PARTITIONS if row.name != "buffet by mean"}
N, K, MORE = 3, 2, 6
FEATURE_DATA, PARTITION_DATA = gfa.Spectrum({1: 1, 2: 1}, N), gfa.Spectrum.partition({1: 1, 2: 1})
every_family = pytest.mark.parametrize("name", ROWS)


def memberships(spectrum, partition, rng):
    """Features or blocks × individuals or items."""
    sizes = np.repeat(np.arange(1, len(spectrum) + 1), spectrum)
    if partition:
        return np.arange(len(sizes))[:, None] == rng.permutation(
            np.arange(len(sizes)).repeat(sizes)
        )
    return rng.random((len(sizes), len(spectrum))).argsort(axis=1) < sizes[:, None]


def simulated(name):
    """The posterior and the futures. Given n and k, the rest of the spectrum tells no more."""
    row, rng = ROWS[name], np.random.default_rng(2)
    partition = row.family.is_partition
    wholes = [memberships(x, partition, rng) for x in draw(row.dist(n=N + MORE, size=8000))]
    futures = [x for x in wholes if x[:, :N].any(axis=1).sum() == K]
    return posterior_at(row, PARTITION_DATA if partition else FEATURE_DATA), futures


def times_seen(future, more=MORE):
    return future[~future[:, :N].any(axis=1), N : N + more].sum(axis=1)


@every_family
def test_answers_follow_forward_simulation(name):
    posterior, futures = simulated(name)
    curves = posterior.predict_new([1, 3, MORE]).values.reshape(-1, 3)
    truths = np.array([[np.count_nonzero(times_seen(x, m)) for m in (1, 3, MORE)] for x in futures])
    for weights in [*np.eye(3), [0, -1, 1]]:  # the last holds only if a draw is one curve
        assert_same_law(curves @ weights, truths @ weights)

    for keywords, least, most in [
        (dict(exactly=2), 2, 2),
        (dict(at_most=2), 1, 2),
        (dict(at_least=3), 3, MORE),
    ]:
        truth = [np.isin(times_seen(x), range(least, most + 1)).sum() for x in futures]
        assert_same_law(posterior.predict_new(MORE, **keywords), truth)

    def assert_mean(ours, theirs):
        error = np.hypot(np.std(theirs) / np.sqrt(len(theirs)), ours.std() / np.sqrt(ours.size))
        assert abs(ours.mean() - np.mean(theirs)) < 4.5 * error

    assert_mean(posterior.probability_new().values, truths[:, 0] > 0)
    doubletons = np.concatenate([x[x[:, :N].sum(axis=1) == 2, N] for x in futures])
    assert_mean(posterior.frequency(2).values, doubletons)
    if posterior.data.is_partition:
        known = [x[x[:, -1], :-1].any() for x in futures]
        assert_mean(posterior.coverage(MORE - 1).values, known)


@pytest.mark.parametrize(
    "name", ["buffet", "beta-Bernoulli", "union", "own V", "Pitman-Yor", "coupons", "own Gibbs V"]
)
def test_rarefaction_is_a_replicate_of_that_size(name):
    row = ROWS[name]
    posterior = posterior_at(row, PARTITION_DATA if row.family.is_partition else FEATURE_DATA)
    assert_same_law(posterior.rarefy([2, 25]).sel(size=25), draw(row.dist(n=25, size=2000)).sum(1))

"""Whole matrices and label vectors, and draws too large to enumerate."""

from collections import Counter

import numpy as np
import pytest
from scipy import stats

import pymc_gibbsfa as gfa
from tests.families import FEATURES, PARTITIONS
from tests.helpers import draw, value


def assert_frequencies(tally, log_probability):
    total = tally.total()
    for outcome, count in tally.most_common(10):
        probability = np.exp(value(log_probability(outcome)))
        assert stats.binomtest(count, total, probability).pvalue > 1e-4


def test_each_matrix_comes_up_as_often_as_its_efpf_says():
    dist, rng = gfa.HomogeneousBernoulli.dist(2, 0.4, n=2), np.random.default_rng(1)
    matrices = (gfa.draw_matrix(dist, random_seed=rng).toarray() for _ in range(1200))
    tally = Counter(tuple(map(tuple, matrix)) for matrix in matrices)
    assert len(tally) == 1 + 3 + 9
    assert_frequencies(tally, lambda rows: gfa.log_efpf(dist, np.array(rows)))


def test_each_labelling_comes_up_as_often_as_its_eppf_says():
    dist, rng = gfa.PitmanYor.dist(0.3, 0.8, n=4), np.random.default_rng(1)
    tally = Counter(tuple(gfa.draw_labels(dist, random_seed=rng)) for _ in range(1200))
    assert len(tally) == 15  # the Bell number, so labels are in order of appearance
    assert_frequencies(tally, lambda labels: gfa.log_eppf(dist, gfa.Spectrum.from_labels(labels)))


@pytest.mark.parametrize("row", FEATURES, ids=lambda row: row.name)
def test_matrix_is_binary_without_empty_columns_and_follows_the_seed(row):
    dist = row.dist(n=300)
    first, second = (gfa.draw_matrix(dist, random_seed=5) for _ in range(2))
    assert first.shape == (300, gfa.Spectrum.from_matrix(first).k)
    assert (first != second).nnz == 0


@pytest.mark.parametrize("row", PARTITIONS, ids=lambda row: row.name)
def test_labels_follow_the_seed_and_large_draws_have_the_right_number_of_blocks(row):
    first, second = (gfa.draw_labels(row.dist(n=2000), random_seed=5) for _ in range(2))
    assert first.shape == (2000,)
    assert (first == second).all()
    blocks = draw(row.dist(n=500, size=1500)).sum(axis=1)
    mean = gfa.block_count_prior(row.dist(n=500)).mean()
    assert blocks.mean() == pytest.approx(mean, abs=4 * stats.sem(blocks) + 1e-6)


def test_poisson_kingman_approaches_its_diversity():
    labels = gfa.draw_labels(gfa.PoissonKingman.dist(0.7, 1.3, n=10**6), random_seed=1)
    assert (labels.max() + 1) / 1e6**0.7 == pytest.approx(1.3, rel=0.03)


@pytest.mark.parametrize(
    ("dist", "message"),
    [
        (lambda: gfa.HomogeneousBernoulli.dist(10**9, 0.5, n=100), "limit"),
        (lambda: gfa.IndianBuffet.dist([1, 2], n=3), "scalars"),
        (lambda: gfa.ProductForm.dist(lambda n, k: 1 + 0 * k, q=0.5, n=3), "check_consistency"),
    ],
)
def test_impossible_matrix_is_refused(dist, message):
    with pytest.raises(ValueError, match=message):
        gfa.draw_matrix(dist())

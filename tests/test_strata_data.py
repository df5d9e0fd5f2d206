"""Spectra with missing calls or a cut, and the weights of individuals."""

import numpy as np
import pytest
import scipy.sparse

import pymc_gibbsfa as gfa
from pymc_gibbsfa.data.nodes import frequency_nodes


@pytest.mark.parametrize("n", [1, 2, 5, 37, 900])
@pytest.mark.parametrize("form", [np.asarray, scipy.sparse.csr_array])
def test_weights_sum_a_smooth_function_over_each_row(n, form):
    rng = np.random.default_rng(n)
    matrix = rng.random((n, 400)) < rng.beta(0.3, 0.5, 400)

    def smooth(j):
        return np.log(j + 0.1) - np.log(n - j + 0.3)

    weights = gfa.Spectrum.from_matrix(form(matrix)).individuals.weights
    exact = matrix @ smooth(matrix.sum(axis=0))
    np.testing.assert_allclose(weights @ smooth(frequency_nodes(n)), exact, atol=1e-6)


def test_strata_pool_their_counts_and_merge_equal_sizes():
    parts = [gfa.Spectrum({1: 2, 3: 1}, 3), gfa.Spectrum({1: 5}, 2), gfa.Spectrum({2: 1}, 3)]
    data = gfa.Spectrum.from_strata(parts, n=4)
    assert (data.n, data.k, data.counts) == (4, 9, {1: 7, 2: 1, 3: 1})
    assert data.to_array().tolist() == [5, 0, 2, 1, 1]
    assert data != gfa.Spectrum(data.counts, 4)
    assert gfa.Spectrum.from_strata(parts[:1], n=3).is_complete


def test_cut_keeps_the_rare_end_of_each_stratum():
    parts = [gfa.Spectrum({1: 2, 3: 1}, 5), gfa.Spectrum({2: 5}, 2)]
    rare = gfa.Spectrum.from_strata(parts, n=5).cut(2)
    assert (rare.largest, rare.to_array().tolist()) == (2, [0, 5, 2, 0])
    assert parts[0].cut(5) == parts[0]


def test_a_plain_array_refuses_to_lose_the_cut():
    with pytest.raises(ValueError, match="observed="):
        np.asarray(gfa.Spectrum({1: 2}, 5, largest=2))

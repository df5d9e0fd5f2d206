"""Strata of missing calls, and the data that cannot support a forecast."""

from dataclasses import replace

import numpy as np
import pytest

import pymc_gibbsfa as gfa
from pymc_gibbsfa.data.calls import CallCounts, spectrum_from_calls
from pymc_gibbsfa.data.obstacles import find_obstacles
from tests.genotype_files import simulate, write


def frequencies(rng, n=500, k=5000):
    weights = np.arange(1, n + 1) ** -1.3
    return 1 + rng.choice(n, k, p=weights / weights.sum())


def thin(rng, carriers, rates, n=500):
    called = rng.binomial(n, rates, len(carriers))
    return rng.hypergeometric(carriers, n - carriers, called), called


def test_strata_are_narrow_and_keep_both_ends_of_the_spectrum():
    data = spectrum_from_calls([1, 2, 0, 1, 975, 980, 3], [1000, 1000, 5, 980, 975, 982, 500], 1000)
    strata = [(x.n, x.counts) for x in data.strata]
    assert strata == [(500, {3: 1}), (979, {1: 1, 977: 1, 979: 1}), (1000, {1: 1, 2: 1})]
    assert spectrum_from_calls([1, 0, 9], 9, 9) == gfa.Spectrum({1: 1, 9: 1}, 9)
    with pytest.raises(ValueError, match="between 0 and the number called"):
        spectrum_from_calls([3], [2], 5)


def test_the_order_of_features_does_not_matter():
    rng, total = np.random.default_rng(0), CallCounts()
    carriers, called = thin(rng, frequencies(rng), rng.uniform(0.1, 1, 5000))
    for part in np.array_split(rng.permutation(5000), 50):
        counts = CallCounts()
        for half in np.array_split(part, 2):
            counts.add(carriers[half], called[half])
        total += counts
    assert total.spectrum(500) == spectrum_from_calls(carriers, called, 500)


@pytest.mark.parametrize("k", [30, 300, 30_000])
def test_calls_missing_at_random_are_no_obstacle(k):
    rng = np.random.default_rng(k)
    for lowest in np.linspace(0.02, 1, 30):
        calls = thin(rng, frequencies(rng, k=k), rng.uniform(lowest, 1, k))
        assert find_obstacles(spectrum_from_calls(*calls, 500)) == ()


@pytest.mark.parametrize("fewest", [2, 3, 5, 25])
def test_a_filter_on_frequency_is_named_even_after_calls_go_missing(fewest):
    rng = np.random.default_rng(0)
    carriers = frequencies(rng)
    for rate in [1, 0.95, 0.9]:
        data = spectrum_from_calls(*thin(rng, carriers[carriers >= fewest], rate), 500)
        assert "rare variants were filtered out" in find_obstacles(data)[0]


def test_frequencies_that_depend_on_the_call_rate_are_named():
    rng = np.random.default_rng(0)
    carriers = frequencies(rng)
    data = spectrum_from_calls(*thin(rng, carriers, np.where(carriers > 20, 1, 0.6)), 500)
    assert "frequencies depend on the call rate" in find_obstacles(data)[0]


def test_a_part_of_a_filtered_file_is_still_filtered(tmp_path):
    records = [replace(x, calls=x.calls.clip(0)) for x in simulate(0, plain=True, most_alts=1)]
    path = write([x for x in records if x.calls.any(axis=1).sum() > 1], tmp_path / "a.vcf")
    data = gfa.read(path, samples=[f"s{i}" for i in range(20)])
    assert find_obstacles(data) == ()
    assert "Cannot support a forecast: rare variants were filtered out (in all" in repr(data)


def spectrum_of(carriers, n):
    return spectrum_from_calls(carriers, n, n)


def test_trios_are_no_obstacle():
    rng = np.random.default_rng(0)
    parents = frequencies(rng, n=200, k=200_000)
    data = spectrum_of(parents + rng.binomial(parents, 0.5).clip(max=100), 300)
    assert data.counts[2] > data.counts[1] + 1000
    assert find_obstacles(data) == ()


@pytest.mark.parametrize("sizes", [(2, 38), (5, 5, 30), (20, 40, 140), (30, 60), (3, 7, 12, 50)])
def test_fixed_differences_between_populations_are_no_obstacle(sizes):
    rng = np.random.default_rng(0)
    within = [frequencies(rng, n=size, k=2000) for size in sizes]
    between = np.repeat([*sizes, *np.cumsum(sizes)], 100_000)
    assert find_obstacles(spectrum_of(np.concatenate([*within, between]), sum(sizes))) == ()


@pytest.mark.parametrize("shape", [0.5, 1, 1.5, 2])
def test_saturation_is_no_obstacle(shape):
    rng = np.random.default_rng(0)
    carriers = rng.binomial(100_000, rng.beta(shape, 2000, 500_000))
    assert find_obstacles(spectrum_of(carriers, 100_000)) == ()


def test_a_filter_is_named_though_it_left_the_rare_alleles_of_common_sites():
    rng = np.random.default_rng(0)
    carriers = frequencies(rng, k=100_000)
    kept = (carriers >= 25) | (rng.random(len(carriers)) < 0.003)
    assert "filtered out" in find_obstacles(spectrum_of(carriers[kept], 500))[0]


@pytest.mark.filterwarnings("error")
def test_tiny_stratified_data_gives_neither_obstacle_nor_warning():
    rng = np.random.default_rng(0)
    for _ in range(500):
        n, k = rng.integers(1, 60), rng.integers(0, 12)
        called = rng.integers(1, n + 1, k)
        carriers = rng.choice([np.ones_like(called), called, rng.integers(0, called + 1)])
        assert find_obstacles(spectrum_from_calls(carriers, called, n)) == ()

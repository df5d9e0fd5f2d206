"""What must hold for every family."""

from itertools import product

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
import pytest
from pymc.distributions.distribution import support_point
from scipy import stats
from scipy.special import comb, logsumexp

import pymc_gibbsfa as gfa
from tests.families import FEATURES, PARTITIONS
from tests.helpers import (
    compiled,
    draw,
    feature_spectra,
    log_probability,
    logp,
    partition_spectra,
    slow_unless,
    value,
)


def over(rows):
    return pytest.mark.parametrize("row", rows, ids=lambda row: row.name)


EVERY = FEATURES + PARTITIONS
# `mu` refers to the variable's own n, so it names another law at each n.
PROJECTIVE = [row for row in EVERY if row.name != "buffet by mean"]


def all_spectra(row):
    return partition_spectra(7) if row.family.is_partition else feature_spectra(3, 18)


@over(EVERY)
def test_probabilities_sum_to_one_and_draws_follow_them(row):
    spectra, size = all_spectra(row), 6000
    n = spectra.shape[1]
    probabilities = np.exp(logp(row.dist(n=n), spectra))
    assert probabilities.sum() == pytest.approx(1, abs=1e-8)

    draws = draw(row.dist(n=n, size=size))
    observed = (draws[:, None] == spectra).all(axis=2).sum(axis=0)
    assert observed[probabilities == 0].sum() == 0
    common = size * probabilities >= 5
    observed, expected = observed[common], size * probabilities[common]
    if (rest := size - expected.sum()) > 1:
        observed, expected = np.append(observed, size - observed.sum()), np.append(expected, rest)
    assert stats.chisquare(observed, expected, sum_check=False).pvalue > 1e-4


@over([row for row in PROJECTIVE if row in FEATURES])
def test_summing_out_an_individual_gives_the_smaller_efpf(row):
    matrix, data = np.array([[1, 1], [0, 1]]), pt.lmatrix()
    log_efpf = compiled([data], gfa.log_efpf(row.dist(n=data.shape[0]), data))
    terms = []
    for old, new in product(product([0, 1], repeat=2), range(14)):
        larger = np.block([[matrix, np.zeros((2, new), int)], [np.array(old), np.ones(new, int)]])
        terms.append(np.log(comb(2 + new, new)) + log_efpf(larger))
    assert logsumexp(terms) == pytest.approx(log_efpf(matrix), abs=1e-9)


@over(PARTITIONS)
def test_summing_out_an_item_gives_the_smaller_eppf(row):
    labels, data = [0, 0, 1, 0, 2, 1], pt.lvector()
    log_eppf = compiled([data], gfa.log_eppf(row.dist(n=data.shape[0]), data))
    terms = [log_eppf([*labels, label]) for label in range(4)]
    assert logsumexp(terms) == pytest.approx(log_eppf(labels), abs=1e-9)


@over([row for row in EVERY if row.values])
def test_gradient_and_hessian_match_finite_differences(row):
    counts = {1: 2, 3: 1, 30: 1}
    data = gfa.Spectrum.partition(counts) if row.family.is_partition else gfa.Spectrum(counts, 35)
    x, point = pt.dvector(), np.array(list(row.values.values()))
    y = log_probability(row.dist(n=35, **{name: x[i] for i, name in enumerate(row.values)}), data)
    gradient, direction = pytensor.grad(y, x), np.linspace(1, -0.7, len(point))
    # Without rewrites, which would merge more terms into one sum than Python mode can take.
    plain = pytensor.compile.Mode(linker="py", optimizer="merge")
    function = compiled([x], [y, gradient, pytensor.grad(gradient @ direction, x)], plain)

    def difference(output, along):
        return (
            function(point + 1e-5 * along)[output] - function(point - 1e-5 * along)[output]
        ) / 2e-5

    _, slope, curvature = function(point)
    np.testing.assert_allclose(slope, [difference(0, e) for e in np.eye(len(point))], 1e-6, 1e-6)
    np.testing.assert_allclose(curvature, difference(1, direction), 1e-5, 1e-5)


@over(EVERY)
def test_support_point_is_possible_and_has_the_variables_shape(row):
    dist = row.dist(n=6, size=2)
    point = value(support_point(dist))
    assert point.shape == (2, 6)
    assert np.isfinite(logp(dist, point)).all()


@over([row for row in EVERY if row.values and "own" not in row.name])
def test_vector_parameters_give_each_elements_logp(row):
    spectra = all_spectra(row)[[1, 2]]
    n, second = spectra.shape[1], {name: 0.9 * x for name, x in row.values.items()}
    both = row.dist(n=n, **{name: np.array([x, second[name]]) for name, x in row.values.items()})
    separate = [logp(row.dist(n=n), spectra[0]), logp(row.dist(n=n, **second), spectra[1])]
    np.testing.assert_allclose(logp(both, spectra), separate, rtol=1e-10)
    assert draw(both).shape == (2, n)


@pytest.mark.parametrize(
    "row",
    [
        # A sum over k is compiled for each feature family, and one over m for the mixture.
        slow_unless(row.name == "own V" or (row in PARTITIONS and "mixture" not in row.name), row)
        for row in PROJECTIVE
        if "law" not in row.name or row.name == "buffet, gamma law"
    ],
    ids=lambda row: row.name,
)
def test_check_consistency_accepts_it(row):
    assert gfa.check_consistency(row.dist(n=30)) < 1e-8


@over(EVERY)
def test_one_individual_or_item(row):
    spectra = np.array([[1]]) if row.family.is_partition else np.arange(25)[:, None]
    assert np.exp(logp(row.dist(n=1), spectra)).sum() == pytest.approx(1, abs=1e-9)
    assert np.isfinite(logp(row.dist(n=1), draw(row.dist(n=1))))


@over([FEATURES[0], PARTITIONS[0]])
def test_negative_counts_are_impossible(row):
    assert logp(row.dist(n=3), [5, -1, 0]) == -np.inf
    symbolic = pt.lvector()
    assert compiled([symbolic], pm.logp(row.dist(n=3), symbolic))([5, -1, 0]) == -np.inf

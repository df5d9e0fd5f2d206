"""The kernels against mpmath, on seeded random arguments over many orders of magnitude."""

from functools import cache

import mpmath as mp
import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import gammaln

import pymc_gibbsfa as gfa
from pymc_gibbsfa.numerics.elementary import exprel
from pymc_gibbsfa.numerics.frequency_rule import frequency_rule
from pymc_gibbsfa.numerics.gamma_ratios import (
    log_choose,
    log_rising,
    log_rising_scaled,
    log_rising_slope,
)
from pymc_gibbsfa.numerics.linear import matvec
from pymc_gibbsfa.numerics.precompute import evaluate
from pymc_gibbsfa.numerics.seating import block_sizes
from tests.helpers import assert_same_law, compiled

mp.mp.dps = 90
seeded = settings(derandomize=True, deadline=None, max_examples=150, database=None)


def decades(low, high):
    return st.floats(low, high).map(lambda exponent: 10.0**exponent)


lengths = decades(0, 9).map(round)


def rising(x, d):
    return mp.loggamma(mp.mpf(x) + d) - mp.loggamma(x)


def partials(function, *point):
    point = [mp.mpf(x) for x in point]
    for i, x in enumerate(point):
        step = x * mp.mpf("1e-25")
        above, below = ([*point[:i], x + h, *point[i + 1 :]] for h in (step, -step))
        yield float((function(*above) - function(*below)) / (2 * step))


@cache
def with_gradient(function, arguments):
    *inputs, d = pt.dscalars(arguments)
    result = function(*inputs, d)
    return compiled([*inputs, d], [result, *pytensor.grad(result, inputs)])


@seeded
@given(decades(-12, 15), lengths)
def test_log_rising(x, d):
    result, slope = with_gradient(log_rising, 2)(x, d)
    assert result == pytest.approx(float(rising(x, d)), rel=1e-14, abs=2e-14)
    assert [slope] == pytest.approx(list(partials(lambda x: rising(x, d), x)), rel=1e-13, abs=0)


@seeded
@given(decades(-20, 9), lengths)
def test_log_rising_scaled(r, d):
    def exact(r):
        return rising(1 / mp.mpf(r), d + 1) + (d + 1) * mp.log(r)

    expected = [float(exact(r)), *partials(exact, r)]
    assert with_gradient(log_rising_scaled, 2)(r, d + 1) == pytest.approx(
        expected, rel=1e-13, abs=0
    )


@seeded
@given(decades(-9, 12), decades(-14, 12), lengths, st.booleans())
def test_log_rising_slope(x, gap, d, swap):
    def exact(x, y):
        return (rising(y, d) - rising(x, d)) / (mp.mpf(y) - x)

    x, y = (x * (1 + gap), x) if swap else (x, x * (1 + gap))
    result, *slopes = with_gradient(log_rising_slope, 3)(x, y, d)
    assert result == pytest.approx(float(exact(x, y)), rel=1e-14, abs=0)
    assert slopes == pytest.approx(list(partials(exact, x, y)), rel=1e-12, abs=0)


@st.composite
def spectra(draw):
    """Dense enough that the Gauss rules come into play, at both ends."""
    n, rng = draw(decades(0, 8).map(round)), np.random.default_rng(draw(st.integers(0, 999)))
    frequencies = np.round(float(n) ** rng.random(300)).astype(int)
    frequencies[::4] = n + 1 - frequencies[::4]
    counts = np.round(draw(decades(0, 8)) ** rng.random(300)).astype(int)
    return gfa.Spectrum(dict(zip(frequencies.tolist(), counts.tolist(), strict=True)), n)


def exact_buffet(data, gamma, alpha, theta):
    n, k, s = data.n, data.k, mp.mpf(theta) + alpha
    base = rising(mp.mpf(theta) + 1, n - 1)
    exposure = (mp.exp(rising(s, n) - base) - theta) / alpha
    shape = sum(
        f * (rising(1 - mp.mpf(alpha), j - 1) + rising(s, n - j)) for j, f in data.counts.items()
    )
    return k * (mp.log(gamma) - base) - gamma * exposure - mp.loggamma(k + 1) + shape


@settings(seeded, max_examples=25)
@given(spectra(), decades(-3, 5), decades(-4, 2).filter(lambda x: x != 1), decades(-5, 7))
def test_buffet_matches_the_textbook_formula(data, gamma, discount, s):
    alpha, theta = 1 - discount, s - (1 - discount)
    x = pt.dvector()
    result = gfa.log_efpf(gfa.IndianBuffet.dist(x[0], x[1], x[2], n=data.n), data)
    plain = pytensor.compile.Mode(linker="py", optimizer="merge")
    got, slopes = compiled([x], [result, pytensor.grad(result, x)], plain)([gamma, alpha, theta])
    assert got == pytest.approx(float(exact_buffet(data, gamma, alpha, theta)), rel=1e-10)
    expected = list(partials(lambda *x: exact_buffet(data, *x), gamma, alpha, theta))
    assert slopes.tolist() == pytest.approx(expected, rel=1e-7)


@cache
def biobank():
    """Simulated at the size of gnomAD v4: 807,162 individuals and 8·10⁸ features."""
    dist = gfa.IndianBuffet.dist(mu=8e8, alpha=0.5, theta=0, n=807_162)
    return gfa.Spectrum.from_array(pm.draw(dist, random_seed=1, mode="FAST_COMPILE"))


def test_a_few_hundred_nodes_sum_any_smooth_function():
    data = biobank()
    nodes, weights = frequency_rule(data)

    def smooth(j):
        return np.log(j + 0.3) + np.sqrt(data.n - j + 1) + 1 / j

    assert len(nodes) < 400 < 500_000 < len(data.frequencies)
    expected = (data.multiplicities * smooth(data.frequencies)).sum()
    assert weights @ smooth(nodes) == pytest.approx(expected, rel=1e-13)


def roughness(function):
    """The scatter about a parabola, along a line far shorter than the posterior is wide."""
    t = np.linspace(-1, 1, 40)
    values = np.array([function(0.5 + 1e-7 * x, 0.5 + 1e-6 * x) for x in t])
    values -= values[0]
    return np.abs(values - np.polyval(np.polyfit(t, values, 2), t)).max()


def test_rounding_noise_at_biobank_size_is_under_a_hundredth_of_a_nat():
    data, (alpha, s) = biobank(), pt.dscalars(2)
    dist = gfa.IndianBuffet.dist(pm.Gamma.dist(1, 1e-3), alpha, s - alpha, n=data.n)
    n, j, f = data.n, data.frequencies, data.multiplicities

    def textbook(alpha, s):
        return f @ (gammaln(j - alpha) + gammaln(s + n - j)) - data.k * gammaln(s - alpha + n)

    assert (
        roughness(compiled([alpha, s], pm.logp(dist, data), "NUMBA")) < 0.01 < roughness(textbook)
    )


@seeded
@given(decades(-12, 2.5), st.sampled_from([-1, 1]))
def test_exprel(size, sign):
    def exact(z):
        return mp.expm1(z) / z

    z = pt.dscalar()
    found = compiled([z], [exprel(z), pytensor.grad(exprel(z), z)])(sign * size)
    expected = [float(exact(mp.mpf(sign * size))), *partials(exact, sign * size)]
    assert found == pytest.approx(expected, rel=1e-13, abs=0)


@seeded
@given(lengths, decades(-9, 0), st.booleans())
def test_log_choose(n, share, mirror):
    j = n - round(share * n) if mirror else round(share * n)
    exact = float(rising(n - j + 1, j) - mp.loggamma(j + 1))
    assert evaluate(log_choose(float(n), float(j))) == pytest.approx(exact, rel=1e-13, abs=1e-15)


@pytest.mark.parametrize("mode", ["FAST_COMPILE", "NUMBA", "JAX"])
def test_matvec_and_its_gradients_are_those_of_a_product(mode):
    rng, matrix, vector = np.random.default_rng(0), pt.dmatrix(), pt.dvector()
    a, x = rng.normal(size=(3, 5)), rng.normal(size=5)
    cost = (matvec(matrix, vector) ** 2).sum() / 2
    found = compiled([matrix, vector], pytensor.grad(cost, [matrix, vector]), mode)(a, x)
    np.testing.assert_allclose(found[0], np.outer(a @ x, x))
    np.testing.assert_allclose(found[1], a.T @ a @ x)
    np.testing.assert_allclose(evaluate(matvec(a, np.array([x, 2 * x]))), [a @ x, 2 * a @ x])


@pytest.mark.parametrize("alpha", [0.5, -2.0, -np.inf])
def test_block_sizes_follow_seating_one_by_one(alpha):
    rng, opens = np.random.default_rng(0), np.isin(np.arange(300), [0, 4, 5, 40, 290])
    seated = np.zeros((4000, 5))
    for i, opening in enumerate(opens):
        k = opens[: i + 1].sum()
        weights = np.ones((4000, k)) if alpha == -np.inf else seated[:, :k] - alpha
        weights = np.eye(k)[[-1] * 4000] if opening else weights
        seated[:, :k] += rng.multinomial(1, weights / weights.sum(axis=1, keepdims=True))
    ours = np.array([block_sizes(rng, opens, alpha) for _ in range(4000)])
    for block in range(5):
        assert_same_law(ours[:, block], seated[:, block])

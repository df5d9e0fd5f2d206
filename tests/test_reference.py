"""Values and gradients against references computed at 50 or more digits."""

import json
import math
from functools import cache
from pathlib import Path

import pymc as pm
import pytensor
import pytensor.tensor as pt
import pytest

import pymc_gibbsfa as gfa
from tests.helpers import QUICK, compiled, log_probability

CASES = [
    case
    for name in ("efpf", "eppf")
    for case in json.loads((Path(__file__).parent / "reference" / f"{name}.json").read_text())
]


@cache
def first_of_each_kind():
    kinds = {}
    for i, case in enumerate(CASES):
        laws = [next(iter(x)) for x in case["params"].values() if isinstance(x, dict)]
        if case["n"] > 5:
            kinds.setdefault((case["family"], *laws), i)
    return list(kinds.values())


def keyword(name, given, symbols):
    if not isinstance(given, dict):
        return symbols.get(name, given)
    [(law, arguments)] = given.items()
    if law == "ShiftedPoisson":
        return 1 + pm.Poisson.dist(symbols["mu"])
    return getattr(pm, law).dist(**arguments)


@pytest.mark.parametrize(
    ("index", "mode"),
    [(i, QUICK) for i in range(len(CASES))]
    + [pytest.param(i, "NUMBA", marks=pytest.mark.slow) for i in first_of_each_kind()],
)
def test_matches_the_reference(index, mode):
    case = CASES[index]
    n, counts, given = case["n"], {int(j): f for j, f in case["spectrum"].items()}, case["params"]
    symbols = {name: pt.dscalar(name) for name in case["grad"]}
    point = [given[name] if name in given else given["m"]["ShiftedPoisson"] for name in symbols]
    dist = getattr(gfa, case["family"]).dist(
        **{name: keyword(name, x, symbols) for name, x in given.items()}, n=n
    )
    if "log_eppf" in case:
        outputs = {"log_eppf": log_probability(dist, gfa.Spectrum.partition(counts))}
    else:
        data = gfa.Spectrum(counts, n)
        outputs = {"log_efpf": log_probability(dist, data), "logp": pm.logp(dist, data.to_array())}
    slopes = pytensor.grad(list(outputs.values())[-1], list(symbols.values()))
    results = compiled(symbols.values(), [*outputs.values(), *slopes], mode)(*point)

    size = n + sum(j * f for j, f in counts.items())
    terms = size * math.log(size + 1)  # what any method in float64 has to add up
    for name, result in zip(outputs, results, strict=False):
        assert result == pytest.approx(float(case[name]), rel=1e-12, abs=1e-8 + 1e-13 * terms)
    for name, result in zip(symbols, results[len(outputs) :], strict=True):
        assert result == pytest.approx(
            float(case["grad"][name]), rel=1e-6, abs=1e-7 + 1e-10 * terms
        )

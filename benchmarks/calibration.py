"""Simulation-based calibration: is the truth's rank among the posterior's draws uniform?

python benchmarks/calibration.py [--only REGEX] [--replicates 200] [--fault prior|horizon]
"""

import argparse
import re
import sys
import time
from collections.abc import Callable
from zlib import crc32

import numpy as np
import nutpie
import pyarrow
import pymc as pm
import pytensor.tensor as pt
import xarray as xr
from calibration_cases import CASES, INDIVIDUALS, ITEMS, Case
from numpy.polynomial import legendre
from numpy.random import Generator
from numpy.typing import NDArray
from nutpie.compiled_pyfunc import from_pyfunc
from pymc.pytensorf import join_nonshared_inputs
from scipy import stats
from scipy.special import softmax

import pymc_gibbsfa as gfa
from pymc_gibbsfa.numerics.precompute import evaluate

DRAWS, THINNING, TUNING = 100, 3, 100
PROPOSALS = 10_000  # for importance resampling
FALSE_ALARMS = 0.01  # the chance that a whole run fails although all is right

type Values = dict[str, NDArray]
type Fit = Callable[[Generator, gfa.Spectrum], tuple[Values, pm.Model]]


def build(case: Case, observe: Callable[[], object]) -> pm.Model:
    with pm.Model() as model:
        values = {name: law(name, *numbers) for name, (law, *numbers) in case.priors.items()}
        case.family("Z", **case.keywords(**values), observed=observe())
    return model


def draw_priors(case: Case, rng: Generator, size: int) -> Values:
    laws = [law.dist(*numbers, size=size) for law, *numbers in case.priors.values()]
    return dict(zip(case.priors, pm.draw(laws, random_seed=rng, mode="FAST_COMPILE"), strict=True))


def by_nuts(case: Case, first: gfa.Spectrum) -> Fit:
    """The gradient is compiled once, and follows the model's pm.Data."""
    model = build(case, lambda: pm.Data("data", first))
    outputs = [model.logp(), *model.replace_rvs_by_values([pt.stack(model.free_RVs)])]
    (logp, natural), point = join_nonshared_inputs(model.initial_point(), outputs, model.value_vars)
    density = pm.compile([point], [logp, pt.grad(logp, point)], trust_input=True)
    expand, count = pm.compile([point], natural), len(case.priors)
    start = np.array([model.initial_point()[x.name] for x in model.value_vars])
    compiled = from_pyfunc(
        count,
        lambda: lambda x: tuple(density(x)),
        lambda *_: lambda x: {"x": expand(x)},
        [np.dtype("float64")],
        [(count,)],
        ["x"],
        make_initial_point_fn=lambda seed: start,
    )

    def fit(rng: Generator, data: gfa.Spectrum) -> tuple[Values, pm.Model]:
        pm.set_data({"data": data}, model)
        settings = dict(draws=DRAWS * THINNING, tune=TUNING, chains=1, progress_bar=False)
        settings |= dict(seed=int(rng.integers(2**31)), return_raw_trace=True)  # saves a third
        [chain], _ = nutpie.sample(compiled, **settings).get_arrow_trace()
        draws = np.array(pyarrow.record_batch(chain)["x"].to_pylist())[TUNING::THINNING]
        return dict(zip(case.priors, draws.T, strict=True)), model

    return fit


def by_resampling(case: Case, proposals: Values) -> Fit:
    """Strata and a cut are part of a model's graph, so NUTS would compile for each data set."""

    def fit(rng: Generator, data: gfa.Spectrum) -> tuple[Values, pm.Model]:
        dist = case.family.dist(**case.keywords(**proposals), n=data.n)
        chosen = rng.choice(PROPOSALS, DRAWS, p=softmax(evaluate(gfa.log_efpf(dist, data))))
        return {name: x[chosen] for name, x in proposals.items()}, build(case, lambda: data)

    return fit


def observe(case: Case, rng: Generator, rows: NDArray) -> gfa.Spectrum:
    if case.family.is_partition:
        return gfa.Spectrum.from_sizes(rows.sum(axis=0))
    called = rng.choice(case.called or [len(rows)], rows.shape[1])
    strata = [gfa.Spectrum.from_matrix(rows[:n, called == n]) for n in case.called or [len(rows)]]
    return gfa.Spectrum.from_strata(strata, len(rows)).cut(case.largest or len(rows))


def ranks(case: Case, replicates: int, seed: int, fault: str | None) -> Values:
    """For each quantity, the truth's place among the draws. Ties are broken at random."""
    rng = np.random.default_rng([seed, crc32(case.name.encode())])
    n = ITEMS if case.family.is_partition else INDIVIDUALS
    tries = 10 if fault == "prior" else 1
    truths = {
        name: x.reshape(replicates, tries).max(axis=1)
        for name, x in draw_priors(case, rng, replicates * tries).items()
    }
    fit, places = None, []
    if case.called or case.largest:
        fit = by_resampling(case, draw_priors(case, rng, PROPOSALS))
    for i in range(replicates):
        truth = {name: x[i] for name, x in truths.items()}
        rows = case.simulate(rng, 3 * n, **truth)
        times_seen = rows[n:, ~rows[:n].any(axis=0)].sum(axis=0)
        truth |= {"new": (times_seen > 0).sum(), "new singletons": (times_seen == 1).sum()}

        data = observe(case, rng, rows[:n])
        fit = fit or by_nuts(case, data)
        draws, model = fit(rng, data)
        variables = {name: (("chain", "draw"), x[None]) for name, x in draws.items()}
        idata = xr.DataTree.from_dict({"posterior": xr.Dataset(variables)})
        posterior = gfa.Posterior(idata, model, random_seed=rng)
        more = round(2 * n * (0.8 if fault == "horizon" else 1))
        draws["new"] = posterior.predict_new(more).values
        draws["new singletons"] = posterior.predict_new(more, exactly=1).values
        places.append(
            [
                (draws[q] < x).sum() + rng.uniform(0, 1 + (draws[q] == x).sum())
                for q, x in truth.items()
            ]
        )
    return dict(zip(truth, np.transpose(places) / (DRAWS + 1), strict=True))


def p_value(places: NDArray) -> float:
    """Neyman's smooth test. Its four terms see a shift, a wrong width, skew and wrong tails."""
    terms = legendre.legvander(2 * places - 1, 4)[:, 1:] * np.sqrt([3, 5, 7, 9])
    return stats.chi2.sf(len(places) * (terms.mean(axis=0) ** 2).sum(), 4)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="a regular expression for the models' names")
    parser.add_argument("--replicates", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--fault",
        choices=["prior", "horizon"],
        help="to see it fail: each true parameter is the largest of ten draws from its prior, or "
        "the forecast stops a fifth short",
    )
    options = parser.parse_args()
    if not (cases := [case for case in CASES if re.search(options.only, case.name)]):
        parser.error(f"--only matches none of: {'; '.join(case.name for case in CASES)}")

    print("| Model | Parameters | New | New singletons | 90% interval holds | CPU s |")
    print("|---|---|---:|---:|---:|---:|")
    found = {}
    for case in cases:
        start = time.process_time()
        places = ranks(case, options.replicates, options.seed, options.fault)
        p = {name: p_value(x) for name, x in places.items()}
        found |= {f"{name} of {case.name}": x for name, x in p.items()}
        cells = [case.name, ", ".join(f"{name} {p[name]:.2g}" for name in case.priors)]
        cells += [f"{p['new']:.2g}", f"{p['new singletons']:.2g}"]
        cells += [f"{np.mean(abs(places['new'] - 0.5) < 0.45):.1%}"]
        print("|", " | ".join(cells), f"| {time.process_time() - start:.0f} |", flush=True)

    worst, bound = min(found, key=found.get), FALSE_ALARMS / len(found)
    passed = all(p > bound for p in found.values())
    print(f"\nThe least of {len(found)} p-values is {found[worst]:.2g}, for {worst}.")
    print(f"The bound is {bound:.2g}: {'passed' if passed else 'FAILED'}.")
    sys.exit(not passed)


if __name__ == "__main__":
    main()

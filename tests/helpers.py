import subprocess
import sys
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
import pymc as pm
import pytensor
import pytest
import xarray as xr
from scipy import stats

import pymc_gibbsfa as gfa

# Python mode runs the same kernels and skips compiling the graph around them. The tests of
# reference values and of samplers cover the compiled path.
QUICK = "FAST_COMPILE"


def value(expression):
    return expression.eval(mode=QUICK)


def logp(dist, spectra):
    return value(pm.logp(dist, np.asarray(spectra)))


def draw(dist, seed=1):
    return pm.draw(dist, random_seed=seed, mode=QUICK)


def compiled(inputs, outputs, mode=QUICK):
    return pytensor.function(list(inputs), outputs, mode=mode, on_unused_input="ignore")


def log_probability(dist, data):
    return (gfa.log_eppf if data.is_partition else gfa.log_efpf)(dist, data)


@cache
def feature_spectra(n, most):
    return np.array([f for f in product(range(most + 1), repeat=n) if sum(f) <= most])


@cache
def partition_spectra(n):
    sizes = np.arange(1, n + 1)
    return np.array([f for f in product(*[range(n // j + 1) for j in sizes]) if sizes @ f == n])


def posterior_at(row, data, draws=4000, **keywords):
    """A posterior whose draws all have the row's values."""
    with pm.Model() as model:
        values = {name: pm.Normal(name, x) for name, x in row.values.items()}
        row.family("Z", **row.keywords(**values), observed=data)
    return gfa.Posterior(as_idata(draws, **row.values), model, random_seed=1, **keywords)


def as_idata(draws, **values):
    variables = {
        name: (("chain", "draw"), np.broadcast_to(x, draws).reshape(2, -1))
        for name, x in values.items()
    }
    coords = {"chain": [0, 1], "draw": np.arange(draws // 2)}
    return xr.DataTree.from_dict({"posterior": xr.Dataset(variables, coords)})


def assert_same_law(ours, theirs):
    """Two samples of counts."""
    ours, theirs = np.ravel(ours), np.ravel(theirs)
    edges = np.unique(
        np.quantile(np.append(ours, theirs), np.linspace(0, 1, 13)[1:-1], method="lower")
    )
    table = np.array(
        [np.bincount(np.searchsorted(edges, x), minlength=len(edges) + 1) for x in (ours, theirs)]
    )
    assert stats.chi2_contingency(table[:, table.any(axis=0)]).pvalue > 1e-4
    error = np.hypot(stats.sem(ours), stats.sem(theirs))
    assert abs(ours.mean() - theirs.mean()) <= 4.5 * error


def in_a_process_that_cannot_compile(expression):
    script = f"import pymc as pm, pymc_gibbsfa as gfa; pm.compile = None; print({expression})"
    root = Path(gfa.__file__).parent.parent
    return subprocess.check_output([sys.executable, "-c", script], cwd=root, text=True).strip()


def slow_unless(condition, *values, id=None):
    return pytest.param(*values, id=id, marks=[] if condition else [pytest.mark.slow])

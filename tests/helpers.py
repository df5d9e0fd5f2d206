from functools import cache
from itertools import product

import numpy as np
import pymc as pm
import pytensor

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

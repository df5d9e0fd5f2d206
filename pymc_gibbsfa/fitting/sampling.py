"""NUTS on a native model, in coordinates that make the posterior round at its mode."""

from typing import Any

import arviz as az
import numpy as np
import nutpie
import scipy.optimize
import xarray as xr
from numpy.typing import NDArray
from nutpie.compile_pymc import CompiledPyMCModel

from pymc_gibbsfa.fitting.callbacks import keep_draw
from pymc_gibbsfa.fitting.native import NativeModel

TARGETS = (0.9, 0.99)  # acceptance rates; the second is for a run that diverged
TOLERATED_DIVERGENCES = 0.002
DIFFERENCE_STEP = 1e-5
LEAST_CURVATURE = 0.1  # every prior here is about this narrow, or narrower, once unconstrained


def find_mode(native: NativeModel, tolerance: float = 1e-4) -> NDArray:
    """The unconstrained parameters of the highest density."""

    def cost(point: NDArray) -> tuple[float, NDArray]:
        logp, gradient = native.logp_and_gradient(point)
        return -logp, -gradient

    return scipy.optimize.minimize(
        cost,
        native.start,
        jac=True,
        hess=lambda point: _curvature(native, point),
        method="trust-exact",
        options={"gtol": tolerance, "max_trust_radius": 10.0},
    ).x


def _curvature(native: NativeModel, point: NDArray) -> NDArray:
    below, above = (
        np.array([native.logp_and_gradient(point + step)[1] for step in steps])
        for steps in np.multiply.outer([-DIFFERENCE_STEP, DIFFERENCE_STEP], np.eye(len(point)))
    )
    return (below - above + (below - above).T) / (4 * DIFFERENCE_STEP)


def sample(native: NativeModel, rng: np.random.Generator, **settings: Any) -> xr.DataTree:
    """``settings`` go to ``nutpie.sample``."""
    mode = find_mode(native)
    curvatures, axes = np.linalg.eigh(_curvature(native, mode))
    scales = axes / np.sqrt(np.maximum(curvatures, LEAST_CURVATURE))
    arguments, size = native.arguments(mode, scales), len(mode)
    compiled = CompiledPyMCModel(
        compiled_logp_func=native.logp,
        compiled_expand_func=keep_draw(),
        user_data=arguments.addresses,
        initial_point_func=lambda seed: np.random.default_rng(seed).uniform(-1, 1, size),
        n_expanded=size,
        shape_info=(["z"], None, [(size,)]),
        dims={},
        _n_dim=size,
        _shapes={"z": (size,)},
        _coords={},
        shared_data={},
        shared_var_keys={},
        logp_func=None,
        expand_func=None,
    )
    for target_accept in TARGETS:
        seed = int(rng.integers(2**32))
        idata = nutpie.sample(
            compiled, seed=seed, save_warmup=False, target_accept=target_accept, **settings
        )
        if idata["posterior"].sizes["draw"] < settings["draws"]:  # nutpie returns what it has
            raise KeyboardInterrupt
        if idata["sample_stats"]["diverging"].mean() <= TOLERATED_DIVERGENCES:
            break
    model, draws = native.model, idata["posterior"]
    variables = native.variables_at(mode + draws["z"].to_numpy() @ scales.T)
    dims = {name: list(model.named_vars_to_dims.get(name, ())) for name in variables}
    coords = {name: np.array(labels) for name, labels in model.coords.items()}
    posterior = az.dict_to_dataset(variables, coords=coords, dims=dims)
    idata["posterior"] = posterior.assign_attrs(draws.attrs)
    return idata

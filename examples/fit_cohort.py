"""Fit an Indian buffet to a multi-sample VCF, print the posterior and draw the fit."""

import argparse
from pathlib import Path

import arviz as az
import matplotlib.pyplot as plt
import numpy as np
import pymc as pm
import xarray as xr

import pymc_gibbsfa as gfa

SIMULATED = Path(__file__).with_name("simulated_cohort.vcf.gz")  # α = 0.45 and θ = 0.15


def fit(data: gfa.Spectrum) -> xr.DataTree:
    with pm.Model():
        alpha = pm.Beta("alpha", 1, 1)
        theta = pm.Deterministic("theta", pm.Gamma("s", 1, 0.1) - alpha)
        mu = pm.LogNormal("mu", 8, 4)  # the expected number of variants
        gfa.IndianBuffet("Z", mu=mu, alpha=alpha, theta=theta, observed=data)
        idata = pm.sample(chains=4, random_seed=1)
        thinned = idata.isel(draw=slice(None, None, 10))
        idata.update(pm.sample_posterior_predictive(thinned, random_seed=1, progressbar=False))
    return idata


def plot(idata: xr.DataTree, data: gfa.Spectrum) -> plt.Figure:
    figure, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
    posterior = az.extract(idata)
    left.scatter(posterior["alpha"], posterior["theta"], s=4, alpha=0.3, linewidths=0)
    left.set(xlabel="α", ylabel="θ", title="Posterior draws")

    starts = np.unique(np.geomspace(1, data.n, 20, endpoint=False).astype(int))
    widths = np.diff(starts, append=data.n + 1)
    centres = starts + (widths - 1) / 2

    def binned(spectra: np.ndarray) -> np.ndarray:
        return np.add.reduceat(spectra, starts - 1, axis=-1) / widths

    predicted = binned(idata.posterior_predictive["Z"].values)
    low, high = np.quantile(predicted, [0.05, 0.95], axis=(0, 1))
    right.fill_between(centres, low, high, alpha=0.4, label="90% predictive interval")
    right.loglog(centres, binned(data.to_array()), "k.", label="observed")
    right.set(xlabel="carriers", ylabel="variants", title="Frequency spectrum")
    right.legend(frameon=False)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vcf", nargs="?", type=Path, default=SIMULATED, help="default: simulated")
    parser.add_argument("--missing", choices=["error", "absent"], default="error")
    parser.add_argument("--figure", type=Path, default=Path("cohort_posterior.png"))
    arguments = parser.parse_args()
    try:
        data = gfa.read(arguments.vcf, missing=arguments.missing)
    except (ValueError, OSError) as error:
        parser.exit(1, f"{error}\n")
    print(f"{arguments.vcf.name}: {data}")

    idata = fit(data)
    print(az.summary(idata, var_names=["alpha", "theta", "mu"]))
    plot(idata, data).savefig(arguments.figure, dpi=150)
    print(f"The figure is in {arguments.figure}")


if __name__ == "__main__":
    main()

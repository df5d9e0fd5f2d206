"""From data to a model, a posterior or a point estimate, each in one call."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Number
from typing import Any

import arviz as az
import numpy as np
import pymc as pm
from pymc.backends.arviz import find_observations

from pymc_gibbsfa.data import Spectrum, as_spectrum
from pymc_gibbsfa.data.validation import whole_number
from pymc_gibbsfa.fitting.diagnostics import doubts
from pymc_gibbsfa.fitting.native import NativeModel
from pymc_gibbsfa.fitting.recommended import recommended_model
from pymc_gibbsfa.fitting.sampling import find_mode, sample
from pymc_gibbsfa.fitting.textbook import family_named, textbook_model
from pymc_gibbsfa.posterior import Posterior

PLUG_IN_SHAPE = (4, 1000)  # chains and draws


def build_model(data: Any, model: Any = None) -> pm.Model:
    """The PyMC model that :func:`fit` samples, to inspect, change or sample yourself.

    ``gfa.Posterior(idata, model)`` takes it as it takes any other. The parameters are those of
    :func:`fit`, for one data set.
    """
    spectrum, family = _prepare(data, model)
    return recommended_model(spectrum) if family is None else textbook_model(spectrum, family)


def fit(
    data: Any,
    model: Any = None,
    *,
    draws: int = 1000,
    tune: int = 300,
    chains: int = 4,
    cores: int | None = None,
    random_seed: Any = None,
    progressbar: bool = True,
    force: bool = False,
) -> Any:
    """Fit the recommended model, or a textbook one, with NUTS.

    Parameters
    ----------
    data : Spectrum, matrix or dict of them
        A matrix holds 0 and 1, individuals × features. :func:`read` returns the others.
    model : str or family, optional
        A built-in family under weak priors, such as ``"PitmanYor"`` or ``gfa.IndianBuffet``. By
        default ``"recommended"``, which forecasts real data much better.
    draws, tune, chains, cores, random_seed, progressbar
        As in ``pm.sample``.
    force : bool, default False
        Forecast even from data that its reader found unfit for that.

    Returns
    -------
    Posterior, or a dict of them
        Each has ``idata`` and ``model``.

    Warns
    -----
    UserWarning
        If the data says little about the future, with the reason.

    Examples
    --------
    .. code-block:: python

        posterior = gfa.fit(gfa.read("cohort.vcf.gz"), random_seed=1)
        az.summary(posterior.predict_new([1000, 10_000]))
    """
    counts = {"draws": draws, "tune": tune, "chains": chains}
    counts |= {} if cores is None else {"cores": cores}
    settings = {name: whole_number(count, name, 1) for name, count in counts.items()}

    def fit_one(spectrum: Spectrum, seed: Any) -> Posterior:
        built, rng = build_model(spectrum, model), np.random.default_rng(seed)
        idata = sample(
            NativeModel(built, announce=progressbar), rng, progress_bar=progressbar, **settings
        )
        if built.observed_RVs:  # which ArviZ's predictive plots read
            idata["observed_data"] = az.dict_to_dataset(find_observations(built), sample_dims=[])
        posterior = Posterior(idata, built, force=force, random_seed=rng)
        posterior._refit = fit_one
        return posterior

    # A mapping to numbers is a spectrum's counts, for which _prepare names the right call.
    several = isinstance(data, Mapping) and not any(isinstance(x, Number) for x in data.values())
    spectra = {key: _prepare(x, model)[0] for key, x in (data if several else {None: data}).items()}
    for key, spectrum in spectra.items():
        for doubt in doubts(spectrum):
            warnings.warn(f"{key}: {doubt}" if several else doubt, stacklevel=2)
    seeds = np.random.default_rng(random_seed).integers(2**63, size=len(spectra))
    posteriors = dict(zip(spectra, map(fit_one, spectra.values(), seeds), strict=True))
    return posteriors if several else posteriors[None]


@dataclass(frozen=True, eq=False)
class Estimate:
    """
    Attributes
    ----------
    parameters : dict
        From the name of each of the model's variables to its value.
    log_likelihood : float
        The log probability of the spectrum.
    model : Model
    """

    parameters: dict[str, float]
    log_likelihood: float
    model: pm.Model = field(repr=False)

    @cached_property
    def plug_in(self) -> Posterior:
        """Answers at these parameters. Their intervals leave out the parameters' uncertainty."""
        draws = {name: np.full(PLUG_IN_SHAPE, x) for name, x in self.parameters.items()}
        return Posterior(az.from_dict({"posterior": draws}), self.model)


def maximum_likelihood(data: Any, model: Any = None) -> Estimate:
    """A textbook family's maximum-likelihood estimate.

    ``data`` is one data set, as for :func:`fit`. ``model`` is by default ``"IndianBuffet"`` for
    features and ``"PitmanYor"`` for a partition. An estimate on the edge of a parameter's range,
    0 or infinity, comes out as a very small or a very large number.
    """
    spectrum, family = _prepare(data, model)
    if family is None:
        if model is not None:
            raise ValueError("The recommended model needs its prior. Name a family, or use fit.")
        family = family_named("PitmanYor" if spectrum.is_partition else "IndianBuffet")
    built = textbook_model(spectrum, family)
    native = NativeModel(built, prior=False)
    mode = find_mode(native, tolerance=1e-7)
    parameters = {name: float(x) for name, x in native.variables_at(mode).items()}
    return Estimate(parameters, float(native.logp_and_gradient(mode)[0]), built)


def _prepare(data: Any, model: Any) -> tuple[Spectrum, Any]:
    """The data as a spectrum, and the family, which is None for the recommended model."""
    if model is None or str(model).lower() == "recommended":
        return as_spectrum(data, partition=isinstance(data, Spectrum) and data.is_partition), None
    family = family_named(model)
    return as_spectrum(data, partition=family.is_partition), family

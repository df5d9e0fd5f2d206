"""A fitted model: how it is made, saved and loaded. It inherits the questions that it answers."""

from collections.abc import Hashable
from functools import cached_property
from os import PathLike
from typing import Any, Self
from zlib import crc32

import numpy as np
import pymc as pm
import xarray as xr
from pytensor.tensor import TensorVariable

from pymc_gibbsfa.data import Spectrum
from pymc_gibbsfa.laws.catalogue import LAWS
from pymc_gibbsfa.posterior import leave_one_out, storage
from pymc_gibbsfa.posterior.allowances import answers_allowing
from pymc_gibbsfa.posterior.backtest import resample
from pymc_gibbsfa.posterior.criticism import Criticism
from pymc_gibbsfa.posterior.feature_answers import FeatureAnswers
from pymc_gibbsfa.posterior.partition_answers import PartitionAnswers
from pymc_gibbsfa.posterior.source import find_source, groups_of, our_variables


class Posterior(Criticism):
    """Forecasts and checks from the draws of any model that observes one of our distributions.

    Answers are labelled draws with both parameter and sampling uncertainty, which ``az.summary``
    and ArviZ's plots take as they are.

    Parameters
    ----------
    idata : DataTree
        The result of ``pm.sample``.
    model : Model, optional
        By default the one in context.
    var_name : str, optional
        Which variable, if the model observes several of ours.
    group : label or int, optional
        Which data set, if the variable observes several. See :meth:`each`.
    data : Spectrum or matrix, optional
        The observed data with its rows, if the variable does not remember them.
    dist : TensorVariable, optional
        For a model with a likelihood of its own, such as a ``pm.Potential``: a ``.dist()`` in
        the model's variables. It needs ``data``.
    force : bool, default False
        Forecast even from data that its reader found unfit for that.
    random_seed : int, optional
        By default the draws determine it.

    Attributes
    ----------
    idata, model, data
        ``model`` is None for a posterior that was loaded without one.

    Examples
    --------
    .. code-block:: python

        posterior = gfa.Posterior(idata, model)
        az.summary(posterior.predict_new([1000, 10_000]))
    """

    model: pm.Model | None

    def __init__(
        self,
        idata: xr.DataTree,
        model: pm.Model | None = None,
        *,
        var_name: str | None = None,
        group: Hashable = None,
        data: Any = None,
        dist: TensorVariable | None = None,
        force: bool = False,
        random_seed: Any = None,
    ) -> None:
        self.idata, self.model, self._force = idata, pm.modelcontext(model), force
        self._source = source = find_source(idata, self.model, var_name, group, dist, data)
        self.data, self._name = source.data, source.dist.name or "spectrum"
        self._index, self._family = source.draws.index, source.member.family
        self._clumping = source.clumping
        if random_seed is None:
            random_seed = [crc32(x.values.tobytes()) for x in source.draws.posterior.values()]
        self._seed = int(np.random.default_rng(random_seed).integers(2**63))
        with np.errstate(all="ignore"):
            self._parameters = source.draw_parameters(self._rng("parameters"))

    @classmethod
    def each(cls, idata: xr.DataTree, model: pm.Model | None = None) -> dict[Hashable, Self]:
        """One for each data set of a model, by its variable's name, its group's label, or both."""
        model, posteriors = pm.modelcontext(model), {}
        for name, variable in (variables := our_variables(model)).items():
            for group in groups_of(model, variable):
                key = name if group is None else group if len(variables) == 1 else (name, group)
                posteriors[key] = cls(idata, model, var_name=name, group=group)
        return posteriors

    def __repr__(self) -> str:
        data = f"{self.data.n} {self.data.unit} and {self.data.k} {self._answers.things}"
        return f"<Posterior: {self._answers.size} draws of {self._law_name}, given {data}>"

    @property
    def _law_name(self) -> str:
        return next((name for name, law in LAWS.items() if law is self._family), "your own V")

    @cached_property
    def _answers(self) -> Any:  # type: ignore[override]
        if self._clumping is not None:
            return answers_allowing(self._clumping, self._family, self._parameters, self.data)
        with np.errstate(all="ignore"):
            law = self._law().given(self._rng("law"), self.data.n, self.data.k)
        kind = PartitionAnswers if self.data.is_partition else FeatureAnswers
        return kind(law, self.data, len(self._parameters[0]))

    def _sample_again(self, data: Spectrum, seed: int) -> "Posterior":
        idata, model = resample(self._needs_model("A backtest"), data, seed)
        return Posterior(idata, model, var_name=self._name, force=self._force)

    def save(self, path: str | PathLike[str]) -> None:
        """Write a netCDF file that gives the same answers without the model or the data file.

        It holds the data's spectrum, and the names and summaries of its individuals.
        """
        extras = {}
        if self._stores_gains and not leave_one_out.obstacle(self.data, self._answers.size):
            extras["weight_gains"] = self._weight_gains
        settings = {"name": self._name, "index": self._index, "seed": self._seed}
        settings |= {"force": self._force, "clumping": self._clumping}
        parts = self.idata, self._law_name, self._parameters, self.data, settings, extras
        storage.write(storage.Stored(*parts), path)

    @classmethod
    def load(cls, path: str | PathLike[str], model: pm.Model | None = None) -> Self:
        """Open what :meth:`save` wrote. No code is run from the file.

        Pass the ``model`` again for your own V, for a marginal likelihood or for a backtest.
        """
        stored, self = storage.read(path), cls.__new__(cls)
        self.idata, self.data, self._parameters = stored.idata, stored.data, stored.parameters
        self._name, self._index = stored.settings["name"], tuple(stored.settings["index"])
        self._seed, self._force = stored.settings["seed"], stored.settings["force"]
        self._clumping = stored.settings.get("clumping")
        self.model, self._source = model, None
        if model is not None:
            variable = our_variables(model).get(self._name)
            labels = {} if variable is None else groups_of(model, variable)
            group = next((label for label, at in labels.items() if at == self._index), None)
            self._source = find_source(self.idata, model, self._name, group, None, self.data)
        own_v = stored.law not in LAWS
        self._family = self._needs_model("Your own V").member.family if own_v else LAWS[stored.law]
        self._stores_gains = "weight_gains" in stored.extras
        if self._stores_gains:
            self._weight_gains = stored.extras["weight_gains"]
        return self

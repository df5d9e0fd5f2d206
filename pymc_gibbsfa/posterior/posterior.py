"""A fitted model: how it is made, criticized and saved. Its forecasts are in ``forecasts``."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from os import PathLike
from typing import Any, Self
from zlib import crc32

import numpy as np
import pandas as pd
import pymc as pm
import xarray as xr
from numpy.typing import NDArray
from pytensor.tensor import TensorVariable

from pymc_gibbsfa.data import Spectrum
from pymc_gibbsfa.data.design import Design
from pymc_gibbsfa.laws.base import Law
from pymc_gibbsfa.laws.catalogue import LAWS
from pymc_gibbsfa.numerics.precompute import evaluate
from pymc_gibbsfa.posterior import leave_one_out, storage
from pymc_gibbsfa.posterior.allowances import BlocksAsFeatures, answers_allowing
from pymc_gibbsfa.posterior.backtest import Refit, backtest, resample
from pymc_gibbsfa.posterior.evidence import Evidence, bridge_sample
from pymc_gibbsfa.posterior.feature_answers import FeatureAnswers
from pymc_gibbsfa.posterior.forecasts import Forecasts
from pymc_gibbsfa.posterior.partition_answers import PartitionAnswers
from pymc_gibbsfa.posterior.predictive_check import check_spectrum
from pymc_gibbsfa.posterior.source import Source, find_source, groups_of, our_variables


class Posterior(Forecasts):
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
    _source: Source | None
    _refit: Refit | None = None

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

    def _law(self, draws: Any = slice(None)) -> Any:
        law: Law = self._family(*[x[draws] for x in self._parameters])
        return law.under(Design.of(self.data))

    @cached_property
    def _answers(self) -> Any:  # type: ignore[override]
        if self._clumping is not None:
            return answers_allowing(self._clumping, self._family, self._parameters, self.data)
        with np.errstate(all="ignore"):
            law = self._law().given(self._rng("law"), self.data.n, self.data.k)
        kind = PartitionAnswers if self.data.is_partition else FeatureAnswers
        return kind(law, self.data, len(self._parameters[0]))

    def compute_log_likelihood(self) -> xr.DataTree:
        """A copy of ``idata`` with a ``log_likelihood`` group, for ``az.loo`` and ``az.compare``.

        Each entry is the log probability of one individual's row, or of one item's block, given
        all the others. It is exact, unless calls are missing. Items come by rising block size.
        """
        if reason := leave_one_out.obstacle(self.data, self._answers.size):
            raise ValueError(reason)
        with np.errstate(all="ignore"):
            if isinstance(self._answers, BlocksAsFeatures):
                values = self._answers.log_seats(self._rng("items"))
            elif self.data.is_partition:
                values = leave_one_out.for_items(self.data, self._law().alpha, self._weight_gains)
            else:
                gains = self._weight_gains if self._stores_gains else None
                values = leave_one_out.for_rows(self._rng("rows"), self._answers, gains)
        # ArviZ cannot fit a tail to a constant.
        constant = np.ptp(values, axis=0) < 1e-9
        values[:, constant] += 1e-9 * self._rng("jitter").standard_normal((len(values), 1))
        dim = "item" if self.data.is_partition else "individual"
        labelled = self._label(self._name, values.T, dim)
        names = getattr(self.data.individuals, "names", None)
        names = [] if names is None else list(map(str, names))
        labelled.coords[dim] = names if len(set(names)) == self.data.n else np.arange(self.data.n)
        idata = self.idata.copy()
        idata["log_likelihood"] = labelled.to_dataset()
        return idata

    @cached_property
    def _stores_gains(self) -> bool:
        """Whether leave-one-out must sum the mixed parameter out, or go by V.

        A drawn N or m is at least k, while without one individual it might be less.
        """
        member = self._needs_model("Leave-one-out").member
        summed = member.mixed is not None and member.law.whole and self.data.is_complete
        return summed or not member.law.has_limits

    @cached_property
    def _weight_gains(self) -> NDArray:
        """log weight(n, k) − log weight(n − 1, k − lost), as counts lost × draws."""
        n, k, lost = self.data.n, np.array([self.data.k]), leave_one_out.counts_lost(self.data)

        def at_draws(n: int, k: NDArray) -> NDArray:
            return evaluate(self._law().log_weight(float(n), k[:, None] * 1.0))

        log_weight = self._source.log_weight if self._source and self._stores_gains else at_draws
        return log_weight(n, k) - log_weight(n - 1, k - lost)

    def log_marginal_likelihood(self) -> Evidence:
        """The whole model's evidence, by bridge sampling, and its Monte Carlo error.

        The difference between two models of the same data is the log Bayes factor.
        """
        if self._clumping is not None:
            raise ValueError(
                "The recommended model's likelihood is binned and tempered, so its evidence "
                "compares with no other. Compare forecasts with backtest."
            )
        draws = self._needs_model("The marginal likelihood").draws
        return bridge_sample(self._rng("evidence"), draws)

    def check_spectrum(self, draws: int = 200) -> xr.Dataset:
        """A posterior predictive check on the spectrum, in bins that widen with the frequency.

        Returns
        -------
        Dataset
            By each bin's lowest ``frequency``: the ``observed`` count, the ``predicted`` draws,
            and the ``share_below`` of those under the observed one, which is near 0 or 1 where the
            model misfits.
        """
        size = self._answers.size
        chosen = np.linspace(0, size - 1, max(min(draws, size), 1)).astype(int)
        rng, (n, k) = self._rng("spectrum"), (self.data.n, self.data.k)
        with np.errstate(all="ignore"):
            return check_spectrum(rng, self.data, [self._law(i).given(rng, n, k) for i in chosen])

    def backtest(
        self,
        fractions: Sequence[float] = (0.1, 0.25, 0.5),
        *,
        repeats: int = 1,
        prob: float = 0.9,
        refit: Callable[[Spectrum, int], "Posterior"] | None = None,
    ) -> pd.DataFrame:
        """Refit the model on subsamples, and forecast the rest of the data.

        Parameters
        ----------
        fractions : sequence of float
            The shares of the individuals or items to fit.
        repeats : int
            The number of subsamples at each share.
        prob : float
            The probability of the central interval.
        refit : callable, optional
            ``refit(data, seed)`` returns a Posterior. By default the model is sampled again.

        Returns
        -------
        DataFrame
            A row for each refit, with the ``truth``, the forecast's ``median``, ``lower`` and
            ``upper``, its relative ``error``, and whether the interval ``covered`` the truth.
        """

        def same_model(data: Spectrum, seed: int) -> Posterior:
            idata, model = resample(self._needs_model("A backtest"), data, seed)
            return Posterior(idata, model, var_name=self._name, force=self._force)

        refit = refit or self._refit or same_model
        return backtest(self._rng("backtest"), self, refit, fractions, repeats, prob)

    def _needs_model(self, what: str) -> Source:
        if self._source is None:
            raise ValueError(f"{what} needs the model. Pass it to Posterior.load as model=.")
        return self._source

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

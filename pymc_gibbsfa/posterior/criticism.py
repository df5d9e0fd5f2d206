"""How well a posterior fits: leave-one-out, evidence, a predictive check and a backtest."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray

from pymc_gibbsfa.data import Spectrum
from pymc_gibbsfa.data.design import Design
from pymc_gibbsfa.laws.base import Law
from pymc_gibbsfa.numerics.precompute import evaluate
from pymc_gibbsfa.posterior import leave_one_out
from pymc_gibbsfa.posterior.backtest import Refit, backtest
from pymc_gibbsfa.posterior.evidence import Evidence, bridge_sample
from pymc_gibbsfa.posterior.forecasts import Forecasts
from pymc_gibbsfa.posterior.predictive_check import check_spectrum
from pymc_gibbsfa.posterior.source import Source


class Criticism(Forecasts):
    """Unlike forecasts, some of these need the law before the data, or the whole model."""

    _name: str
    _family: Callable[..., Law]
    _parameters: list[NDArray]
    _clumping: float | None
    _source: Source | None
    _refit: Refit | None = None  # the recipe, if the model was built from the data

    @cached_property
    def _design(self) -> Design | None:
        return Design.of(self.data)

    def _law(self, draws: Any = slice(None)) -> Any:
        return self._family(*[x[draws] for x in self._parameters]).under(self._design)

    def compute_log_likelihood(self) -> xr.DataTree:
        """A copy of ``idata`` with a ``log_likelihood`` group, for ``az.loo`` and ``az.compare``.

        Each entry is the log probability of one individual's row, or of one item's block, given
        all the others. It is exact, unless calls are missing. Items come by rising block size.
        """
        if reason := leave_one_out.obstacle(self.data, self._answers.size):
            raise ValueError(reason)
        needs_gains = self._answers.needs_weight_gains or self._stores_gains
        with np.errstate(all="ignore"):
            gains = self._weight_gains if needs_gains else None
            values = self._answers.leave_one_out(self._rng("rows"), gains)
        # ArviZ cannot fit a tail to a constant.
        constant = np.ptp(values, axis=1) < 1e-9
        values[constant] += 1e-9 * self._rng("jitter").standard_normal(values.shape[1])
        dim = "item" if self.data.is_partition else "individual"
        labelled = self._label(self._name, values, dim)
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
        refit: Callable[[Spectrum, int], Forecasts] | None = None,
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
        refit = refit or self._refit or self._sample_again
        return backtest(self._rng("backtest"), self, refit, fractions, repeats, prob)

    def _sample_again(self, data: Spectrum, seed: int) -> Forecasts:
        raise NotImplementedError

    def _needs_model(self, what: str) -> Source:
        if self._source is None:
            raise ValueError(f"{what} needs the model. Pass it to Posterior.load as model=.")
        return self._source

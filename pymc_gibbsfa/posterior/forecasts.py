"""The questions that a posterior answers, with their arguments checked and their draws labelled."""

from collections.abc import Callable, Sequence
from typing import Any
from zlib import crc32

import numpy as np
import xarray as xr
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

from pymc_gibbsfa.data import Spectrum
from pymc_gibbsfa.data.classical import classical_estimates
from pymc_gibbsfa.data.obstacles import obstacles_to_forecast
from pymc_gibbsfa.data.validation import whole_number, whole_numbers
from pymc_gibbsfa.posterior.answers import Answers, Seen

FARTHEST = 10**12
MOST_HORIZONS = 10_000
MOST_VALUES = 4 * 10**7  # horizons × draws; working them out takes about 2 GB
MOST_TIMES = 10_000  # that a new feature is seen; the cost grows with it
SEARCH_STEP = 1.03  # individuals_needed interpolates between horizons this far apart


class Forecasts:
    """Each answer has a stream of random numbers of its own, so asking again repeats it."""

    data: Spectrum
    idata: xr.DataTree
    _answers: Answers
    _seed: int
    _force: bool

    def predict_new(
        self,
        additional: ArrayLike,
        *,
        exactly: int | None = None,
        at_most: int | None = None,
        at_least: int | None = None,
    ) -> xr.DataArray:
        """The number of new features or blocks in so many more individuals or items.

        Each draw is one future, so it rises with ``additional``. Where calls are missing, the
        forecast is for complete calls, and leaves out what :meth:`predict_hidden` counts.

        Parameters
        ----------
        additional : int or array of int
            From 0 to 10¹².
        exactly, at_most, at_least : int, optional
            Count only those that are seen so many times among the additional ones. For features,
            these are shares of the same future, drawn anew at each horizon.

        Returns
        -------
        DataArray (chain, draw, additional)
        """
        seen = _times_seen(exactly, at_most, at_least)
        name = f"new_{self._answers.things}"
        return self._over("additional", additional, name, self._answers.new, seen, at_zero=0)

    def predict_hidden(self) -> xr.DataArray:
        """The number of features that the present individuals carry only in missing calls."""
        return self._label("hidden_features", self._ask(self._answers.hidden), whole=True)

    def rarefy(self, sizes: ArrayLike) -> xr.DataArray:
        """The number of features or blocks in a replicate data set of each size.

        Compare it with the data's own curve, ``posterior.data.rarefy(sizes)``.
        """
        answers = self._answers
        return self._over("size", sizes, answers.things, answers.fresh, at_zero=0, forecast=False)

    def probability_new(self) -> xr.DataArray:
        """The chance that the next individual or item brings something new."""
        return self._label("probability_new", self._ask(self._answers.chance_of_new))

    def coverage(self, additional: ArrayLike = 0) -> xr.DataArray:
        """Sample coverage, now or after so many more.

        For a partition it is the chance that the next item joins a known block. For features it
        is the known share of those that the next individual is expected to carry.
        """
        return self._over("additional", additional, "coverage", self._answers.coverage)

    def predict_total(self) -> xr.DataArray:
        """The richness: the number of features or blocks in the population. It can be infinite."""
        self._refuse_own_v("richness")
        return self._label(f"total_{self._answers.things}", self._ask(self._answers.total))

    def diversity(self) -> xr.Dataset:
        """How fast an infinite richness comes to light.

        Returns
        -------
        Dataset
            Draws of ``alpha`` and ``diversity``: n individuals tend to show diversity·n^alpha
            features, or diversity·log n at alpha = 0. NaN where the richness is finite.
        """
        endless = np.isinf(self.predict_total())
        draws = zip(["alpha", "diversity"], self._ask(self._answers.diversity), strict=True)
        return xr.Dataset({name: self._label(name, x).where(endless) for name, x in draws})

    def richness(self, quantiles: Sequence[float] = (0.05, 0.5, 0.95)) -> xr.Dataset:
        """A summary of :meth:`predict_total`, whose mean may not exist.

        Returns
        -------
        Dataset
            ``probability_finite``, the quantiles of the ``richness``, and those of the
            ``diversity`` given that the richness is infinite.
        """
        total, diversity = self.predict_total().values, self.diversity()["diversity"].values

        def summary(draws: NDArray) -> tuple[str, NDArray]:
            draws = draws if draws.size else np.full(1, np.nan)
            return "quantile", np.quantile(draws, quantiles, method="inverted_cdf")

        finite = np.isfinite(total)
        variables = {"richness": summary(total), "diversity": summary(diversity[~finite])}
        return xr.Dataset(
            {"probability_finite": finite.mean(), **variables}, {"quantile": list(quantiles)}
        )

    def individuals_needed(
        self, *, new: int | None = None, coverage: float | None = None, within: int | None = None
    ) -> xr.DataArray:
        """How many more individuals or items it takes to reach a target.

        Parameters
        ----------
        new : int, optional
            A number of new features or blocks.
        coverage : float, optional
            A sample coverage, below 1.
        within : int, default 1,000 times n
            A draw that has not reached the target by then is infinite.
        """
        target = coverage if new is None else new
        if (new is None) == (coverage is None) or not 0 < target < (np.inf if new else 1):  # type: ignore[operator]
            raise ValueError("Pass either new=, above 0, or coverage=, between 0 and 1.")
        within = min(1000 * self.data.n, FARTHEST) if within is None else within
        count = 2 + int(np.log(whole_number(within, "within", 1, FARTHEST)) / np.log(SEARCH_STEP))
        grid = np.union1d(0, np.geomspace(1, within, count).round().astype(int))
        curves = (self.coverage if new is None else self.predict_new)(grid).values
        reached = curves >= target
        after = reached.argmax(axis=-1)
        before = np.maximum(after - 1, 0)
        low, high = (np.take_along_axis(curves, i[..., None], -1)[..., 0] for i in (before, after))
        # The features of one stretch arrive evenly, so the j-th of J does at j/(J + 1) of it.
        part = (target - low) / np.where(after > 0, high - low + (new is not None), 1)
        needed = np.ceil(grid[before] + part * (grid[after] - grid[before]))
        return self._label("needed", np.where(reached.any(axis=-1), needed, np.inf).ravel())

    def frequency(self, seen: ArrayLike) -> xr.DataArray:
        """The population frequency of a feature or block that the data shows so many times."""
        largest = self.data.n - (self.data.k - 1) * self.data.is_partition
        seen = whole_numbers(seen, "seen", 1, largest)
        return self._over("seen", seen, "frequency", self._answers.frequency, forecast=False)

    def compare_estimators(self, additional: ArrayLike) -> xr.DataArray:
        """Our median forecast, as ``posterior``, beside the classical estimators'."""
        additional = np.atleast_1d(additional)
        ours = self.predict_new(additional).median(["chain", "draw"])
        classical = classical_estimates(self.data, additional)["new"]
        return xr.concat([ours.expand_dims(estimator=["posterior"]), classical], "estimator")

    def _rng(self, question: str) -> Generator:
        return np.random.default_rng([self._seed, crc32(question.encode())])

    def _ask(self, question: Callable[..., Any], *arguments: Any, forecast: bool = True) -> Any:
        if forecast and not self._force and (obstacles := obstacles_to_forecast(self.data)):
            raise ValueError(
                f"The data cannot support a forecast: {' '.join(obstacles)} "
                "If you know better, pass force=True to gfa.fit or gfa.Posterior."
            )
        with np.errstate(all="ignore"):  # log 0 is how the edges become their limiting laws
            return question(self._rng(question.__name__), *arguments)

    def _over(
        self,
        dim: str,
        points: ArrayLike,
        name: str,
        question: Callable[..., NDArray],
        *arguments: Any,
        at_zero: int | None = None,
        forecast: bool = True,
    ) -> xr.DataArray:
        """An answer at each point, in the order given. A count is ``at_zero`` at 0."""
        points = whole_numbers(points, dim, 0, FARTHEST)
        most = min(MOST_HORIZONS, MOST_VALUES // self._answers.size)
        if points.ndim > 1 or not 0 < points.size <= most:
            raise ValueError(f"{dim} is a number, or a vector of 1 to {most:,} numbers.")
        distinct, position = np.unique(points, return_inverse=True)
        asked = distinct if at_zero is None else distinct[distinct > 0]
        draws = np.full((len(distinct), self._answers.size), float(at_zero or 0))
        if asked.size:
            draws[-asked.size :] = self._ask(question, asked, *arguments, forecast=forecast)
        labelled = self._label(name, draws[position], dim, whole=at_zero is not None)
        return labelled.assign_coords(
            {dim: ([dim][: points.ndim], points, {"units": self.data.unit})}
        )

    def _label(self, name: str, draws: NDArray, *dims: str, whole: bool = False) -> xr.DataArray:
        posterior = self.idata["posterior"].to_dataset()
        coords = {dim: np.asarray(posterior[dim]) for dim in ("chain", "draw")}
        draws = np.moveaxis(draws, -1, 0).reshape(*map(len, coords.values()), *draws.shape[:-1])
        if whole and np.all(draws < 2**62):
            draws = draws.astype(np.int64)
        attrs = {"n": self.data.n, "unit": self.data.unit}
        return xr.DataArray(draws, coords, [*coords, *dims][: draws.ndim], name, attrs)

    def _refuse_own_v(self, what: str) -> None:
        if not self._answers.law.has_limits:
            raise ValueError(
                f"The {what} is a limit as n grows, which your own V does not state. Use "
                "predict_new with a far horizon, or a built-in family with a mixing law."
            )


def _times_seen(exactly: int | None, at_most: int | None, at_least: int | None) -> Seen:
    if exactly is not None:
        if at_most is not None or at_least is not None:
            raise ValueError("Pass either exactly, or at_most and at_least.")
        at_least = at_most = whole_number(exactly, "exactly", 1, MOST_TIMES)
    least = 1 if at_least is None else whole_number(at_least, "at_least", 1, MOST_TIMES)
    return least, None if at_most is None else whole_number(at_most, "at_most", least, MOST_TIMES)

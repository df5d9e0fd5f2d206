"""The accumulation curve: the data's own up to n, and the forecast beyond."""

from collections.abc import Mapping
from typing import Any

import arviz as az
import numpy as np

from pymc_gibbsfa.plots.canvas import (
    BAND,
    Posteriors,
    by_name,
    count_ticks,
    interval,
    panels,
    things,
)
from pymc_gibbsfa.posterior import Posterior

POINTS = 60
DEFAULT_REACH = 4  # times the largest n


def plot_accumulation(
    posterior: Posteriors,
    additional: int | None = None,
    *,
    ci_prob: float | None = None,
    figure_kwargs: Mapping[str, Any] | None = None,
) -> az.PlotCollection:
    """The number of features or blocks against the sample size, with its forecast band.

    Parameters
    ----------
    posterior : Posterior or mapping
        A mapping gets a panel for each name.
    additional : int, default 4 times n
        How far to forecast.
    ci_prob : float, default ``az.rcParams["stats.ci_prob"]``
        The probability of the equal-tailed band.
    figure_kwargs : mapping, optional
        For ``PlotCollection.wrap``, such as ``figsize``.
    """
    named = by_name(posterior)
    collection, axes = panels(len(named), figure_kwargs)
    for ax, (name, one) in zip(axes, named.items(), strict=True):
        _draw_curve(ax, one, additional or DEFAULT_REACH * one.data.n, ci_prob, "C0")
        ax.set_title(name)
    axes[0].legend(frameon=False, loc="lower right")
    return collection


def plot_populations(
    posteriors: Posteriors,
    additional: int | None = None,
    *,
    ci_prob: float | None = None,
    figure_kwargs: Mapping[str, Any] | None = None,
) -> az.PlotCollection:
    """Populations side by side: their curves, and what the same effort would find in each.

    The parameters are those of :func:`plot_accumulation`.
    """
    named = by_name(posteriors)
    additional = additional or DEFAULT_REACH * max(x.data.n for x in named.values())
    height = {"figsize": (10, max(3.8, 0.25 * len(named)))}
    collection, (left, right) = panels(2, height | dict(figure_kwargs or {}))
    for row, one in enumerate(named.values()):
        _draw_curve(left, one, additional, ci_prob, f"C{row}")
        (lower, median, upper), band = interval(one.predict_new(additional), ci_prob)
        right.plot([lower, upper], [row, row], color=f"C{row}", linewidth=2)
        right.plot(median, row, "o", color=f"C{row}")
    right.set_yticks(range(len(named)), list(named))
    right.set(xlim=(0, 1.08 * right.get_xlim()[1]), ylim=(len(named) - 0.5, -0.5))
    right.set_xlabel(f"New {things(one)} in {additional:,} more {one.data.unit} ({band})")
    right.xaxis.label.set_parse_math(False)
    count_ticks(right.xaxis)
    return collection


def _draw_curve(
    ax: Any, posterior: Posterior, additional: int, ci_prob: float | None, colour: str
) -> None:
    data, steps = posterior.data, np.linspace(0, 1, POINTS) ** 2  # closer where the curve bends
    further = np.unique(np.round(additional * steps))
    draws, label = posterior.predict_new(further), f"New {things(posterior)}"
    if data.largest is None:  # a cut spectrum does not tell how many were seen
        sizes = np.unique(np.round(data.n * steps)).astype(int)
        ax.plot(sizes, data.rarefy(sizes), color=colour, label="Observed")
        ax.plot(data.n, data.k, "o", color=colour)
        draws, label = draws + data.k + posterior.predict_hidden(), things(posterior).capitalize()
    (lower, median, upper), band = interval(draws, ci_prob)
    ax.plot(data.n + further, median, "--", color=colour, label="Forecast")
    ax.fill_between(data.n + further, lower, upper, color=colour, label=band, **BAND)
    ax.update_datalim([(0, 0)])
    ax.lines[-1].sticky_edges.x.append(0)
    ax.lines[-1].sticky_edges.y.append(0)
    ax.set_xlabel(data.unit.capitalize(), parse_math=False)
    ax.set_ylabel(label)
    count_ticks(ax.xaxis, ax.yaxis)

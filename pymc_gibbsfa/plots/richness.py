"""The posterior of the richness, or of the diversity where that is infinite."""

from collections.abc import Mapping
from typing import Any

import arviz as az
import numpy as np
from numpy.typing import NDArray

from pymc_gibbsfa.plots.canvas import Posteriors, by_name, panels, things

RARE = 0.01  # a case with less posterior probability gets no curve
WIDEST_LINEAR_AXIS = 20  # as the ratio of its ends
TAIL = 0.98  # a finite richness has a heavy tail, which the axis leaves out beyond this quantile


def plot_richness(
    posterior: Posteriors, *, figure_kwargs: Mapping[str, Any] | None = None
) -> az.PlotCollection:
    """The cumulative probability of the richness, which levels off at that of being finite.

    Where the richness may be infinite, a second panel has the α-diversity given that it is. A
    mapping gets a curve for each name.
    """
    named = by_name(posterior)
    totals = {name: one.predict_total().values.ravel() for name, one in named.items()}
    finite = {name: float(np.isfinite(total).mean()) for name, total in totals.items()}
    cases = [max(finite.values()) >= RARE, min(finite.values()) <= 1 - RARE]
    collection, axes = panels(sum(cases), figure_kwargs)
    handles = []
    for row, (name, one) in enumerate(named.items()):
        if finite[name] >= RARE:
            line = _draw_cumulative(axes[0], totals[name], finite[name], f"C{row}")
            axes[0].axvline(one.data.k, color=f"C{row}", linestyle=":", linewidth=1)
        if finite[name] <= 1 - RARE:
            line = _draw_cumulative(axes[-1], one.diversity()["diversity"].values, 1, f"C{row}")
        handles.append(line)
    if cases[0]:
        axes[0].set_xlabel(f"{things(one).capitalize()} in the population (dotted: seen)")
    if cases[1]:
        axes[-1].set_xlabel("α-diversity, given infinite richness")
    for ax in axes:
        if ax.dataLim.xmax > WIDEST_LINEAR_AXIS * ax.dataLim.xmin > 0:
            ax.set_xscale("log")
            ax.autoscale(axis="x")
    labels = [f"{name}{': ' * bool(name)}P(finite) = {share:.2f}" for name, share in finite.items()]
    axes[0].figure.legend(
        handles, labels, frameon=False, loc="outside upper center", ncols=len(axes)
    )
    return collection


def _draw_cumulative(ax: Any, draws: NDArray, top: float, colour: str) -> Any:
    levels = np.linspace(0, TAIL, 200)
    values = np.quantile(draws[np.isfinite(draws)], levels, method="inverted_cdf")
    ax.set(ylim=(0, 1), ylabel="Cumulative probability")
    return ax.step(values, top * levels, where="post", color=colour)[0]

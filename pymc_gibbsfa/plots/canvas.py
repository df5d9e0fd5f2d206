"""What the figures share: panels, intervals, names and number formats."""

from collections.abc import Mapping
from typing import Any

import arviz as az
import numpy as np
import xarray as xr

from pymc_gibbsfa.extras import import_extra
from pymc_gibbsfa.posterior import Posterior

type Posteriors = Posterior | Mapping[Any, Posterior]

PANEL_INCHES = (5.0, 3.8)
PANELS_IN_A_ROW = 3
BAND: dict[str, Any] = {"alpha": 0.25, "linewidth": 0}


def by_name(posteriors: Posteriors) -> dict[str, Posterior]:
    """Names are the user's text, so a dollar sign must not start a formula."""
    if isinstance(posteriors, Posterior):
        return {"": posteriors}
    if not isinstance(posteriors, Mapping) or not posteriors:
        raise TypeError("Pass a gfa.Posterior, or a mapping from names to them.")
    names = (", ".join(map(str, key)) if isinstance(key, tuple) else str(key) for key in posteriors)
    return {name.replace("$", r"\$"): x for name, x in zip(names, posteriors.values(), strict=True)}


def panels(count: int, figure_kwargs: Mapping[str, Any] | None) -> tuple[az.PlotCollection, list]:
    import_extra("matplotlib", "plot", "A figure")
    columns, rows = min(count, PANELS_IN_A_ROW), -(-count // PANELS_IN_A_ROW)
    size = {"figsize": np.multiply(PANEL_INCHES, (columns, rows)), "layout": "constrained"}
    collection = az.PlotCollection.wrap(
        xr.Dataset({"figure": ("panel", np.zeros(count))}, {"panel": range(count)}),
        cols=["panel"],
        col_wrap=columns,
        backend="matplotlib",
        figure_kwargs=size | dict(figure_kwargs or {}),
    )
    axes = [collection.iget_target(*divmod(i, columns)) for i in range(count)]
    for ax in axes:
        ax.spines[["top", "right"]].set_visible(False)
    return collection, axes


def interval(draws: xr.DataArray, ci_prob: float | None) -> tuple[np.ndarray, str]:
    """The lower end, the median and the upper end, and the name of that interval."""
    prob = az.rcParams["stats.ci_prob"] if ci_prob is None else ci_prob
    if not 0 < prob < 1:
        raise ValueError(f"ci_prob is between 0 and 1, not {prob}.")
    ends = draws.quantile([(1 - prob) / 2, 0.5, (1 + prob) / 2], dim=["chain", "draw"])
    return ends.to_numpy(), f"{100 * prob:g}% interval"


def things(posterior: Posterior) -> str:
    return "blocks" if posterior.data.is_partition else "features"


def count_ticks(*axes: Any) -> None:
    """Few ticks, on whole numbers, as 20k or 3M."""
    from matplotlib.ticker import EngFormatter, MaxNLocator

    for axis in axes:
        axis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 2.5, 5, 10]))
        axis.set_major_formatter(EngFormatter(sep=""))

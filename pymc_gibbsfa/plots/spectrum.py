"""The spectrum against its predictive band."""

from collections.abc import Mapping
from typing import Any

import arviz as az
import numpy as np

from pymc_gibbsfa.plots.canvas import BAND, Posteriors, by_name, interval, panels, things


def plot_spectrum(
    posterior: Posteriors,
    *,
    draws: int = 200,
    ci_prob: float | None = None,
    figure_kwargs: Mapping[str, Any] | None = None,
) -> az.PlotCollection:
    """:meth:`Posterior.check_spectrum` on log axes, as the mean count at a frequency in each bin.

    ``draws`` is the number of predictive spectra. The other parameters are those of
    :func:`plot_accumulation`.
    """
    named = by_name(posterior)
    collection, axes = panels(len(named), figure_kwargs)
    for ax, (name, one) in zip(axes, named.items(), strict=True):
        check = one.check_spectrum(draws)
        width, observed = check["width"].to_numpy(), check["observed"].to_numpy()
        centres = check["frequency"].to_numpy() + (width - 1) / 2
        (lower, median, upper), band = interval(check["predicted"] / width, ci_prob)
        shown = (observed > 0) | (upper > 0)
        floor = 0.3 * np.min(observed / width, where=observed > 0, initial=1)
        ax.fill_between(centres, np.maximum(lower, floor), upper, upper > 0, label=band, **BAND)
        ax.plot(centres[median > 0], median[median > 0], label="Predicted")
        ax.plot(centres[observed > 0], (observed / width)[observed > 0], "k.", label="Observed")
        ax.set(xscale="log", yscale="log", title=name)
        ax.set(xlim=(0.8, 1.4 * centres[shown].max(initial=1)), ylim=(floor, None))
        carriers = f"{one.data.unit.capitalize()} that carry the feature"
        ax.set_xlabel("Block size" if one.data.is_partition else carriers, parse_math=False)
        ax.set_ylabel(f"{things(one).capitalize()} at each frequency")
    axes[0].legend(frameon=False, loc="upper right")
    return collection

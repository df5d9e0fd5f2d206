"""The figures show the numbers that the posterior gives."""

import matplotlib
import numpy as np
import pytest

import pymc_gibbsfa as gfa
from tests.families import Row
from tests.helpers import draw, posterior_at

matplotlib.use("Agg")


@pytest.fixture(scope="module")
def posteriors():
    def posterior(family, **values):
        data = gfa.Spectrum.from_array(
            draw(family.dist(**values, n=50)), partition=family.is_partition
        )
        return posterior_at(Row("", family, values), data, 200)

    yield {
        r"$\nonsense$": posterior(gfa.IndianBuffet, gamma=9.0, alpha=0.4, theta=1.0),
        "_finite": posterior(gfa.IndianBuffet, gamma=9.0, alpha=-0.4, theta=3.0),
        "clones": posterior(gfa.PitmanYor, alpha=0.4, theta=3.0),
    }
    matplotlib.pyplot.close("all")


def test_the_curve_runs_through_the_data_to_the_forecast(posteriors):
    posterior = posteriors["_finite"]
    observed, _, forecast = gfa.plot_accumulation(posterior, 500).iget_target(0, 0).lines
    assert observed.get_xydata()[-1].tolist() == [50, posterior.data.k]
    assert forecast.get_xydata()[0].tolist() == [50, posterior.data.k]
    end = posterior.data.k + float(posterior.predict_new(500).median())
    np.testing.assert_allclose(forecast.get_xydata()[-1], [550, end], atol=3)


def test_the_spectrum_starts_at_the_singletons(posteriors):
    ax = gfa.plot_spectrum(posteriors["clones"], draws=20).iget_target(0, 0)
    assert ax.lines[-1].get_xydata()[0].tolist() == [1, posteriors["clones"].data.counts[1]]
    assert ax.get_xscale() == ax.get_yscale() == "log"


def test_richness_has_a_panel_for_each_case_that_occurs(posteriors):
    figure = gfa.plot_richness(posteriors).viz["figure"].item()
    assert len(figure.axes) == 2
    assert figure.legends[0].texts[1].get_text() == "_finite: P(finite) = 1.00"
    assert len(gfa.plot_richness(posteriors["_finite"]).viz["figure"].item().axes) == 1


@pytest.mark.parametrize("name", ["accumulation", "populations", "spectrum", "richness"])
def test_names_stay_text(name, posteriors, tmp_path):
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        getattr(gfa, f"plot_{name}")(posteriors).savefig(tmp_path / "figure.svg")
    assert r"$\nonsense$" in (tmp_path / "figure.svg").read_text(encoding="utf-8")

"""The examples and the code in the manual run as written."""

import re
import runpy
import shutil
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from scipy.special import poch

ROOT = Path(__file__).parent.parent
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if "```python" in page.read_text(encoding="utf-8")
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    matplotlib.use("Agg")


def run_example(name, monkeypatch):
    monkeypatch.setattr("sys.argv", [name, "--draws", "250"])
    names = runpy.run_path(f"examples/{name}.py", run_name="__main__")
    [figure] = Path().glob("*.png")
    assert figure.read_bytes().startswith(b"\x89PNG")
    return names


def test_the_main_example_forecasts_the_simulated_cohort(monkeypatch):
    forecast = run_example("forecast_variants", monkeypatch)["forecast"].sel(additional=300)
    alpha, theta, i = 0.45, 0.15, np.arange(300, 600)
    truth = 120 * np.sum(poch(theta + 1 + i, alpha - 1) / poch(theta + 1, alpha - 1))
    assert forecast.quantile(0.05) < truth < forecast.quantile(0.95) < 1.5 * truth


def test_pooling_recovers_alpha_in_the_smallest_population(monkeypatch):
    alpha = run_example("pool_populations", monkeypatch)["idata"].posterior["alpha"]
    assert abs(alpha.sel(population="D").mean() - 0.5) < 0.1


def test_finite_richness_is_recognized(monkeypatch):
    names = run_example("finite_or_infinite", monkeypatch)
    lower, upper = names["posteriors"]["finite"].richness([0.01, 0.99])["richness"]
    assert names["finite"] > names["infinite"] and lower < 400 < upper


@pytest.mark.parametrize("name", ["tumour_mutations", "clones", "own_family"])
def test_example_expects_fewer_new_ones_than_it_has_seen(name, monkeypatch):
    names = run_example(name, monkeypatch)
    assert 0 < names["posterior"].predict_new(names["data"].n).median() < names["data"].k


def test_the_api_reference_is_current():
    page = runpy.run_path(str(ROOT / "docs" / "build_api.py"))["page"]()
    assert page == (ROOT / "docs" / "api.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page_runs_and_gives_the_results_that_it_shows(page):
    names = {}
    for block in re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.S):
        exec(block, names)
        for expression, shown in re.findall(r"^(\S.*?)  # → (.*)$", block, re.M):
            assert str(eval(expression, names)).startswith(shown.removesuffix("…"))

"""The example and the code in the manual run as written."""

import re
import runpy
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if "```python" in page.read_text(encoding="utf-8")
]


def test_example_recovers_the_simulated_cohort(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "Agg")
    monkeypatch.setattr("sys.argv", ["fit_cohort.py"])
    runpy.run_path(str(ROOT / "examples" / "fit_cohort.py"), run_name="__main__")
    mean, sd = map(
        float, re.search(r"^alpha +(\S+) +(\S+)", capsys.readouterr().out, re.M).groups()
    )
    assert abs(mean - 0.45) < 3 * sd < 0.05
    assert (tmp_path / "cohort_posterior.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page_runs_and_gives_the_results_that_it_shows(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.S):
        exec(block, names)
        for expression, shown in re.findall(r"^(\S.*?)  # → (.*)$", block, re.M):
            assert str(eval(expression, names)).startswith(shown.removesuffix("…"))

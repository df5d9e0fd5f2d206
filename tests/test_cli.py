"""The command line, as a pipeline uses it."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import pymc_gibbsfa as gfa
from pymc_gibbsfa.cli import main

COHORT = str(Path(__file__).parent.parent / "examples" / "simulated_cohort.vcf.gz")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "Agg")
    names = ["north", "../$x$ south"]
    Path("panel.tsv").write_text("".join(f"sim{i:03}\t{names[i % 2]}\n" for i in range(300)))


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "pymc_gibbsfa", "forecast", "--help"]
    root = Path(gfa.__file__).parent.parent
    result = subprocess.run(command, capture_output=True, text=True, check=True, cwd=root)
    assert "--additional" in result.stdout
    assert "numpy" not in result.stderr


def test_spectra_of_two_regions_add_up_to_the_whole(capsys):
    assert main(["spectrum", COHORT, "--regions", "sim1:1-40000", "-o", "a.tsv"]) == 0
    assert main(["spectrum", COHORT, "--exclude-regions", "sim1:1-40000", "-o", "b.tsv"]) == 0
    assert main(["spectrum", "a.tsv", "b.tsv", "--counts-only"]) == 0
    text = capsys.readouterr().out
    Path("whole.tsv").write_text(text)
    assert gfa.read("whole.tsv") == gfa.read(COHORT)
    assert "sim001" not in text


def test_forecast_writes_the_same_numbers_everywhere(capsys):
    written = ["--json", "out.json", "--figure", "out.png", "--posterior", "out.nc"]
    assert (
        main(
            [
                "forecast",
                COHORT,
                "--additional",
                "1e3",
                "50",
                "--populations",
                "panel.tsv",
                *written,
            ]
        )
        == 0
    )
    table, results = capsys.readouterr().out, json.loads(Path("out.json").read_text())["results"]
    north = next(x for x in results if x["name"] == "north")
    draws = gfa.Posterior.load("out.north.nc").predict_new([1000, 50])
    medians = [x["median"] for x in north["forecasts"]]
    np.testing.assert_allclose(medians, draws.median(["chain", "draw"]), atol=1)
    assert f"{north['forecasts'][0]['lower']:,} to " in table
    assert north["diagnostics"]["r_hat"] < 1.01
    assert Path("out.png").read_bytes().startswith(b"\x89PNG")
    assert Path("out...%2F%24x%24%20south.nc").exists()


def test_json_alone_goes_to_standard_output(capsys):
    Path("sizes.txt").write_text("\n".join(map(str, [1] * 30 + [2] * 9 + [3, 3, 8, 40])))
    arguments = ["sizes.txt", "--format", "abundances", "--additional", "100", "--json", "-"]
    assert main(["forecast", *arguments]) == 0
    [result] = json.loads(capsys.readouterr().out)["results"]
    assert (result["n"], result["counted"]) == (102, "blocks")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["forecast", "none.vcf", "--additional", "5"], "none.vcf"),
        (["forecast", COHORT], "--additional"),
        (["forecast", COHORT, "--additional", "2.5"], "2.5"),
        (["forecast", COHORT, "--additional", "5", "--figure", "a.txt"], ".png"),
        (["forecast", COHORT, "--additional", "5", "--posterior", "no/a.nc"], "no such folder"),
        (["forecast", COHORT, "--additional", "5", "--model", "Nonsense"], "Nonsense"),
        (["forecast", COHORT, "--additional", "5", "--posterior", "old.json"], "Two outputs"),
        (["spectrum", COHORT, "--populations", "panel.tsv", "-o", "panel.tsv"], "is an input"),
        (["spectrum", COHORT, "--populations", "panel.tsv"], "--output"),
        (["spectrum", COHORT, "--feature", "gene"], "feature"),
    ],
)
def test_an_error_is_one_line_and_changes_no_file(arguments, cause, capsys):
    Path("old.json").write_text("old")
    before = {x: x.read_bytes() for x in Path().iterdir()}
    try:
        status = main(arguments + ["--json", "old.json"] * (arguments[0] == "forecast"))
    except SystemExit as stop:
        status = stop.code
    printed = capsys.readouterr()
    [line] = printed.err.splitlines()
    assert status != 0 and cause in line and not printed.out
    assert {x: x.read_bytes() for x in Path().iterdir()} == before


def test_unfit_data_is_refused_by_cause(capsys):
    data = gfa.Spectrum({5: 40}, 50)
    data.report = type(data.report)(obstacles=("its rare variants were filtered out.",))
    data.save("common.tsv")
    assert main(["forecast", "common.tsv", "--additional", "50"]) == 1
    assert "rare variants were filtered out" in capsys.readouterr().err

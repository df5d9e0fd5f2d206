"""Spectra add, subsample, rarefy and save."""

import itertools
import os
import tracemalloc
from collections import Counter
from dataclasses import fields, replace
from pathlib import Path

import mpmath
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from pymc_gibbsfa.data import Report, Spectrum
from pymc_gibbsfa.data.files import replacing
from pymc_gibbsfa.readers import read

VERSION_1 = Path(__file__).parent / "reference" / "spectrum_version_1.tsv"


def cohort(n=12, k=60, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(rng.random((n, k)) < rng.random(k) ** 3, [f"s{i}" for i in range(n)])


def stratified():
    return Spectrum.from_strata([Spectrum({1: 50, 7: 3}, 80), Spectrum({1: 9, 99: 2}, 100)], 100)


def full_of_everything():
    """The content of the version 1 file."""
    staircase = np.arange(64)[:, None] < np.array([1, 1, 2, 5, 20, 29, 64])
    rows = Spectrum.from_matrix(pd.DataFrame(staircase, [f"é {i}" for i in range(64)])).individuals
    strata = [
        Spectrum(counts, n, largest=30, unit="plots")
        for n, counts in {60: {1: 1, 5: 1}, 64: {1: 1, 2: 1, 20: 1, 29: 1}}.items()
    ]
    data = Spectrum.from_strata(strata, 64)
    data.individuals = replace(rows, call_rate=np.linspace(0.5, 1, 64))
    data.report = Report(("Simulated.", 'a\t"b"\n#c'), {"failed FILTER": 3}, ("It is tiny.",))
    return data


def assert_same_rows(left, right):
    assert (left is None) == (right is None)
    for field in fields(left) if left else ():
        a, b = getattr(left, field.name), getattr(right, field.name)
        if field.name == "names" or a is None:
            np.testing.assert_array_equal(a, b)
        else:
            np.testing.assert_allclose(a, b, atol=1e-12)


def test_sum_of_parts_is_the_whole_even_with_rows_in_another_order():
    frame = cohort()
    parts = [frame.iloc[:, :20], frame.iloc[::-1, 20:45], frame.iloc[:, 45:]]
    total, whole = sum(map(Spectrum.from_matrix, parts)), Spectrum.from_matrix(frame)
    assert total == whole
    assert_same_rows(total.individuals, whole.individuals)


def test_sum_joins_strata_cuts_reports_and_call_rates():
    first, second = full_of_everything(), Spectrum({1: 4, 3: 2, 40: 1}, 64, unit="plots")
    second.report = Report(("Simulated.",), {"failed FILTER": 2})
    second.individuals = replace(first.individuals, call_rate=None)
    total = first + second
    assert [x.counts for x in total.strata] == [{1: 1, 5: 1}, {1: 5, 2: 1, 3: 2, 20: 1, 29: 1}]
    assert (total.largest, total.unit) == (30, "plots")
    assert total.report.set_aside == {"failed FILTER": 5}
    assert total.report.notes.count("Simulated.") == len(total.report.obstacles) == 1
    assert total.individuals.call_rate[0] == pytest.approx((6 * 0.5 + 7) / 13)


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        (Spectrum({1: 1}, 13), "13 individuals"),
        (Spectrum({1: 1}, 12, unit="chromosomes"), "12 chromosomes"),
        (Spectrum.partition({12: 1}), "Partitions do not add"),
        (Spectrum.from_matrix(cohort().rename({"s3": "x"})), "only one of the spectra"),
    ],
)
def test_sum_of_different_individuals_is_refused(other, cause):
    with pytest.raises(ValueError, match=cause):
        Spectrum.from_matrix(cohort()) + other


def test_subsample_of_a_partition_has_the_law_of_a_uniform_subset():
    labels, rng = "aaaabbccde", np.random.default_rng(1)
    exact = Counter(map(Spectrum.from_labels, itertools.combinations(labels, 4)))
    data = Spectrum.from_labels(labels)
    drawn = Counter(data.subsample(4, random_seed=rng) for _ in range(1500))
    expected = 1500 * np.array(list(exact.values())) / exact.total()
    assert stats.chisquare([drawn[x] for x in exact], expected).pvalue > 1e-3


@pytest.mark.parametrize("k", [100, 10**9])
@pytest.mark.parametrize(("n", "j", "size"), [(20, 15, 9), (10**10, 6, 4 * 10**9)])
def test_subsample_of_features_is_hypergeometric(n, j, size, k):
    drawn = sum(Spectrum({j: k}, n).subsample(size, random_seed=seed) for seed in range(50))
    outcomes = np.arange(1, j + 1)
    mass = [
        float(mpmath.binomial(j, i) * mpmath.ff(size, i) * mpmath.ff(n - size, j - i))
        for i in outcomes.tolist()
    ]
    expected = 50 * k * np.array(mass) / float(mpmath.ff(n, j))
    observed = np.array([drawn.counts.get(i, 0) for i in outcomes])
    assert (abs(observed - expected) <= 4.5 * np.sqrt(expected)).all()


@pytest.mark.parametrize("partition", [False, True])
def test_huge_subsample_takes_little_memory_and_agrees_with_rarefaction(partition):
    counts = {j: 10**8 // j**2 for j in range(1, 300)} | {10**6: 3}
    data = Spectrum.partition(counts) if partition else Spectrum(counts, 10**8)
    tracemalloc.start()
    smaller = data.subsample(data.n // 3, random_seed=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5e7
    assert (smaller.n, smaller.is_partition) == (data.n // 3, partition)
    assert abs(smaller.k - data.rarefy(smaller.n)) < 4 * np.sqrt(data.k / 4)


def test_subsample_keeps_call_rates_and_follows_its_seed():
    smaller = stratified().subsample(50, random_seed=3)
    assert [x.n for x in smaller.strata] == [40, 50]
    assert smaller == stratified().subsample(50, random_seed=3)
    assert "from 100 to 50" in repr(smaller)


@pytest.mark.parametrize("method", ["subsample", "rarefy"])
@pytest.mark.parametrize(
    ("size", "largest", "cause"), [(11, 10, "larger than"), (2.5, 10, "whole"), (5, 3, "cut at 3")]
)
def test_unknown_subsample_is_refused(method, size, largest, cause):
    with pytest.raises(ValueError, match=cause):
        getattr(Spectrum({1: 4}, 10, largest=largest), method)(size)


def test_rarefaction_is_the_mean_over_all_subsets():
    cells = cohort(n=7).to_numpy()
    means = [
        np.mean(
            [cells[list(rows)].any(axis=0).sum() for rows in itertools.combinations(range(7), m)]
        )
        for m in range(8)
    ]
    np.testing.assert_allclose(Spectrum.from_matrix(cells).rarefy(range(8)), means, rtol=1e-13)


@pytest.mark.parametrize("n", [25, 1000, 10**8, 10**12])
def test_rarefaction_keeps_its_digits_at_any_size(n):
    points = [1, 2, 17, int(n**0.5), n // 3, n - 2, n]
    for j, size in itertools.product(points, points):
        with mpmath.workdps(50):
            exact = 1 - mpmath.binomial(n - j, size) / mpmath.binomial(n, size)
        assert Spectrum({j: 1}, n).rarefy(size) == pytest.approx(float(exact), rel=1e-12, abs=0)


@pytest.mark.parametrize("name", ["a.tsv", "a.csv", "a.tsv.gz", "a"])
@pytest.mark.parametrize(
    "data",
    [
        full_of_everything(),
        stratified(),
        Spectrum({}, 5, largest=2),
        Spectrum.partition({1: 2**40, 9: 2}),
        Spectrum.from_matrix(cohort().to_numpy()),
    ],
)
def test_saved_spectrum_reads_back_whole(data, name, tmp_path):
    data.save(tmp_path / name)
    back = read(tmp_path / name)
    assert (back, back.report) == (data, data.report)
    assert_same_rows(back.individuals, data.individuals)
    assert os.listdir(tmp_path) == [name]


def test_version_1_file_still_opens_and_is_a_plain_table():
    back, data = read(VERSION_1), full_of_everything()
    assert (back, back.report) == (data, data.report)
    assert_same_rows(back.individuals, data.individuals)
    assert pd.read_csv(VERSION_1, sep="\t", comment="#")["count"].sum() == data.k


def test_rows_can_be_left_out_of_the_file(tmp_path):
    path, data = tmp_path / "a.tsv", full_of_everything()
    data.save(path, weights=False)
    assert_same_rows(read(path).individuals, replace(data.individuals, weights=None))
    data.save(path, individuals=False)
    assert read(path).individuals is None


def test_saved_names_start_no_formula(tmp_path):
    names = ["=1+1", "a,=1+1", "a;@b", "a\t-1"]
    Spectrum.from_matrix(pd.DataFrame(np.eye(4), names)).save(tmp_path / "a.csv")
    text = (tmp_path / "a.csv").read_text()
    assert not any(before + start in text for before in ",;\t\n" for start in "=+-@")
    assert read(tmp_path / "a.csv").individuals.names.tolist() == names


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("# end\n", "", "cut short"),
        ("version 1", "version 2", "Upgrade"),
        ("60\t5\t1\n", "", "k=6; its rows give n=64, k=5"),
        ("60\t5\t1\n", "60\t5\n", "Line 13"),
        ("# n: 64\n", "", "# n:"),
    ],
)
def test_damaged_file_is_refused(old, new, cause, tmp_path):
    (tmp_path / "a.tsv").write_text(VERSION_1.read_text().replace(old, new))
    with pytest.raises(ValueError, match=cause):
        read(tmp_path / "a.tsv")


def test_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "a.txt"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert (path.read_text(), os.listdir(tmp_path)) == ("old", ["a.txt"])


def test_replaced_file_keeps_its_links_and_permissions(tmp_path):
    path, link = tmp_path / "a.txt", tmp_path / "link.txt"
    path.touch(mode=0o600)
    link.symlink_to(path)
    with replacing(link) as draft:
        draft.write_text("new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)

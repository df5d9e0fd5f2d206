"""Whole processes on a saved spectrum, with warm caches, and a second fit in one process."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import plain
from common import COHORTS, cohort, process_seconds, row, seconds

import pymc_gibbsfa as gfa


def main() -> None:
    print(f"gibbsfa --help: {process_seconds('-m', 'pymc_gibbsfa', '--help'):.2f} s")
    row("n", "k", "plain PyMC script", "gibbsfa forecast", "ratio", "a further gfa.fit")
    with TemporaryDirectory() as folder:
        for i, (n, k) in enumerate(COHORTS):
            (data := cohort(n, k)).save(table := Path(folder, "spectrum.tsv"))
            ours = partial(
                process_seconds, "-m", "pymc_gibbsfa", "forecast", table, "--additional", n
            )
            [fit] = seconds([partial(gfa.fit, data, random_seed=1, progressbar=False)], rounds=2)
            if i == len(COHORTS) - 1:  # the plain script takes many minutes
                row(f"{n:,}", f"{k:,}", "not run", f"{min(ours(), ours()):.1f}", "", f"{fit:.1f}")
                continue
            theirs, mine = seconds(
                [partial(process_seconds, plain.__file__, table), ours], rounds=2
            )
            cells = f"{theirs:.1f}", f"{mine:.1f}", f"{mine / theirs:.2f}", f"{fit:.1f}"
            row(f"{n:,}", f"{k:,}", *cells)

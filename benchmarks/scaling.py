"""Time and peak memory at a usual size and at ten times that. Each runs in a process of its own."""

import resource
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from common import cohort, row
from readers import write_vcf

import pymc_gibbsfa as gfa

quiet_fit = partial(gfa.fit, random_seed=1, progressbar=False)


def reading(variants: int, folder: str) -> Callable:
    write_vcf(path := Path(folder, "cohort.vcf.gz"), 1000, variants, depths=False)
    return partial(gfa.read, path, progressbar=False)


def fitting(n: int, folder: str) -> Callable:
    return partial(lambda data: quiet_fit(data).predict_new(10 * n), cohort(n, 100 * n))


def leaving_out(n: int, folder: str) -> Callable:
    matrix = gfa.draw_matrix(gfa.IndianBuffet.dist(100, 0.5, 1, n=n), random_seed=1)
    return quiet_fit(matrix, "IndianBuffet").compute_log_likelihood


def drawing(n: int, folder: str) -> Callable:
    return partial(gfa.draw_labels, gfa.PitmanYor.dist(0.5, 10, n=n), random_seed=1)


TASKS = {
    "Read a VCF of 1,000 samples, by variants": (reading, 20_000),
    "gfa.fit and a forecast, by n, with k = 100·n": (fitting, 100_000),
    "Leave-one-out at 4,000 draws, by n": (leaving_out, 2_500),
    "draw_labels, by n": (drawing, 1_000_000),
}


def main() -> None:
    row("task", "size", "s", "GB", "s at 10×", "GB at 10×")
    for name, (_, size) in TASKS.items():
        commands = [[sys.executable, __file__, name, str(x)] for x in (size, 10 * size)]
        row(name, f"{size:,}", *[subprocess.check_output(x, text=True).strip() for x in commands])


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        call = TASKS[sys.argv[1]][0](int(sys.argv[2]), scratch)
        call()  # loads the compiled code
        start = time.perf_counter()
        call()
    kilobytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss  # on Linux
    print(f"{time.perf_counter() - start:.2f} | {kilobytes / 1e6:.2f}")

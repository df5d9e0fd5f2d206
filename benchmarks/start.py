"""What a new process waits for: imports, building a model, and compiling it."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from common import COHORTS, buffet_model, cohort, process_seconds, row
from families import FAMILIES, family_data, family_model

import pymc_gibbsfa as gfa

ROUNDS = 3
IMPORT = """
import time, pathlib, sys, {before}
start = time.perf_counter()
import pymc_gibbsfa as gfa
{names}
pathlib.Path(sys.argv[1]).write_text(str(time.perf_counter() - start))
"""
IMPORTS = {
    "Import, after PyMC's": IMPORT.format(before="pymc", names=""),
    "First use of the families, fit and read, after what pm.sample imports": IMPORT.format(
        before="pymc, nutpie, pytensor.link.numba.dispatch", names="gfa.Ewens, gfa.fit, gfa.read"
    ),
}


def build_and_compile(path: str, way: str, result: str) -> None:
    """``way`` is a family, one of ``buffet_model``'s, or the one call, which also samples."""
    import nutpie

    data, fit, start = gfa.read(path), gfa.fit, time.perf_counter()
    if way == "gfa.fit":
        fit(data, progressbar=False)
    else:
        model = family_model(way, data) if way in FAMILIES else buffet_model(data, way)
        nutpie.compile_pymc_model(model)
    np.savetxt(result, [time.perf_counter() - start])


def timed(*arguments: object, **environment: str) -> float:
    with TemporaryDirectory() as folder:
        process_seconds(*arguments, result := Path(folder, "seconds"), **environment)
        return float(np.loadtxt(result))


def cold_and_warm(data: gfa.Spectrum, way: str) -> list[float]:
    with TemporaryDirectory() as folder:
        data.save(table := Path(folder, "spectrum.tsv"))
        empty = {"NUMBA_CACHE_DIR": folder, "PYTENSOR_FLAGS": f"base_compiledir={folder}"}
        return [timed(__file__, table, way, **empty) for _ in range(2)]


def beside_plain(data: gfa.Spectrum, way: str) -> list[str]:
    """Both run at once, since a shared machine's speed drifts by more than they differ."""
    with ThreadPoolExecutor(2) as pool:
        runs = [list(pool.map(cold_and_warm, [data] * 2, ["plain", way])) for _ in range(ROUNDS)]
    plain, ours = np.swapaxes(runs, 0, 1)
    medians = np.median([plain, ours, ours / plain], axis=1)
    return ["{:.1f}, {:.1f}, {:.2f}".format(*x) for x in medians.T]


def main() -> None:
    for name, code in IMPORTS.items():
        print(f"{name}: {min(timed('-c', code) for _ in range(3)):.2f} s")
    row("n", "k", "model", "empty caches: plain, ours, ratio", "warm caches")
    for n, k in COHORTS[::2]:
        data = cohort(n, k)
        for way in ("ours", "gfa.fit"):
            row(f"{n:,}", f"{k:,}", way, *beside_plain(data, way))
    row("family at n = 10⁴", "empty caches", "warm caches")
    for name in FAMILIES:
        row(name, *[f"{x:.1f}" for x in cold_and_warm(family_data(name, 10**4), name)])


if __name__ == "__main__":
    build_and_compile(*sys.argv[1:])

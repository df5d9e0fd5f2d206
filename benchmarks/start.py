"""What a new process waits for: imports, building a model, and compiling it."""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from common import COHORTS, buffet_model, cohort, process_seconds, row

import pymc_gibbsfa as gfa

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
    import nutpie

    data, start = gfa.read(path), time.perf_counter()
    model, built = buffet_model(data, way), time.perf_counter()
    nutpie.compile_pymc_model(model)
    np.savetxt(result, [built - start, time.perf_counter() - built])


def main() -> None:
    with TemporaryDirectory() as folder:
        result, table = Path(folder, "seconds"), Path(folder, "spectrum.tsv")

        def timed(*arguments: object, **environment: str) -> np.ndarray:
            process_seconds(*arguments, result, **environment)
            return np.loadtxt(result)

        for name, code in IMPORTS.items():
            print(f"{name}: {min(timed('-c', code) for _ in range(3)):.2f} s")
        row("n", "k", "model", "first build", "first compile", "later build", "later compile")
        for n, k in COHORTS[::2]:
            cohort(n, k).save(table)
            for way in ("plain", "ours"):
                cache = f"{folder}/{n}{way}"
                empty = {"NUMBA_CACHE_DIR": cache, "PYTENSOR_FLAGS": f"base_compiledir={cache}"}
                runs = [timed(__file__, table, way, **empty) for _ in range(2)]
                row(f"{n:,}", f"{k:,}", way, *[f"{x:.1f}" for x in np.ravel(runs)])


if __name__ == "__main__":
    build_and_compile(*sys.argv[1:])

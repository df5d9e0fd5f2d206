"""From a simulated table to its spectrum: gfa.read against the few lines of pandas that do it."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from pymc_gibbsfa.readers.tables import read_table

VARIANT = ["Chromosome", "Start_Position", "Reference_Allele", "Tumor_Seq_Allele2"]
rng = np.random.default_rng(1)


def matrix(rows: int, columns: int, most: int) -> pd.DataFrame:
    present = rng.random((rows, columns)) < rng.beta(0.2, 1, (rows, 1))
    cells = present * rng.integers(1, most + 1, present.shape, dtype=np.int16)
    return pd.DataFrame(cells).add_prefix("s").rename(lambda i: f"g{i}").rename_axis("Gene")


def maf(rows: int) -> pd.DataFrame:
    site = rng.zipf(1.1, rows) % 10**8
    columns = dict(zip(VARIANT, [site % 22 + 1, site, "C", "T"], strict=True))
    columns["Tumor_Sample_Barcode"] = np.char.add("p", rng.integers(5000, size=rows).astype(str))
    columns |= {f"annotation_{i}": "some_text" for i in range(40)}
    return pd.DataFrame(columns).rename_axis("Hugo_Symbol")


def pandas_matrix(path: Path) -> pd.Series:
    return (pd.read_csv(path, sep="\t", index_col=0) > 0).sum(axis=1).value_counts()


def pandas_maf(path: Path) -> pd.Series:
    rows = pd.read_csv(path, sep="\t", usecols=[*VARIANT, "Tumor_Sample_Barcode"])
    return rows.drop_duplicates().groupby(VARIANT).size().value_counts()


def compare(name: str, table: pd.DataFrame, format: str, peer: Callable) -> None:
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(path := Path(folder, "table.tsv"), sep="\t")
        seconds = []
        for _ in range(2):
            start = time.process_time()
            ours = read_table(path, format)
            middle = time.process_time()
            theirs = peer(path)
            seconds.append([middle - start, time.process_time() - middle])
    assert ours.counts == theirs.drop(0, errors="ignore").to_dict()
    ours, theirs = np.min(seconds, axis=0)
    print(f"{name}: {ours:.2f} CPU s, pandas {theirs:.2f} s, {theirs / ours:.1f}x as fast")


def main() -> None:
    compare("0/1, 10,000 × 1,000", matrix(10_000, 1_000, 1), "matrix", pandas_matrix)
    compare("0/1, 100 × 50,000", matrix(100, 50_000, 1), "matrix", pandas_matrix)
    compare("counts, 10,000 × 500", matrix(10_000, 500, 200), "matrix", pandas_matrix)
    compare("MAF, 200,000 rows", maf(200_000), "maf", pandas_maf)


if __name__ == "__main__":
    main()

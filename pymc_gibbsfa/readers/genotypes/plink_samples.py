"""PLINK's table of samples, and the ploidy that follows from their sex."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pymc_gibbsfa.readers.genotypes.regions import plain_name
from pymc_gibbsfa.readers.genotypes.source import Calls, pack

FAM_COLUMNS = ["FID", "IID", "PAT", "MAT", "SEX"]
HUMAN_CODES = {"23": "X", "24": "Y", "26": "MT"}


def read_samples(path: Path) -> tuple[list[str], NDArray]:
    """Names and sexes. A name is the IID, with FID before it or SID after it if IIDs repeat."""
    rows, columns = list[list[str]](), FAM_COLUMNS
    for number, line in enumerate(path.read_text("utf-8-sig", "replace").splitlines(), 1):
        # PLINK gives a fam no header, but R does. As a sample it would seem to carry everything.
        if line.startswith(("#FID", "#IID")) or (not rows and line.split()[:2] == ["FID", "IID"]):
            columns = line.removeprefix("#").split()
        elif (cells := line.split()) and not line.startswith("#"):
            if len(cells) < len(columns) or "IID" not in columns:
                raise ValueError(f"{path}, line {number}: a sample lacks its IID or other columns.")
            rows.append(cells)
    if not rows:
        raise ValueError(f"{path} lists no samples.")
    table = dict(zip(columns, zip(*rows, strict=False), strict=False))
    names = list(table["IID"])
    for column, form in [("FID", "{1}_{0}"), ("SID", "{0}_{1}")]:
        if len(set(names)) < len(names) and len(set(table.get(column, ()))) > 1:
            names = list(map(form.format, names, table[column]))
    return names, np.array(table.get("SEX", ["0"] * len(names)))


class Sexes:
    """PLINK stores a haploid call as a homozygous one, and leaves it to the chromosome's name."""

    def __init__(self, sexes: NDArray, chromosomes: set[str]) -> None:
        male, female = (np.isin(sexes, codes) for codes in (["1", "M", "m"], ["2", "F", "f"]))
        nobody, everybody = np.zeros_like(male), np.ones_like(male)
        # Who has fewer than two copies, and who has none.
        rules = {"X": (male, nobody), "Y": (everybody, female), "MT": (everybody, nobody)}
        numbered_as_human = (male | female).any() and all(
            int(name) <= 26 for name in map(plain_name, chromosomes) if name.isdecimal()
        )
        self.codes = HUMAN_CODES if numbered_as_human else {}
        kinds = {name: self.codes.get(name, plain_name(name)) for name in chromosomes}
        self.rules = {name: pack(np.array(rules[x])) for name, x in kinds.items() if x in rules}

    def correct(self, calls: Calls, chromosomes: NDArray) -> None:
        """Drop the copies that do not exist. A heterozygous haploid call is a missing one."""
        assert calls.missing is not None
        for name, (haploid, lacking) in self.rules.items():
            rows = chromosomes == name
            mixed = (calls.carried[rows, 0] ^ calls.carried[rows, 1]) & haploid
            calls.missing[rows, 0] |= mixed
            calls.carried[rows, 0] &= ~mixed
            calls.called[rows, 0] &= ~mixed
            for bits in (calls.carried, calls.called, calls.missing):
                bits[rows, 0] &= ~lacking
                bits[rows, 1] &= ~haploid

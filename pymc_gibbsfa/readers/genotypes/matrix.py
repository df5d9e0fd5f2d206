"""The labelled sparse matrix of a genotype file."""

from functools import partial

import numpy as np
import pandas as pd
import scipy.sparse
from numpy.typing import NDArray

from pymc_gibbsfa.readers.genotypes.choices import Choices
from pymc_gibbsfa.readers.genotypes.counters import CallCounter, count
from pymc_gibbsfa.readers.genotypes.groups import Groups
from pymc_gibbsfa.readers.genotypes.reading import Reading
from pymc_gibbsfa.readers.genotypes.selection import Seen, select
from pymc_gibbsfa.readers.genotypes.source import Batch, Source, unpack
from pymc_gibbsfa.readers.genotypes.spectra import read_spectra
from pymc_gibbsfa.readers.labelled import LabelledMatrix

COLUMNS = {"chromosome": str, "position": np.int64, "ref": str, "alt": str}


def read_labelled(reading: Reading) -> LabelledMatrix:
    if not reading.has_calls:
        raise ValueError(f"{reading.sources[0].path} has no samples, so it has no matrix.")
    report = read_spectra(reading).report  # type: ignore[union-attr]  # it settles what ./. means
    names = reading.groups[None]
    job = partial(_Collector, groups=reading.groups, choices=reading.choices)
    pieces = reading.workers.run(job, reading.sources, reading.choices.regions)
    dtype = bool if reading.choices.unit == "individuals" else np.int16
    empty = scipy.sparse.csr_array((0, len(names)), dtype=dtype)
    parts: list[tuple] = [(empty, empty, []), *(part for piece in pieces for part in piece)]
    carried, missing = (scipy.sparse.vstack([x[i] for x in parts], dtype=dtype).T for i in (0, 1))
    features = pd.DataFrame([row for part in parts for row in part[2]], columns=list(COLUMNS))
    return LabelledMatrix(carried, missing, pd.Index(names), features.astype(COLUMNS), report)


class _Collector:
    def __init__(self, source: Source, groups: Groups, choices: Choices) -> None:
        self.counter, self.choices = CallCounter(source, groups, choices), choices
        self.members = self.counter.members[None]
        self.order = np.argsort(self.members.slots)[: self.members.n]
        self.result: list[tuple] = []

    def add(self, batch: Batch) -> None:
        if not len(alts := select(batch, self.choices, Seen())):
            return
        calls = self.counter.calls(batch, alts)
        seen = count(calls.carried, self.members.mask) > 0
        missing = ~calls.called if calls.missing is None else calls.missing
        rows = batch.row_of[alts[seen]]
        sites = [batch.chromosomes[row] for row in rows], batch.positions[rows].tolist()
        labels = list(zip(*sites, *batch.alleles(alts[seen]), strict=True))
        self.result.append((self._sparse(calls.carried[seen]), self._sparse(missing[seen]), labels))

    def _sparse(self, bits: NDArray) -> scipy.sparse.csr_array:
        copies = unpack(bits, len(self.members.slots)).sum(axis=1, dtype=np.int16)
        return scipy.sparse.csr_array(copies.take(self.order, axis=1))

"""A sparse matrix with the names of its rows and columns."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from pymc_gibbsfa.data import Report

if TYPE_CHECKING:
    import pandas as pd
    import scipy.sparse


@dataclass(frozen=True, eq=False)
class LabelledMatrix:
    """What ``gfa.read_matrix`` returns.

    Attributes
    ----------
    carried : scipy.sparse.csc_array
        Samples × features: whether the sample is a carrier or, with ``unit="chromosomes"``, its
        number of copies.
    missing : scipy.sparse.csc_array
        Likewise, whether the call is missing, or its number of missing copies.
    samples : pandas.Index
    features : pandas.DataFrame
        One row for each column of the matrix. For genotypes: chromosome, position, ref and alt.
    report : Report
    """

    carried: scipy.sparse.csc_array
    missing: scipy.sparse.csc_array
    samples: pd.Index
    features: pd.DataFrame
    report: Report

    def __repr__(self) -> str:
        shape = f"{len(self.samples)} samples, {len(self.features)} features"
        return "\n".join([f"<LabelledMatrix: {shape}>", *self.report.lines()])

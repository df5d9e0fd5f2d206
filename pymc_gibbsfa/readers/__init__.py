"""Files in, spectra out."""

from os import PathLike
from pathlib import Path
from typing import Literal

from pymc_gibbsfa.data import Spectrum
from pymc_gibbsfa.readers.vcf import read_vcf

__all__ = ["read"]

VCF_SUFFIXES = (".vcf", ".vcf.gz", ".vcf.bgz", ".bcf")


def read(
    path: str | PathLike[str],
    *,
    format: Literal["vcf"] | None = None,
    missing: Literal["error", "absent"] = "error",
) -> Spectrum:
    """Read a multi-sample VCF or BCF, one record at a time.

    A feature is one ALT allele of one record whose FILTER is ``PASS`` or ``.``. An individual
    with one or more copies is a carrier. ``*``, ``<*>`` and ``<NON_REF>`` are not features.

    Parameters
    ----------
    path : path
        A local file, plain or compressed. It needs no index.
    format : "vcf", optional
        By default the file's name tells.
    missing : {"error", "absent"}
        What to do about missing calls. Counting them as absent makes variants look rarer
        than they are, so it has to be asked for.
    """
    path = Path(path)
    if missing not in ("error", "absent"):
        raise ValueError(f"missing is 'error' or 'absent', not {missing!r}.")
    if format not in (None, "vcf"):
        raise ValueError(f"The only format is 'vcf', not {format!r}.")
    if not path.exists():
        raise FileNotFoundError(f"There is no file {path}.")
    if format is None and not path.name.lower().endswith(VCF_SUFFIXES):
        raise ValueError(
            f"The name {path.name} does not end in {', '.join(VCF_SUFFIXES)}. If it is a VCF, "
            "pass format='vcf'. Load a table yourself and pass the matrix as observed=."
        )
    return read_vcf(path, allow_missing=missing == "absent")

"""Count the carriers of each ALT allele in a VCF."""

from array import array
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from pymc_gibbsfa.data import Individuals, Spectrum

PLACEHOLDER_ALLELES = frozenset({"*", "<*>", "<NON_REF>"})
MISSING_ALLELE = -1  # cyvcf2 pads a call of lower ploidy with -2


def read_vcf(path: Path, *, allow_missing: bool) -> Spectrum:
    with closing(_open(path)) as vcf:
        names = np.array(vcf.samples)
        if not names.size:
            raise ValueError(
                f"{path} has no samples, so it does not tell who carries a variant. "
                "For allele counts, use gfa.Spectrum(counts, n=chromosomes)."
            )
        carriers = array("q")
        features, singletons = np.zeros((2, names.size), dtype=np.int64)
        for record in _passing_records(vcf, path):
            alleles = [i for i, alt in enumerate(record.ALT, 1) if alt not in PLACEHOLDER_ALLELES]
            if not alleles:
                continue
            calls = _calls(record, names.size, path, allow_missing)
            for allele in alleles:
                carried = (calls == allele).any(axis=0)
                carriers.append(int(np.count_nonzero(carried)))
                features += carried
                if carriers[-1] == 1:
                    singletons += carried
    return Spectrum.from_carriers(carriers, Individuals(features, singletons, names))


def _open(path: Path) -> Any:
    from cyvcf2 import VCF  # slow to import, and only needed here

    try:
        # An absolute path, since htslib would fetch a name that looks like a URL.
        return VCF(str(path.absolute()))
    except Exception as error:  # cyvcf2 raises bare Exceptions
        raise ValueError(f"{path} does not start with a valid VCF header: {error}") from error


def _passing_records(vcf: Any, path: Path) -> Iterator[Any]:
    record = None
    try:
        for record in vcf:
            if record.FILTER is None:  # PASS or "."
                yield record
    except Exception as error:
        if record is not None and not record.CHROM:  # htslib gets past one blank line, not two
            raise ValueError(f"{path} has blank lines, which VCF forbids. Remove them.") from error
        place = "first record" if record is None else f"record after {record.CHROM}:{record.POS}"
        raise ValueError(
            f"{path}: the {place} is cut short or malformed. Look for an incomplete download, a "
            "wrong number of columns or stray spaces."
        ) from error


def _calls(record: Any, n: int, path: Path, allow_missing: bool) -> np.ndarray:
    """Allele numbers, as ploidy × individuals."""
    if "GT" in record.FORMAT:
        calls = np.ascontiguousarray(record.genotype.array()[:, :-1].T)  # without the phase
    else:
        calls = np.full((1, n), MISSING_ALLELE)
    if calls.max() > len(record.ALT):
        raise ValueError(
            f"{path}: a call at {record.CHROM}:{record.POS} names allele {calls.max()}, "
            f"but the record has {len(record.ALT)} ALT alleles. Repair or drop the record."
        )
    if not allow_missing and (calls == MISSING_ALLELE).any():
        raise ValueError(
            f"{path} has missing calls, the first at {record.CHROM}:{record.POS}. Impute them, "
            "or pass missing='absent' to count them as non-carriers, which makes variants "
            "look rarer than they are."
        )
    return calls

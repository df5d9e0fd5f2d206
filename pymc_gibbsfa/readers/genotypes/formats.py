"""Which reader a genotype file needs. Each is imported when it is used."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pymc_gibbsfa.readers.genotypes.source import Source

SUFFIXES = {
    "vcf": (".vcf", ".vcf.gz", ".vcf.bgz", ".bcf", ".bcf.gz"),
    "bed": (".bed",),
    "pgen": (".pgen",),
    "zarr": (".vcz", ".zarr", ".vcz.zip", ".vcz3.zip", ".zarr.zip"),
}
GENOTYPE_FORMATS = (*SUFFIXES, "bcf")


def genotype_format(path: Path) -> str | None:
    name = path.name.lower()
    if path.is_dir() and (path / "variant_position").is_dir():
        return "zarr"
    return next((format for format, ends in SUFFIXES.items() if name.endswith(ends)), None)


def open_source(path: Path, format: str | None) -> "Source":
    from pymc_gibbsfa.readers.genotypes import bcf, bed, pgen, vcf, vcf_zarr

    if (format := format or genotype_format(path)) is None:
        raise ValueError(f"The name {path.name} is not that of a VCF, BCF, PLINK or Zarr file.")
    if format == "zarr":
        return vcf_zarr.ZarrSource(path)
    if not path.is_file():
        raise ValueError(f"{path} is a folder or a pipe. Pass a regular file, or a list of them.")
    if format in ("bed", "pgen"):
        return bed.BedSource(path) if format == "bed" else pgen.PgenSource(path)
    return bcf.BcfSource(path) if vcf.is_bcf(path) else vcf.VcfSource(path)

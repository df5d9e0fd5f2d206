"""Files in, spectra out."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

from pymc_gibbsfa.data import Spectrum
from pymc_gibbsfa.readers.genotypes.formats import GENOTYPE_FORMATS, genotype_format
from pymc_gibbsfa.readers.labelled import LabelledMatrix
from pymc_gibbsfa.readers.paths import PathLikeOrText, local_path

__all__ = ["LabelledMatrix", "read", "read_matrix"]

type Paths = PathLikeOrText | Iterable[PathLikeOrText]


def read(path: Paths, *, format: str | None = None, **options: Any) -> Any:
    """Read genotypes, allele counts or a table as data for a model.

    In a genotype file, a feature is one ALT allele of one record whose FILTER is ``PASS`` or
    ``.``, if somebody carries it. An option that does not apply to the format is an error, and one
    that is None is not given.

    Parameters
    ----------
    path : path or list of paths
        A local file. A list holds other variants of the same samples, such as chromosomes:
        genotype files, or saved spectra, which are added up.
    format : str, optional
        By default the name tells. Genotypes are "vcf" (also for BCF), "bed", "pgen" or "zarr".
        Tables are "matrix", "rtab", "pairs", "maf", "gnomad", "spectrum", "dadi", "abundances" or
        "abundance-spectrum".
    samples : list of str, optional
        The samples to keep. For genotypes, also a file with one name a line.
    populations : path, mapping, list of str or True, optional
        One result for each population of a panel file, or of a mapping from sample to population.
        For allele counts, the names of the populations, or True for all.
    unit : {"carriers", "chromosomes"}, optional
        Carriers by default, wherever the file tells them.
    missing : {"strata", "absent", "error"}, optional
        "strata" holds each variant against the number called at it. It is the default, except in
        a merge of single-sample files, where a missing call stands for the reference.
    n : int, optional
        The size of the cohort, where the file does not list all of it.
    largest : int, optional
        Cut the spectrum at this frequency.

    Other Parameters
    ----------------
    regions, exclude_regions : str, path or list, optional
        Genotypes only, as are all down to ``progressbar``. Regions such as "chr1:100-200", or
        BED files, to keep or to leave out.
    classes : str, optional
        One result for each value of this INFO field, such as "VT" or "CSQ/Consequence".
    exclude : path or list of paths, optional
        Leave out the variants that this catalogue has.
    private : bool, default False
        Leave out of each population the variants that another has.
    keep_filtered : bool or list of str, default False
        Keep the records that failed any FILTER, or only these.
    min_gq, min_dp : int, optional
        A call with a lower GQ or DP is missing.
    cores : int, optional
        The number of threads. By default, all cores.
    client : dask.distributed.Client, optional
        Read on this cluster, whose workers must see the files under the same paths.
    progressbar : bool, default True
        It shows once reading has taken two seconds.
    individuals, feature, columns, labels, header, sheet, sep, encoding, ignore_case : optional
        Tables only: see the manual's page on them.

    Returns
    -------
    Spectrum or dict of Spectrum
        A dict by population, by class, or by (population, class). Printing a spectrum shows what
        was read, what was set aside, and whether it can support a forecast.

    Examples
    --------
    >>> data = gfa.read("cohort.vcf.gz")
    >>> gfa.read(["chr1.bcf", "chr2.bcf"], populations="cohort.panel", min_gq=20)["YRI"]
    """
    paths, options = _paths(path), _given(options)
    # Tables do not wait for Numba to be imported, nor genotypes for pandas.
    if not _are_genotypes(paths, format):
        from pymc_gibbsfa.readers import tables

        if len(paths) > 1 and all(map(tables.is_saved, paths)):
            return _add_saved(paths, format, options)
        return tables.read_table(paths[0], _table_format(paths, format), **_for_tables(options))
    from pymc_gibbsfa.readers.genotypes import reading, spectra

    return spectra.read_spectra(reading.Reading(paths, format, options))


def read_matrix(path: Paths, *, format: str | None = None, **options: Any) -> LabelledMatrix:
    """Read genotypes or a table as a sparse matrix of samples × features, with its labels.

    It takes the options of ``gfa.read`` that choose samples, variants and calls. Unlike a
    spectrum, the matrix grows with the number of variants.

    Returns
    -------
    LabelledMatrix
        With ``carried``, ``missing``, ``samples``, ``features`` and ``report``.
    """
    paths, options = _paths(path), _given(options)
    for name in {"populations", "classes", "largest"} & set(options):
        raise ValueError(f"{name}= does not apply to a matrix. Choose its rows or columns instead.")
    if not _are_genotypes(paths, format):
        from pymc_gibbsfa.readers.tables import read_table_matrix

        return read_table_matrix(paths[0], _table_format(paths, format), **_for_tables(options))
    from pymc_gibbsfa.readers.genotypes import matrix, reading

    return matrix.read_labelled(reading.Reading(paths, format, options))


def _add_saved(paths: list[Path], format: str | None, options: dict[str, Any]) -> Spectrum:
    total = read(paths[0], format=format, **options)
    for path in paths[1:]:
        part = read(path, format=format, **options)
        try:
            total += part
        except ValueError as error:
            raise ValueError(f"{path} does not add to {paths[0]}. {error}") from None
    return total


def _given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _for_tables(options: dict[str, Any]) -> dict[str, Any]:
    """A table shows no progress bar, whichever is asked."""
    return {name: value for name, value in options.items() if name != "progressbar"}


def _are_genotypes(paths: list[Path], format: str | None) -> bool:
    return all((format or genotype_format(path)) in GENOTYPE_FORMATS for path in paths)


def _table_format(paths: list[Path], format: str | None) -> str:
    """The format of the one file, where not all are genotypes."""
    from pymc_gibbsfa.readers.tables import TABLE_FORMATS, table_format

    known = (*GENOTYPE_FORMATS, *TABLE_FORMATS)
    if format not in (None, *known):
        raise ValueError(f"format is one of {', '.join(known)}, not {format!r}.")
    path = next(path for path in paths if not _are_genotypes([path], format))
    if not (format := format or table_format(path)):
        if path.suffix.lower() in (".bim", ".fam", ".pvar", ".psam"):
            raise ValueError(f"{path} is a part of a PLINK data set. Pass its .bed or .pgen file.")
        raise ValueError(
            f"The name {path.name} does not tell its format. Pass one, such as format='vcf', from "
            f"{', '.join(known)}."
        )
    if len(paths) > 1:
        raise ValueError(
            f"{path} is a table, and a list of files holds either genotypes or saved spectra. Read "
            "other tables one by one; spectra of other features in the same individuals add up."
        )
    return format


def _paths(given: Paths) -> list[Path]:
    is_list = isinstance(given, Iterable) and not isinstance(given, str | bytes | PathLike)
    paths = [local_path(each) for each in (given if is_list else [given])]  # type: ignore
    if not paths:
        raise ValueError("The list of files is empty.")
    distinct = set()
    for path in paths:
        if path.resolve() in distinct:
            raise ValueError(f"{path} is listed twice, which would count its variants twice.")
        distinct.add(path.resolve())
    return paths

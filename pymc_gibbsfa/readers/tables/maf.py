"""Somatic mutations in the Mutation Annotation Format."""

import pandas as pd

from pymc_gibbsfa.readers.tables.body import TEXT, by_value
from pymc_gibbsfa.readers.tables.cells import are_missing
from pymc_gibbsfa.readers.tables.presence import Presence, from_pairs
from pymc_gibbsfa.readers.tables.table import Table

SIGNATURE = ("hugosymbol", "tumorsamplebarcode")
CHROMOSOMES = {"23": "X", "24": "Y", "MT": "M"}
BUILDS = {"HG18": "36", "HG19": "37", "HG38": "38", "MM10": "38"}


def read_maf(table: Table, *, feature: str = "variant") -> Presence:
    if feature not in ("variant", "gene"):
        raise ValueError(f"feature is 'variant' or 'gene', not {feature!r}.")
    if (position := table.find_header(["tumorsamplebarcode"])) is None:
        raise ValueError("It has no column 'Tumor_Sample_Barcode', so it is not a somatic MAF.")
    table.skip(position)
    table.begin(header=True)
    sample = table.need("Tumor_Sample_Barcode")
    if feature == "gene":
        columns = [table.need("Hugo_Symbol")]
    else:
        columns = [table.need(x) for x in ("Chromosome", "Start_Position", "Reference_Allele")]
        columns += [table.need("Tumor_Seq_Allele2", "Tumor_Seq_Allele1")]
        columns += table.named(["tumorseqallele1"])
    frame = table.frame([sample, *columns, *table.named(["ncbibuild"])])
    names = frame[sample]
    table.refuse(names, are_missing(names), "names no sample.")
    if feature == "gene":
        features = _genes(table, frame[columns[0]])
    else:
        features = _variants(table, frame, site=columns[:3], alleles=columns[3:])
    names = by_value(names, lambda x: x.groupby(x.str.lower()).transform("first"))
    report = table.report(f"Read {len(frame):,} rows of a MAF, by {feature}.")
    return from_pairs(names, features, report, repeat=f"row that repeats a sample's {feature}")


def _genes(table: Table, symbols: pd.Series) -> pd.Series:
    symbols = symbols.str.upper()
    unknown = symbols.isin(["", ".", "NA", "N/A", "UNKNOWN"])
    table.set_aside["row without a gene"] = int(unknown.sum())
    return symbols.mask(unknown)


def _variants(table: Table, frame: pd.DataFrame, site: list[int], alleles: list[int]) -> pd.Series:
    for column in table.named(["ncbibuild"]):
        builds = frame[column].drop_duplicates().str.upper().replace(BUILDS)
        builds = builds.str.extract(r"(\d+)")[0].dropna()
        if builds.nunique() > 1:
            table.refuse(
                frame[column][builds.index],
                builds != builds.iloc[0],
                "holds {}, but earlier rows are on another genome build, so positions cannot be "
                "compared. Lift them over, or pass feature='gene'.",
            )
    placed = frame[~are_missing(frame[site[0]]) & ~are_missing(frame[site[1]])]
    table.set_aside["row without a position"] = len(frame) - len(placed)
    if placed.empty:
        raise ValueError("No row has a chromosome and a position. Pass feature='gene'.")
    chromosome = by_value(placed[site[0]], _chromosomes)
    start = pd.Series(table.counts(placed[site[1]]), placed.index, "int64[pyarrow]").astype(TEXT)
    reference, second, first = (placed[i].str.upper() for i in (site[2], alleles[0], alleles[-1]))
    # Some callers put the mutant allele first.
    tumour = second.mask(((second == reference) | (second == "")) & (first != ""), first)
    return (chromosome + start + ":" + reference + ">" + tumour).reindex(frame.index)


def _chromosomes(names: pd.Series) -> pd.Series:
    """One spelling of each, with the colon that follows it."""
    names = names.str.upper().str.replace(r"^CHR|\.0$", "", regex=True)
    human = names.replace(CHROMOSOMES)
    return (human if human.nunique() <= 25 else names) + ":"  # a dog's 23 is not its X

"""Somatic MAFs and gnomAD exports, all simulated."""

import numpy as np
import pandas as pd
import pytest

import pymc_gibbsfa as gfa
from pymc_gibbsfa import Spectrum
from pymc_gibbsfa.data.calls import spectrum_from_calls
from tests.table_files import SAVINGS, cells, read, write

MAF = """\
Hugo_Symbol,NCBI_Build,Chromosome,Start_Position,Reference_Allele,Tumor_Seq_Allele1,\
Tumor_Seq_Allele2,Tumor_Sample_Barcode
KRAS,GRCh37,12,100,C,C,T,p1
KRAS,37,chr12,100,c,c,t,p2
KRAS,hg19,12,100,C,T,C,p3
KRAS,37,12,100,C,C,T,P1
Kras,37,12,100,C,C,A,p1
BCOR,37,X,5,-,-,GG,p2
BCOR,37,23,5,-,-,GG,p3
Unknown,37,2,9,G,G,A,p3
FLT3,37,13,NA,-,NA,NA,p4
"""
EXPORT = """\
Chromosome,Position,Reference,Alternate,Source,Filters - exomes,Filters - genomes,Allele Count,\
Allele Number,Homozygote Count,Allele Count Other,Allele Number Other,Homozygote Count Other
6,10,C,T,gnomAD Exomes,PASS,NA,1,200,0,0,20,0
6,12,C,T,gnomAD Genomes,NA,PASS,2,40,1,2,4,1
6,15,G,A,"gnomAD Exomes,gnomAD Genomes",PASS,PASS,9,240,2,1,24,0
6,15,G,A,"gnomAD Exomes,gnomAD Genomes",PASS,PASS,9,240,2,1,24,0
6,17,G,A,gnomAD Exomes,RF,NA,5,200,0,0,20,0
6,900,G,A,gnomAD Genomes,NA,PASS,1,40,0,0,4,0
"""


def strata(data):
    return {x.n: x.counts for x in data.strata}


@pytest.mark.parametrize("name", SAVINGS)
def test_maf_and_export_are_recognized_however_they_are_saved(name, tmp_path):
    maf = read(write(tmp_path, SAVINGS[name](cells(MAF)), name))
    assert maf == Spectrum({1: 2, 2: 1, 3: 1}, 4)
    export = read(write(tmp_path, SAVINGS[name](cells(EXPORT)), name))
    assert strata(export) == {20: {1: 1}, 120: {1: 2, 7: 1}}


def test_maf_reports_what_it_sets_aside(tmp_path):
    path = write(tmp_path, MAF + MAF.splitlines()[0], "a.maf")
    assert read(path).report.set_aside == {
        "repeated header": 1,
        "row without a position": 1,
        "row that repeats a sample's variant": 1,
    }
    genes = read(path, feature="gene")
    assert genes == Spectrum({1: 1, 2: 1, 3: 1}, 4)
    assert genes.report.set_aside["row without a gene"] == 1


def test_patients_without_mutations_count(tmp_path):
    path = write(tmp_path, MAF, "a.maf")
    assert read(path, n=6).individuals.features.tolist() == [2, 2, 3, 0, 0, 0]
    assert read(path, n=6, samples=["p1", "p5"]) == Spectrum({1: 2}, 2)
    panel = {"p1": "a", "p2": "a", "p3": "b", "p4": "b", "p5": "b"}
    assert read(path, n=5, populations=panel)["b"] == Spectrum({1: 3}, 3)


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (MAF, {"unit": "chromosomes"}, "not copies"),
        (MAF, {"n": 3}, "lists 4 individuals"),
        (MAF, {"samples": ["p1", "p5"]}, "'p5'.*pass n="),
        (MAF, {"n": 9, "populations": {"p1": "a"}}, "5 individuals without a row"),
        (MAF, {"feature": "exon"}, "'variant' or 'gene'"),
        (MAF, {"individuals": "rows"}, "individuals= does not apply"),
        (MAF.replace("hg19", "GRCh38"), {}, "Line 4.*another genome build"),
        (MAF.replace(",p4", ","), {}, "Line 10.*names no sample"),
        (MAF.replace("Start_Position", "Begin"), {}, "no column 'Start_Position'"),
        (MAF[:-12], {}, "truncated"),
        ("a\tb\n1\t2", {"format": "maf"}, "Tumor_Sample_Barcode"),
        (EXPORT.replace("\n6,", "\nX,"), {"unit": "carriers"}, "unit='chromosomes'"),
        (EXPORT.replace("1,200", "201,200"), {}, "Line 2.*exceeds"),
        (EXPORT.replace("Source", "From"), {}, "no column 'Source'"),
        (EXPORT, {"populations": ["Martian"]}, "'Other'"),
        (EXPORT, {"samples": ["a"]}, "samples= does not apply"),
    ],
)
def test_bad_variant_table_is_refused_by_cause(text, options, cause, tmp_path):
    with pytest.raises(ValueError, match=cause):
        read(write(tmp_path, text), **options)


def test_export_counts_chromosomes_and_populations(tmp_path):
    path = write(tmp_path, EXPORT)
    alleles = read(path, unit="chromosomes")
    assert (alleles.unit, strata(alleles)) == ("chromosomes", {40: {1: 1}, 240: {1: 1, 2: 1, 9: 1}})
    assert read(path, populations=True) == {"Other": Spectrum({1: 2}, 12)}
    assert read(path, missing="absent", largest=5) == Spectrum({1: 3}, 120, largest=5)
    assert read(write(tmp_path, EXPORT.replace("\n6,", "\nX,"))) == alleles


@pytest.mark.parametrize("joint", [False, True])
def test_export_forecasts_as_the_true_allele_numbers_do(joint, tmp_path):
    rng = np.random.default_rng(0)
    position = np.arange(60_000)
    on_target = position % 600 < 540
    called = np.stack(
        [np.where(on_target, np.where(position < 45_000, 9000, 6000), 0), 0 * position + 1200]
    )
    seen = rng.binomial(called, rng.beta(0.15, 1500, position.size))
    sources = np.array(["", "gnomAD Exomes", "gnomAD Genomes", "gnomAD Exomes,gnomAD Genomes"])
    export = pd.DataFrame(
        {
            "Chromosome": 1,
            "Position": position,
            "Reference": "A",
            "Alternate": "C",
            "Source": sources[[1, 2] @ (seen > 0)],
            "Allele Count": seen.sum(axis=0),
            "Allele Number": (called * ((seen > 0) | joint)).sum(axis=0),
        }
    )[seen.any(axis=0)]
    export.to_csv(tmp_path / "a.csv", index=False)

    def forecast(data):
        return gfa.classical_estimates(data, 10_200).new.sel(estimator="jackknife2").item()

    truth = forecast(spectrum_from_calls(seen.sum(axis=0), called.sum(axis=0), 10_200))
    assert forecast(read(tmp_path / "a.csv", unit="chromosomes")) == pytest.approx(truth, rel=0.02)
    as_written = spectrum_from_calls(export["Allele Count"], export["Allele Number"], 10_200)
    assert joint or forecast(as_written) > 1.05 * truth

"""Variant tables exported from the gnomAD browser."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pymc_gibbsfa.data import Spectrum
from pymc_gibbsfa.data.calls import spectrum_from_calls
from pymc_gibbsfa.data.obstacles import find_obstacles
from pymc_gibbsfa.readers.tables.cells import is_missing, key
from pymc_gibbsfa.readers.tables.table import Table

SIGNATURE = ("allelecount", "allelenumber")
MEASURES = ("Allele Count", "Allele Number", "Homozygote Count")
SITE = ("Chromosome", "Position", "Reference", "Alternate")
CODING = "missense|synonymous|stop|start|frameshift|inframe|protein|splice.(?:donor|acceptor)"
TARGET_GAP = 12  # median gaps between exome variants; by chance, 1 gap in 4,000 is longer


def read_gnomad(
    table: Table,
    *,
    populations: bool | Iterable[str] = False,
    unit: str | None = None,
    missing: str = "strata",
) -> Spectrum | dict[str, Spectrum]:
    if unit not in (None, "individuals", "chromosomes"):
        raise ValueError(f"unit is 'carriers' or 'chromosomes', not {unit!r}.")
    if missing not in ("strata", "absent"):
        raise ValueError(f"missing is 'strata' or 'absent' for an export, not {missing!r}.")
    if (position := table.find_header(SIGNATURE)) is None:
        raise ValueError("It has no columns 'Allele Count' and 'Allele Number', as exports do.")
    table.skip(position)
    table.begin(header=True)
    groups = _groups(table, populations)
    if unit is None and not table.named(["homozygotecount"]):
        unit = "chromosomes"
    measures = MEASURES[:2] if unit == "chromosomes" else MEASURES
    columns = {x: [table.need(f"{name} {x}".strip()) for name in measures] for x in groups}
    site = [table.need(name) for name in SITE]
    source, total = table.need("Source"), table.need("Allele Number")
    filters = table.named(["filtersexomes", "filtersgenomes"]) or table.named(["filtersjoint"])
    counted = [i for group in columns.values() for i in group]
    effects = table.named(["annotation", "vepannotation"])
    frame = table.frame([*site, source, total, *filters, *effects, *counted])
    frame = _passing(table, frame, site, filters)
    chromosomes = frame[site[0]].str.upper().str.removeprefix("CHR")
    if unit != "chromosomes" and (haploid := chromosomes.isin(["X", "Y", "M", "MT"])).any():
        if unit == "individuals":
            complaint = "holds {}, where alleles do not tell carriers. Pass unit='chromosomes'."
            table.refuse(frame[site[0]], haploid, complaint)
        table.notes.append("Counted chromosomes, since off the autosomes alleles tell no carriers.")
        columns = {group: positions[:2] for group, positions in columns.items()}
    sources = frame[source].map(key)
    unknown = ~sources.str.contains("exome|genome|exac")
    table.refuse(frame[source], unknown, "holds {}, which names neither exomes nor genomes.")
    sites = pd.DataFrame(
        {
            "chromosome": chromosomes,
            "position": table.counts(frame[site[1]]),
            "exomes": sources.str.contains("exome"),
            "genomes": sources.str.contains("genome"),
            "coding": frame[effects[0]].str.contains(CODING, case=False) if effects else False,
        }
    )
    if repair := _depends_on_source(table, sites, table.counts(frame[total])):
        table.notes.append(
            f"Allele Number was raised at {(sites.exomes != sites.genomes).sum():,} variants seen "
            "only in exomes or only in genomes, since the export omits the other source there."
        )
    results = {}
    for group, positions in columns.items():
        alleles, called, *homozygotes = (table.counts(frame[i]) for i in positions)
        column = frame[positions[0]]
        table.refuse(column, alleles > called, "holds {}, which exceeds its Allele Number.")
        if repair:
            called = called + _omitted_alleles(sites, called)
        if homozygotes:
            table.refuse(column, 2 * homozygotes[0] > alleles, "is less than its homozygotes have.")
            alleles, called = alleles - homozygotes[0], (called + 1) // 2
        if missing == "absent":
            called = np.full_like(called, called.max())
        if called.any() or populations is not True:
            results[group] = _spectrum(table, alleles, called, group, bool(homozygotes))
    return results if populations is not False else results[""]


def _spectrum(table: Table, seen: NDArray, called: NDArray, group: str, people: bool) -> Spectrum:
    unit = "individuals" if people else "chromosomes"
    data = spectrum_from_calls(seen, called, int(called.max()), unit=unit)
    summary = f"Read a gnomAD export{', population ' * bool(group)}{group}."
    data.report = table.report(summary, find_obstacles(data))
    if absent := int((seen == 0).sum()):
        set_aside = {**data.report.set_aside, "variant without a carrier": absent}
        data.report = replace(data.report, set_aside=set_aside)
    return data


def _groups(table: Table, populations: bool | Iterable[str]) -> list[str]:
    if populations is False:
        return [""]
    matches = (re.fullmatch(r"allele.?number.?(.+)", name, re.IGNORECASE) for name in table.names)
    present = {key(match[1]): match[1] for match in matches if match}
    if not present:
        raise ValueError("It has no columns by population, such as 'Allele Number East Asian'.")
    if populations is True:
        return list(present.values())
    wanted = list(populations) if isinstance(populations, list | tuple | set) else [populations]
    if not wanted or any(key(str(name)) not in present for name in wanted):
        raise ValueError(f"populations= is True, or some of {list(present.values())}.")
    return [str(name) for name in wanted]


def _passing(
    table: Table, frame: pd.DataFrame, site: list[int], filters: list[int]
) -> pd.DataFrame:
    """Each variant once, if a source passes it."""
    verdicts = frame[filters]
    passed = verdicts.map(lambda x: key(x) == "pass").any(axis=1)
    passed |= verdicts.map(is_missing).all(axis=1)
    table.set_aside["variant that failed its filters"] = int((~passed).sum())
    if not passed.any():
        raise ValueError("No variant passes its filters.")
    repeated = frame[passed].duplicated(site)  # the exports of neighbouring genes overlap
    table.set_aside["repeated variant"] = int(repeated.sum())
    return frame[passed][~repeated]


def _depends_on_source(table: Table, sites: pd.DataFrame, called: NDArray) -> bool:
    """Before gnomAD 4.1, Allele Number counts only the sources in which the variant was seen."""
    both, one = sites.exomes & sites.genomes, sites.exomes != sites.genomes
    if not (sites.exomes.any() and sites.genomes.any() and one.any()):
        return False
    if both.any():
        return called[one].max() < 0.98 * called[both].max()
    return not table.named(["filtersjoint"])


def _omitted_alleles(sites: pd.DataFrame, called: NDArray) -> NDArray[np.int64]:
    """What the source that did not see a variant had called there, judged by its neighbours.

    Genomes cover all sites about equally. Exomes cover only their targets, so they count at a site
    that is coding, or has exome variants close by on both sides.
    """
    omitted = np.zeros(len(sites))
    for rows in sites.groupby("chromosome").indices.values():
        rows = rows[np.argsort(sites.position.to_numpy()[rows], kind="stable")]
        position, exomes, genomes, coding = (
            sites[name].to_numpy()[rows] for name in ("position", "exomes", "genomes", "coding")
        )
        here = called[rows]
        if not (exomes.any() and genomes.any()):
            continue
        if exomes.all():
            in_genomes = max(here[genomes].max() - here[~genomes].max(initial=0), 0)
        else:
            in_genomes = np.median(here[~exomes])
        anchors, in_exomes = position[exomes], (here - in_genomes * genomes)[exomes].clip(0)
        bounds = np.concatenate([[-np.inf], anchors, [np.inf]])
        after = bounds[np.searchsorted(bounds, position, "left")]
        before = bounds[np.searchsorted(bounds, position, "right") - 1]
        gaps = np.diff(np.unique(anchors))
        captured = coding | (after - before <= TARGET_GAP * (np.median(gaps) if gaps.size else 0))
        nearby = np.interp(position, anchors, in_exomes) * captured
        omitted[rows] = in_genomes * ~genomes + nearby * ~exomes
    # The estimate must not make a cohort larger than any that the export shows.
    both = (sites.exomes & sites.genomes).to_numpy()
    most = called[both].max() if both.any() else np.inf
    return np.minimum(omitted, np.maximum(most - called, 0)).round().astype(np.int64)

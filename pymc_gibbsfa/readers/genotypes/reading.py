"""One call's plan: its files opened, its options checked against them, and its tally."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from pymc_gibbsfa.readers.genotypes.catalogue import Catalogue, variant_keys
from pymc_gibbsfa.readers.genotypes.choices import Choices, check_choices, with_whole_numbers
from pymc_gibbsfa.readers.genotypes.classes import check_classes
from pymc_gibbsfa.readers.genotypes.counters import count, info_counts
from pymc_gibbsfa.readers.genotypes.formats import open_source
from pymc_gibbsfa.readers.genotypes.groups import group_fields, group_samples
from pymc_gibbsfa.readers.genotypes.regions import plain_name
from pymc_gibbsfa.readers.genotypes.schedule import Workers
from pymc_gibbsfa.readers.genotypes.selection import EXCLUDED, Seen, select
from pymc_gibbsfa.readers.genotypes.source import Batch, Source, pack
from pymc_gibbsfa.readers.genotypes.tally import Tallier, Tally
from pymc_gibbsfa.readers.paths import local_path
from pymc_gibbsfa.readers.samples import as_list, some


class Reading:
    def __init__(
        self, paths: Sequence[Path], format: str | None, options: Mapping[str, Any]
    ) -> None:
        options = with_whole_numbers(options)
        self.options, self.choices, self.notes = options, check_choices(options), list[str]()
        self.workers = Workers(
            options.get("cores"), options.get("client"), options.get("progressbar", True)
        )
        self.sources = [open_source(path, format) for path in paths]
        self.has_calls = any(source.samples for source in self.sources)
        samples, populations = options.get("samples"), options.get("populations")
        if self.has_calls:
            self._refuse(["n"], "files with genotypes, whose samples are counted")
            self.groups = group_samples(self.sources, samples, populations, self.notes)
            self.choices.unit = self.choices.unit or "individuals"
        else:
            self.groups = group_fields(self.sources, populations)
            self._refuse(["samples", "min_gq", "min_dp"], f"{paths[0]}, which has no samples")
            self._choose_unit_of_fields()
        if populations is not None:
            self._refuse(["n"], "several populations")
        if self.choices.private and (len(self.groups) < 2 or populations is True):
            raise ValueError("private=True needs two or more named populations to compare.")
        for source in self.sources:
            if self.choices.classes is not None:
                check_classes(source, self.choices.classes)
            for key in set(self.choices.floors) - source.call_fields:
                raise ValueError(f"min_{key.lower()}= needs {key}, which {source.path} lacks.")
        if "exclude" in options:
            self.choices.catalogue = self._read_catalogue(as_list(options["exclude"]))

    def tally(self) -> Tally:
        total = self._count()
        if total.evidence.lacks_calls:
            raise ValueError(
                f"No sample is called at any variant that is kept from {self.sources[0].path}. "
                "Dosages, likelihoods and gVCFs that were only combined need to be genotyped "
                "first. For AC and AN alone, drop the samples with bcftools view -G."
            )
        if self.choices.missing is None and total.evidence.looks_merged:
            self.choices.missing = "merged"
            self.notes.append(
                "Hardly any call is the reference, as in a merge of single-sample files, so "
                "missing calls count as the reference. If they are unknown, pass missing='strata'."
            )
            total = self._count()
        if self.choices.regions and not total.seen.records:
            raise ValueError(
                f"No record of {self.sources[0].path} lies in regions=. Check the names of the "
                "chromosomes, and the build of the genome."
            )
        if self.choices.exclude_regions and not total.seen.set_aside[EXCLUDED]:
            self.notes.append("No variant lies in exclude_regions=.")
        catalogue = self.choices.catalogue
        if catalogue and (unlisted := sorted(total.seen.chromosomes - catalogue.chromosomes)):
            if len(unlisted) == len(total.seen.chromosomes):
                raise ValueError(
                    f"The catalogue in exclude= has no variant on {some(unlisted, 5)}. Its "
                    f"chromosomes are {some(sorted(catalogue.chromosomes), 5)}."
                )
            self.notes.append(f"The catalogue has no variant on chromosome {some(unlisted, 5)}.")
        return total

    def _count(self) -> Tally:
        total, job = Tally(), partial(Tallier, groups=self.groups, choices=self.choices)
        for part in self.workers.run(job, self.sources, self.choices.regions):
            total += part
        return total

    def _refuse(self, names: list[str], what: str) -> None:
        for name in set(names) & set(self.options):
            raise ValueError(f"{name}= does not apply to {what}.")

    def _choose_unit_of_fields(self) -> None:
        tells_carriers = all(len(fields) == 3 for fields in self.groups.values())
        if not tells_carriers and self.choices.unit == "individuals":
            raise ValueError(
                f"{self.sources[0].path} has neither samples nor counts of homozygotes (nhomalt), "
                "so it does not tell the number of carriers. Pass unit='chromosomes'."
            )
        self.choices.unit = self.choices.unit or (
            "individuals" if tells_carriers else "chromosomes"
        )

    def _read_catalogue(self, paths: list) -> Catalogue:
        if not paths:
            raise ValueError("exclude= is empty.")
        sources = [open_source(local_path(path), None) for path in paths]
        parts = list(self.workers.run(_Lister, sources, None))
        keys = [keys for part in parts for keys in part[0]]
        if not sum(map(len, keys)):
            raise ValueError(f"The catalogue {paths[0]} has no variant that passes its filters.")
        return Catalogue(keys, set().union(*(part[1] for part in parts)))


class _Lister:
    """The variants of a catalogue: those that pass, unless it says that nobody has them."""

    def __init__(self, source: Source) -> None:
        self.everyone = pack(np.ones(len(source.samples), bool))
        self.result: tuple[list, set[str]] = [], set()

    def add(self, batch: Batch) -> None:
        alts = select(batch, Choices(), Seen())
        if len(alts) and batch.source.samples:
            alts = alts[count(batch.calls(alts, {}, fold=True).carried, self.everyone) > 0]
        elif "AC" in batch.source.info_fields:
            alts = alts[info_counts(batch, alts, "AC") != 0]
        self.result[0].append(variant_keys(batch, alts).ravel())
        self.result[1].update(map(plain_name, set(batch.standard_chromosomes)))

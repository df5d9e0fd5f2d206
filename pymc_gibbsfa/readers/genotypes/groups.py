"""Who is counted together: all samples, some of them, or each population."""

import re
from collections.abc import Sequence
from typing import Any

from pymc_gibbsfa.readers.genotypes.source import Source
from pymc_gibbsfa.readers.samples import as_list, as_panel, as_samples, rows_by_population, some

type Groups = dict[Any, list[str]]  # the key is None without populations


def group_samples(
    sources: Sequence[Source], samples: Any, populations: Any, notes: list[str]
) -> Groups:
    """The names in each group, in the order of the first file."""
    first, names = sources[0], sources[0].samples
    if samples is not None:
        wanted = set(as_samples(samples))
        for source in sources:
            if unknown := sorted(wanted - set(source.samples)):
                raise ValueError(
                    f"{source.path} lacks {len(unknown):,} of the samples: {some(unknown, 5)}. "
                    f"Its own are {some(source.samples, 3)}."
                )
        names = [name for name in names if name in wanted]
        notes.append(f"Kept {len(names):,} of {len(first.samples):,} samples.")
    else:
        for source in sources[1:]:
            if unshared := sorted(set(names) ^ set(source.samples)):
                raise ValueError(
                    f"{first.path} and {source.path} have different samples: {some(unshared, 5)} "
                    "in only one. A list of files holds other variants of the same samples. Pass "
                    "the shared ones as samples=, or join cohorts with bcftools merge."
                )
    if populations is None:
        return {None: names}
    rows, remarks = rows_by_population(names, as_panel(populations), first.samples)
    notes += remarks
    return {population: [names[row] for row in part] for population, part in rows.items()}


def group_fields(sources: Sequence[Source], populations: Any) -> Groups:
    """For files without genotypes: each group's fields of alleles, called and homozygotes."""
    declared = [x for x in sources[0].info_fields if all(x in y.info_fields for y in sources)]
    found: Groups = {}
    for key in declared:
        if match := re.fullmatch(r"AN|AN_(.+)|(.+)_AN", key):
            name = match[1] or match[2]
            form = key[:-2] + "{}" if match[2] else "{}" + key[2:]
            fields = [form.format("AC"), key, form.format("nhomalt")]
            # The most frequent population differs from one variant to the next.
            if fields[0] in declared and not re.search("popmax|grpmax", key):
                found[name] = [field for field in fields if field in declared]
    names = [name for name in found if name is not None]
    if populations is None and None not in found:
        hint = f" For counts by population, pass populations= from {some(names)}." * bool(names)
        raise ValueError(
            f"{sources[0].path} has no samples, and its header declares no AC and AN, so it does "
            f"not tell how often a variant was seen.{hint}"
        )
    wanted = names if populations is True else as_list(populations)
    if not wanted or hasattr(populations, "items") or any(name not in found for name in wanted):
        raise ValueError(
            f"{sources[0].path} has no samples, so populations= is True, or names groups with "
            f"fields such as AC_afr and AN_afr. It has {some(sorted(names, key=len), 20)}."
        )
    return {name: found[name] for name in wanted}

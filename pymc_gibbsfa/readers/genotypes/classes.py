"""Classes of variants, from an INFO field such as "VT", or a part of one: "CSQ/Consequence"."""

import re
from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from pymc_gibbsfa.readers.genotypes.source import Batch, Source
from pymc_gibbsfa.readers.samples import some

NO_CLASS = "."
ESCAPE = re.compile("%(3A|3B|3D|25|2C|0D|0A|09)")  # the characters that VCF 4.3 percent-encodes


def check_classes(source: Source, classes: str) -> None:
    key, _, part = classes.partition("/")
    if key not in source.info_fields:
        raise ValueError(
            f"{source.path} declares no INFO field {key!r}. It has {some(source.info_fields)}."
        )
    parts = _parts(source, key)
    if (part or parts) and part not in parts:
        raise ValueError(
            f"{source.path}: classes='{key}/...' takes a part of the annotation that the header "
            f"lists for {key}. It lists {some(parts)}."
        )


def classify(batch: Batch, alts: NDArray, classes: str) -> dict[str, NDArray]:
    """The places in ``alts`` of each class's variants. One with several values is in each class."""
    key, _, part = classes.partition("/")
    values, numbers = batch.info(key, batch.row_of[alts]), batch.number_of[alts].tolist()
    if part:
        labels = _annotated(batch, alts, values, _parts(batch.source, key), part)
    elif (first := {"A": 1, "R": 0}.get(batch.source.info_fields[key].number)) is None:
        labels = [(value or "").split(",") for value in values]
    else:
        pairs = zip(values, numbers, strict=True)
        labels = [(value or "").split(",")[number - first :][:1] for value, number in pairs]
    members = defaultdict(list)
    for place, names in enumerate(labels):
        names = [ESCAPE.sub(lambda x: chr(int(x[1], 16)), name) for name in names]
        for name in set(names) - {"", NO_CLASS} or [NO_CLASS]:
            members[name].append(place)
    return {name: np.array(places) for name, places in members.items()}


def _parts(source: Source, key: str) -> list[str]:
    """VEP, SnpEff and bcftools csq name the parts of an annotation in its description."""
    description = source.info_fields[key].description
    if not re.search(r"(Format|annotations): ", description) or "|" not in description:
        return []
    return [name.strip(" '[]") for name in description.rpartition(": ")[2].split("|")]


def _annotated(
    batch: Batch, alts: NDArray, values: list[str | None], parts: list[str], part: str
) -> list[list[str]]:
    labels, place = [], parts.index(part)
    by_number = "ALLELE_NUM" in parts
    column = parts.index("ALLELE_NUM") if by_number else 0
    for alt, value in zip(alts.tolist(), values, strict=True):
        row, number = batch.row_of[alt], batch.number_of[alt]
        entries = [entry.split("|") for entry in value.split(",")] if value else []
        if entries and batch.alts[row] > 1:
            if not by_number and parts[0] != "Allele":
                raise batch.fault(
                    row, "has annotations that name no allele. Split it with bcftools norm -m-."
                )
            names = _allele_names(batch, np.arange(batch.alts[row]) + alt - number + 1, entries)
            name = str(number) if by_number else names[number - 1]
            entries = [cells for cells in entries if cells[column : column + 1] == [name]]
        labels.append([x for cells in entries for x in "".join(cells[place:][:1]).split("&")])
    return labels


def _allele_names(batch: Batch, alts: NDArray, entries: list[list[str]]) -> list[str]:
    """SnpEff writes an ALT as it is. VEP drops the base that the alleles of an indel share."""
    refs, names = batch.alleles(alts)
    bases = [name for name in [refs[0], *names] if name != "*"]
    is_padded = len({name[:1] for name in bases}) == 1 and len(set(map(len, bases))) > 1
    if is_padded and not {cells[0] for cells in entries} <= set(names):
        return [name[1:] or "-" for name in names]
    return names

"""The header of a VCF, a BCF or a pvar."""

import re
from collections.abc import Iterable, Iterator

from pymc_gibbsfa.readers.genotypes.source import Field, Source

DECLARATION = re.compile(r"##(INFO|FORMAT|FILTER|contig)=<(.*)>\s*$")
ENTRY = re.compile(r'(\w+)=(?:"((?:[^"\\]|\\.)*)"|([^,]*))')


def declarations(lines: Iterable[str]) -> Iterator[tuple[str, dict[str, str]]]:
    for line in lines:
        if match := DECLARATION.match(line):
            entries = {key: quoted or bare for key, quoted, bare in ENTRY.findall(match[2])}
            if "ID" in entries:
                yield match[1], entries


def declare_fields(source: Source, lines: Iterable[str]) -> None:
    for kind, entries in declarations(lines):
        if kind == "INFO":
            facts = Field(entries.get("Number", "."), entries.get("Description", ""))
            source.info_fields[entries["ID"]] = facts
        elif kind == "FORMAT":
            source.call_fields.add(entries["ID"])

"""Find the parts of a bgzipped file that hold some regions, from its CSI or tabix index."""

import gzip
import struct
import zlib
from collections.abc import Iterator, Mapping
from io import BytesIO
from pathlib import Path

import numpy as np

from pymc_gibbsfa.readers.genotypes.regions import Regions
from pymc_gibbsfa.readers.genotypes.stream import Span

GAP = 2**18  # bytes that are quicker to read than to seek over


def indexed_spans(path: Path, regions: Regions, contigs: Mapping[int, str]) -> list[Span] | None:
    """None if there is no index that is readable and as new as the file."""
    for index in (path.with_name(path.name + suffix) for suffix in (".csi", ".tbi")):
        if index.is_file() and index.stat().st_mtime >= path.stat().st_mtime:
            try:
                chunks = sorted(_chunks(gzip.decompress(index.read_bytes()), regions, contigs))
            except (OSError, EOFError, KeyError, struct.error, zlib.error):
                continue
            merged: list[list[int]] = []
            for start, end in chunks:
                if merged and (start >> 16) <= (merged[-1][1] >> 16) + GAP:
                    merged[-1][1] = max(merged[-1][1], end)
                else:
                    merged.append([start, end])
            # A virtual offset is a block's offset, and then 16 bits for the offset within it.
            return [Span(a >> 16, b >> 16, a & 0xFFFF, (b & 0xFFFF) - 1) for a, b in merged]
    return None


def _chunks(data: bytes, regions: Regions, contigs: Mapping[int, str]) -> Iterator[tuple[int, int]]:
    file = BytesIO(data)

    def take(layout: str) -> tuple:
        return struct.unpack("<" + layout, file.read(struct.calcsize("<" + layout)))

    if is_csi := {b"CSI\1": True, b"TBI\1": False}[file.read(4)]:
        shift, depth, length = take("iii")
        names, (count,) = file.read(length)[28:], take("i")
    else:
        shift, depth, (count, *_, length) = 14, 5, take("8i")
        names = file.read(length)
    if names:
        contigs = dict(enumerate(names.decode(errors="replace").split("\0")))
    for contig in range(count):
        starts, ends = regions.on(contigs.get(contig, ""))
        for _ in range(*take("i")):
            number, *_, chunks = take("IQi" if is_csi else "Ii")
            offsets = take(f"{2 * chunks}Q")
            level = ((7 * number + 1).bit_length() - 1) // 3
            if level > depth:  # this bin holds statistics
                continue
            width = 1 << shift + 3 * (depth - level)
            first = (number - (8**level - 1) // 7) * width
            nearest = np.searchsorted(ends, first)
            if nearest < len(starts) and starts[nearest] <= first + width:
                yield from zip(offsets[::2], offsets[1::2], strict=True)
        if not is_csi:
            file.seek(8 * take("i")[0], 1)

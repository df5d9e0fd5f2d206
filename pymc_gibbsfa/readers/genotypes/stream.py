"""The bytes of a plain, gzip or bgzip file, in spans that can be read side by side."""

import math
import re
from collections.abc import Iterator
from gzip import BadGzipFile
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, Protocol, Self

import numpy as np
from isal import igzip, igzip_lib
from numpy.typing import NDArray

from pymc_gibbsfa.readers.genotypes.source import BATCH_BYTES

BLOCK_HEADER = re.compile(rb"\x1f\x8b\x08\x04.{6}\x06\x00BC\x02\x00(..)", re.DOTALL)
END_MARKER = bytes.fromhex("1f8b08040000000000ff0600424302001b0003000000000000000000")
LARGEST_BLOCK = 2**16
SMALLEST_SPAN, LARGEST_SPAN = 2**18, 2**27
INCOMPLETE = "Look for an incomplete download or copy."


class Span(NamedTuple):
    """The records that start between two offsets in a file, or at the second.

    ``skip`` is the distance from the first offset to a record, after decompression, if that is
    known. ``extra`` moves the end in the same way.
    """

    start: int
    stop: int
    skip: int | None
    extra: int = 0

    @property
    def size(self) -> int:
        return self.stop - self.start


class Framing(Protocol):
    """How a format's records are found. ``finished`` says that no more data follows."""

    def first_record(self, data: bytes, finished: bool) -> int:
        """The first offset after 0 at which a record starts. Negative if it needs more data."""

    def record_ends(self, data: bytes, finished: bool) -> NDArray: ...


class Stream:
    """A window, ``data``, that starts ``base`` bytes into the decompressed span."""

    def __init__(self, path: Path, span: Span | None = None) -> None:
        self.path, self.size = path, path.stat().st_size
        self.span = span or Span(0, self.size, 0)
        self.file = path.open("rb")
        magic = self.file.read(18)
        self.blocked = bool(BLOCK_HEADER.match(magic))
        self.gzip = igzip.open(self.file) if magic[:2] == b"\x1f\x8b" and not self.blocked else None
        self.file.seek(self.span.start)
        self.data, self.base, self.limit, self.finished = b"", 0, math.inf, False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.file.close()

    def more(self, amount: int = BATCH_BYTES) -> None:
        at, amount = self.file.tell(), max(amount, len(self.data))
        if self.gzip is None and at >= self.span.stop and self.limit == math.inf:
            self.limit = self.base + len(self.data) + self.span.extra
        stop = self.span.stop if at < self.span.stop else self.size
        if self.limit < math.inf:  # only the rest of a record is wanted
            amount = max(LARGEST_BLOCK, len(self.data))
        try:
            if self.gzip is not None:
                chunk = self.gzip.read(amount)
            elif self.blocked:
                chunk = igzip.decompress(self._read_blocks(amount, stop))
            else:
                chunk = self.file.read(min(amount, stop - at))
        except (EOFError, BadGzipFile, igzip_lib.IsalError) as error:  # type: ignore[misc]
            raise ValueError(
                f"{self.path} is cut short or corrupt between bytes {at:,} and "
                f"{self.file.tell():,} ({error}). {INCOMPLETE}"
            ) from error
        self.data += chunk
        self.finished = not chunk if self.gzip else at >= self.size

    def drop(self, count: int) -> None:
        while len(self.data) < count and not self.finished:
            self.more()
        self.data, self.base = self.data[count:], self.base + count

    def _read_blocks(self, amount: int, stop: int) -> bytes:
        blocks, at = [], self.file.tell()
        while amount > 0 and at < stop:
            if not (header := BLOCK_HEADER.match(self.file.read(18))):
                raise EOFError(f"no bgzip block starts at byte {at:,}")
            size = int.from_bytes(header[1], "little") + 1
            blocks += [header[0], self.file.read(max(size - 18, 0))]
            amount, at = amount - int.from_bytes(blocks[-1][-4:], "little"), at + size
        if at > stop:
            raise EOFError("a bgzip block is longer than the room for it")
        return b"".join(blocks)

    def check_end(self) -> None:
        """bgzip closes a file with an empty block, so a cut between two blocks shows."""
        if self.blocked:
            self.file.seek(max(self.size - len(END_MARKER), 0))
            if self.file.read() != END_MARKER:
                raise ValueError(
                    f"{self.path} is cut short at byte {self.size:,}: bgzip's end-of-file marker "
                    f"is missing. {INCOMPLETE}"
                )

    def split(self, span: Span, size: int, after: int) -> list[Span]:
        """Spans of about that size. None but the first starts before the offset ``after``."""
        if self.gzip is not None:
            return [span]
        size, cuts = int(np.clip(size, SMALLEST_SPAN, LARGEST_SPAN)), {span.start, span.stop}
        for cut in range(max(span.start + size, after), span.stop - size // 2, size):
            self.file.seek(cut)
            if not self.blocked:
                cuts.add(cut)
            elif header := BLOCK_HEADER.search(self.file.read(min(LARGEST_BLOCK, span.stop - cut))):
                cuts.add(cut + header.start())
        return [
            Span(a, b, span.skip if a == span.start else None, span.extra * (b == span.stop))
            for a, b in pairwise(sorted(cuts))
        ] or [span]


def read_records(path: Path, span: Span, framing: Framing) -> Iterator[tuple[bytes, NDArray, int]]:
    """Yield data, the ends of the span's whole records in it, and the bytes of file it took."""
    with Stream(path, span) as stream:
        skip, done = span.skip, span.start
        while skip is None or skip < 0:
            stream.more()
            skip = framing.first_record(stream.data, stream.finished)
        stream.drop(skip)
        while True:
            ends = framing.record_ends(stream.data, stream.finished)
            # The record after the span is framed too, lest the next span pass over a broken one.
            if len(ends) and stream.base > stream.limit:
                return
            if len(ends):
                ends = ends[: np.searchsorted(ends, stream.limit - stream.base, "right") + 1]
                at = min(stream.file.tell(), span.stop)
                yield stream.data, ends, at - done
                stream.drop(int(ends[-1]))
                done = at
            elif not stream.finished:
                stream.more()
            elif stream.data:
                raise ValueError(
                    f"{path} is cut short at byte {stream.size:,}, inside a record. {INCOMPLETE}"
                )
            else:
                return

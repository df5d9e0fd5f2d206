"""Split a text file into rows of cells."""

import bz2
import codecs
import csv
import gzip
import lzma
import zlib
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TextIO

import numpy as np

Row = tuple[int, list[str]]  # the number of its line, and its cells

OPENERS: dict[str, Any] = {".gz": gzip.open, ".bgz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
SEPARATORS = "\t;,|"
LINES_TO_JUDGE = 40
BLOCK_CHARACTERS = 2**22


@contextmanager
def open_text(path: Path, encoding: str | None) -> Iterator[TextIO]:
    """Open a file that may be compressed, and name the cause if its bytes are no text."""
    try:
        codecs.lookup(encoding or "utf-8")
    except LookupError:
        raise ValueError(f"There is no encoding {encoding!r}.") from None
    opener = OPENERS.get(path.suffix.lower(), open)
    try:
        with opener(path, "rt", encoding=encoding or "utf-8-sig") as file:
            yield file
    except UnicodeError as error:
        raise ValueError(
            f"It is not {encoding or 'UTF-8'} text ({error}). Name its encoding, such as "
            "encoding='cp1252' or encoding='utf-16', or save it as UTF-8."
        ) from None
    except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
        if getattr(error, "errno", None):  # the system's fault, not the content's
            raise
        raise ValueError(f"It is truncated, or not a valid {path.suffix} file: {error}.") from None


@dataclass(frozen=True)
class Block:
    """Consecutive lines, none of them a comment."""

    data: bytes  # in UTF-8
    numbers: range
    sep: str

    @cached_property
    def lines(self) -> list[str]:
        return [line.decode() for line in self.data.splitlines(keepends=True)]


class TextRows(Iterator[Row]):
    """Rows as they are written. pandas would pad a short one, and so hide a truncated file."""

    def __init__(self, file: TextIO, sep: str | None) -> None:
        self._file, self._line = file, 0
        self._ahead: deque[str] = deque()
        telling: list[str] = []
        while len(telling) < LINES_TO_JUDGE and (line := file.readline()):
            self._ahead.append(line)
            if line.strip(SEPARATORS + " \n") and not line.startswith("#"):
                telling.append(line)
        self._sep = _separator(telling) if sep is None else sep
        if len(self._sep) != 1 or self._sep in '"\r\n':
            raise ValueError(f"sep is one character, or ' ' for any white space, not {sep!r}.")
        self._reader = _reader(iter(self._next_line, ""), self._sep, strict=True)

    def __next__(self) -> Row:
        start = self._line + 1
        try:
            return start, next(self._reader)
        except csv.Error as error:
            raise ValueError(f"Line {start} has a stray quote, or is cut short: {error}.") from None

    def take_blocks[Part](
        self, parse: Callable[[Block], Part | None]
    ) -> Iterator[tuple[Part, int]]:
        """Yield each block parsed, with its last line. The first that is not stays for ``next``."""
        while self._sep != " " and (data := self._read_block()):
            codes = np.frombuffer(data, np.uint8)
            firsts = data[:1] + codes[np.flatnonzero(codes[:-1] == ord("\n")) + 1].tobytes()
            block = Block(data, range(self._line + 1, self._line + 1 + len(firsts)), self._sep)
            if b"#" in firsts or b" " in firsts or b"\0" in data or (part := parse(block)) is None:
                self._ahead.extend(block.lines)
                return
            self._line += len(firsts)
            yield part, self._line

    def _read_block(self) -> bytes:
        texts = [*self._ahead, self._file.read(BLOCK_CHARACTERS), self._file.readline()]
        self._ahead.clear()
        return "".join(texts).encode()

    def _next_line(self) -> str:
        line = self._ahead.popleft() if self._ahead else self._file.readline()
        self._line += 1
        if "\0" in line:
            raise ValueError(
                f"Line {self._line} holds NUL bytes, so the file is damaged, not text, or in "
                "another encoding. For UTF-16 pass encoding='utf-16-le'."
            )
        # A stray quote in a comment must not swallow the lines that follow.
        return line.replace('"', "") if line.startswith("#") else line


def _reader(lines: Iterable[str], sep: str, strict: bool = False) -> Any:
    if sep == " ":
        lines = (" ".join(line.split()) for line in lines)
    return csv.reader(lines, delimiter=sep, skipinitialspace=True, strict=strict)


def _separator(lines: list[str]) -> str:
    """The one that splits most lines alike. Names hold spaces, so those come last."""

    def agreement(sep: str) -> float:
        try:
            widths = Counter(len(cells) for cells in _reader(lines, sep) if len(cells) > 1)
        except csv.Error:  # a whole line is too long for one cell
            return 0
        # Tabs are rare within cells, and some programs drop those that end a line.
        alike = widths.total() if sep == "\t" else max(widths.values(), default=0)
        return alike / max(len(lines), 1)

    best = max((x for x in SEPARATORS if any(x in y for y in lines)), key=agreement, default="\t")
    if (score := agreement(best)) >= 0.5:
        return best
    return " " if agreement(" ") > 0.5 else best if score > 0.3 else "\t"

"""Split a text file into rows of cells."""

import bz2
import codecs
import csv
import gzip
import lzma
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

Row = tuple[int, list[str]]  # the number of its line, and its cells

OPENERS: dict[str, Any] = {".gz": gzip.open, ".bgz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
SEPARATORS = "\t;,|"
LINES_TO_JUDGE = 40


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


def split_lines(lines: Iterator[str], sep: str | None) -> Iterator[Row]:
    """Rows as they are written. pandas would pad a short one, and so hide a truncated file."""
    first, telling = [], []
    for line in lines:
        first.append(line)
        if "\0" in line:
            raise ValueError(
                "It holds NUL bytes, so it is damaged, not text, or in another encoding. "
                "For UTF-16 pass encoding='utf-16-le'."
            )
        if line.strip(SEPARATORS + " \n") and not line.startswith("#"):
            telling.append(line)
        if len(telling) == LINES_TO_JUDGE:
            break
    sep = _separator(telling) if sep is None else sep
    if len(sep) != 1:
        raise ValueError(f"sep is one character, or ' ' for any white space, not {sep!r}.")
    # A stray quote in a comment must not swallow the lines that follow.
    lines = (x.replace('"', "") if x[0] == "#" else x for x in chain(first, lines))
    reader, start = _reader(lines, sep, strict=True), 1
    try:
        for cells in reader:
            yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"Line {start} has a stray quote, or is cut short: {error}.") from None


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

    best = max(SEPARATORS, key=agreement)
    return (
        " " if agreement(best) < 0.5 < agreement(" ") else best if agreement(best) > 0.3 else "\t"
    )

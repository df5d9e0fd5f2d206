"""The file that a spectrum is saved in.

It is a table of counts. All else stands in lines of the form ``# key: JSON``, which pandas and R
skip as comments. Every version must stay readable; ``tests/reference`` holds a file of each.
"""

from __future__ import annotations

import gzip
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from pymc_gibbsfa.data.files import replacing
from pymc_gibbsfa.data.individuals import Individuals
from pymc_gibbsfa.data.nodes import frequency_nodes
from pymc_gibbsfa.data.report import Report

if TYPE_CHECKING:
    from pymc_gibbsfa.data.spectrum import Spectrum

SIGNATURE = "# pymc_gibbsfa spectrum version"
VERSION = 1
END = "# end"
COLUMNS = ["called", "frequency", "count"]
ROW_FIELDS = ["names", "features", "singletons", "call_rate", "weights"]
# Under these names the file would not read back, and might replace the genotypes it came from.
OTHER_FORMATS = r"\.(xls[xmb]?|ods|parquet|pq|zip|bgz|bz2|xz|zst|[vb]cf|bed|pgen|vcz|zarr)$"


def save(
    spectrum: Spectrum, path: str | PathLike[str], *, individuals: bool = True, weights: bool = True
) -> None:
    """Write a plain table that ``gfa.read`` reads back whole.

    A file at ``path`` is replaced only once the new one is complete.

    Parameters
    ----------
    path : path
        Cells are separated by tabs, or by commas in a ``.csv``. ``.gz`` compresses.
    individuals : bool, default True
        Keep the summary of each individual, with its name. Pass False to share the counts alone.
    weights : bool, default True
        Keep the part of that summary that only leave-one-out needs. It is most of the file.
    """
    name = Path(path).name.lower()
    if other := re.search(OTHER_FORMATS, name.removesuffix(".gz")):
        raise ValueError(f"A spectrum is saved as text, not {other[0]}. Use .tsv, .csv or .tsv.gz.")
    sep = "," if name.removesuffix(".gz").endswith(".csv") else "\t"
    lines = to_lines(spectrum, sep=sep, individuals=individuals, weights=weights)
    opener: Any = gzip.open if name.endswith(".gz") else open
    with replacing(path) as draft, opener(draft, "wt", encoding="ascii", newline="\n") as file:
        file.writelines(f"{line}\n" for line in lines)


def to_lines(
    spectrum: Spectrum, *, sep: str = "\t", individuals: bool = True, weights: bool = True
) -> Iterator[str]:
    yield f"{SIGNATURE} {VERSION}"
    yield _entry("kind", "partition" if spectrum.is_partition else "features")
    for key in ("n", "k", "unit", "largest"):
        yield _entry(key, getattr(spectrum, key))
    yield from (_entry("note", note) for note in spectrum.report.notes)
    yield from (_entry("set_aside", pair) for pair in spectrum.report.set_aside.items())
    yield from (_entry("obstacle", obstacle) for obstacle in spectrum.report.obstacles)
    yield sep.join(COLUMNS)
    for stratum in spectrum.strata:
        yield from (f"{stratum.n}{sep}{j}{sep}{count}" for j, count in stratum.counts.items())
    if individuals and (rows := spectrum.individuals):
        fields = [x for x in ROW_FIELDS if getattr(rows, x) is not None]
        fields = [x for x in fields if weights or x != "weights"]
        yield _entry("individuals", fields)
        for row in zip(*(getattr(rows, x) for x in fields), strict=True):
            yield _entry("individual", row)
    yield END


def _entry(key: str, value: Any) -> str:
    text = json.dumps(value, default=_plain)
    # Split at a comma within a name, the rest must not begin a formula in a spreadsheet.
    return f"# {key}: " + re.sub(r'[,;](?=[=+@"\\-])', lambda x: f"\\u{ord(x[0]):04x}", text)


def _plain(value: Any) -> Any:
    is_number = isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "biuf"
    return value.tolist() if is_number else str(value)


def from_lines(cls: type[Spectrum], lines: Iterable[str]) -> Spectrum:
    """The inverse of ``to_lines``."""
    entries: dict[str, list] = defaultdict(list)
    strata: dict[int, dict[int, int]] = defaultdict(dict)
    ended = False
    for number, line in enumerate(lines, 1):
        if not (line := line.strip()):
            continue
        if line.startswith(SIGNATURE):
            _check_version(line.removeprefix(SIGNATURE).strip())
        if ended:
            raise ValueError(f"Line {number} follows the end of the saved spectrum.")
        try:
            if entry := re.fullmatch(r"# (\w+): (.*)", line):
                entries[entry[1]].append(json.loads(entry[2]))
            elif not line.startswith("#") and (cells := re.split(r"[\s,;]+", line)) != COLUMNS:
                called, frequency, count = map(int, cells)
                strata[called][frequency] = count
        except ValueError:
            raise ValueError(
                f"Line {number} of the saved spectrum ({line[:40]!r}) was edited or cut short."
            ) from None
        ended = line == END
    if not ended:
        raise ValueError(f"The saved spectrum is cut short: its last line is not {END!r}.")
    try:
        return _assemble(cls, entries, strata)
    except (TypeError, ValueError) as error:
        raise ValueError(f"The saved spectrum is damaged: {error}") from None


def _check_version(version: str) -> None:
    if not version.isdecimal():
        raise ValueError(
            "The first line of the saved spectrum was changed, perhaps by a spreadsheet. "
            "Read the file as it was saved."
        )
    if int(version) > VERSION:
        raise ValueError(
            f"The spectrum was saved in format {version}, and this release reads formats up to "
            f"{VERSION}. Upgrade pymc-gibbsfa."
        )


def _assemble(cls: type[Spectrum], entries: dict[str, list], strata: dict[int, dict]) -> Spectrum:
    keys = ("kind", "n", "k", "unit", "largest")
    if wrong := [key for key in keys if len(entries[key]) != 1]:
        raise ValueError(f"it needs one line '# {wrong[0]}:'.")
    kind, n, k, unit, largest = (entries[key][0] for key in keys)
    if kind == "partition":
        spectrum = cls.partition(strata[n])
        spectrum.unit = unit
    elif kind == "features":
        parts = [cls(strata[size], size, largest=largest, unit=unit) for size in {n, *strata}]
        spectrum = cls.from_strata(parts, n)
    else:
        raise ValueError(f"its kind is {kind!r}, not 'features' or 'partition'.")
    if (spectrum.n, spectrum.k) != (n, k):
        raise ValueError(f"it states n={n}, k={k}; its rows give n={spectrum.n}, k={spectrum.k}.")
    notes, obstacles = tuple(entries["note"]), tuple(entries["obstacle"])
    spectrum.report = Report(notes, dict(entries["set_aside"]), obstacles)
    if entries["individuals"]:
        spectrum.individuals = _individuals(entries["individuals"][0], entries["individual"], n)
    return spectrum


def _individuals(fields: list[str], rows: list[list], n: int) -> Individuals:
    columns: dict[str, Any] = {
        field: np.fromiter(column, object) if field == "names" else np.array(column)
        for field, column in zip(fields, zip(*rows, strict=True), strict=True)
    }
    if len(rows) != n:
        raise ValueError(f"it lists {len(rows)} individuals, but n={n}.")
    if "weights" in columns and columns["weights"].shape[1:] != frequency_nodes(n).shape:
        raise ValueError("the weights of the individuals do not fit n.")
    return Individuals(**columns)

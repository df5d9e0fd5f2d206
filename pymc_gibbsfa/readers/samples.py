"""The options samples= and populations=, for genotypes and tables alike."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any


def tidy(text: str) -> str:
    """One spelling for text that looks the same."""
    text = unicodedata.normalize("NFC", text).replace("\u200b", "").replace("\ufeff", "")
    return " ".join(text.split())


def some(names: Iterable[str], most: int = 12) -> str:
    listed = list(names)
    return ", ".join(listed[:most] + ["..."] * (len(listed) > most)) or "none"


def as_list(values: Any) -> list:
    is_one = isinstance(values, str | PathLike) or not isinstance(values, Iterable)
    return [values] if is_one else list(values)


def as_samples(samples: Any) -> list[str]:
    """What a user passed as ``samples=``: names, or a file with one a line."""
    if isinstance(samples, str | PathLike):
        from pymc_gibbsfa.readers.tables.opening import text_lines

        if not Path(samples).expanduser().exists():
            raise FileNotFoundError(
                f"samples= is a list of names, or a file with one a line. There is no {samples}."
            )
        with text_lines(samples) as lines:
            samples = [line for line in lines if line.strip()]
    counts = Counter(tidy(str(name)) for name in as_list(samples))
    if not counts:
        raise ValueError("samples= is empty.")
    if counts.total() > len(counts):
        raise ValueError(f"samples= repeats {counts.most_common(1)[0][0]!r}.")
    return list(counts)


def as_panel(populations: Any) -> dict[str, Any]:
    """What a user passed as ``populations=``."""
    # Tables bring in pandas, which genotypes without a panel do not wait for.
    from pandas import isna

    from pymc_gibbsfa.readers.tables.panel import read_panel

    if isinstance(populations, str | PathLike):
        return read_panel(populations)
    if not hasattr(populations, "items"):
        raise ValueError("populations= is a panel file, or a mapping from sample to population.")
    return {tidy(str(name)): x for name, x in populations.items() if not isna(x)}


def rows_by_population(
    names: Sequence[str], panel: Mapping[str, Any], in_file: Iterable[str]
) -> tuple[dict[Any, list[int]], list[str]]:
    """Each population's places in ``names``, and notes on the samples that only one side has."""
    rows, notes = defaultdict(list), []
    for row, name in enumerate(names):
        if name in panel:
            rows[panel[name]].append(row)
    if not rows:
        raise ValueError(
            f"The panel names none of the samples: it has {some(panel, 3)}, and the file has "
            f"{some(names, 3)}."
        )
    if outside := [name for name in names if name not in panel]:
        notes.append(f"Left out {len(outside):,} samples not in the panel: {some(outside, 3)}.")
    if absent := sorted(panel.keys() - set(in_file)):
        notes.append(f"The file lacks {len(absent):,} samples of the panel: {some(absent, 3)}.")
    return dict(rows), notes

"""Tables of samples and their populations."""

from os import PathLike
from pathlib import Path


def read_panel(path: str | PathLike[str]) -> dict[str, str]:
    """From each sample's name to its population."""
    rows = [line.split() for line in Path(path).read_text(encoding="utf-8-sig").splitlines()]
    return {row[0]: row[1] for row in rows if row and row[0].lower() != "sample"}

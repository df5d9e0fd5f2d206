"""Paths are local, and never fetched."""

import re
from os import PathLike
from pathlib import Path

type PathLikeOrText = str | PathLike[str]


def local_path(given: PathLikeOrText) -> Path:
    """An absolute path that exists, since workers may have another working directory."""
    if not isinstance(given, str | PathLike):
        raise TypeError(f"A file is given by its path, not as a {type(given).__name__}.")
    path = Path(given).expanduser()
    if path.exists():
        return path.absolute()
    hint = ""
    if re.match(r"\w\w+:/", str(given)):
        hint = " Only local files are read, so download it first."
    elif re.search(r"[*?]", str(given)):
        hint = " For several files, pass a list, such as sorted(glob.glob(pattern))."
    elif named := [x for x in (".bed", ".pgen") if Path(f"{path}{x}").exists()]:
        hint = f" Add {named[0]} to the name."
    raise FileNotFoundError(f"There is no file {given}.{hint}")

"""Write a file whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of ``path`` if the block succeeds.

    It has the same name, for libraries that choose a format by it. A link is followed, and a file
    that is replaced keeps its permissions.
    """
    given = Path(path).expanduser()
    if given.is_dir():
        raise IsADirectoryError(f"{given} is a folder. Give the name of a file.")
    if given.exists() and not given.is_file():  # a pipe or a device must not be replaced
        yield given
        return
    target = given.resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot write {given}: there is no folder {target.parent}.")
    if not all(os.access(place, os.W_OK) for place in (target, target.parent) if place.exists()):
        raise PermissionError(f"Cannot write {given}: it or its folder is read-only.")
    with TemporaryDirectory(prefix=".writing-", dir=target.parent) as folder:
        draft = Path(folder, given.name)
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)

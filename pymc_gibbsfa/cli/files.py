"""Read the inputs, and write all outputs or none."""

import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import quote

from pymc_gibbsfa.cli.arguments import READ_OPTIONS
from pymc_gibbsfa.data import Spectrum
from pymc_gibbsfa.data.files import replacing
from pymc_gibbsfa.readers import read

type Draft = Callable[[Path, str], Path]

INPUTS = ("files", "samples", "populations", "regions", "exclude_regions", "exclude")


def shows_progress(arguments: Namespace) -> bool:
    return sys.stderr.isatty() and not arguments.quiet


def read_groups(arguments: Namespace) -> dict[str, Spectrum]:
    """By population or class. Data that is not split has the name ""."""
    options = {name: getattr(arguments, name) for name in READ_OPTIONS}
    if names := options.pop("site_populations"):
        if options["populations"]:
            raise ValueError("Pass either --populations or --site-populations.")
        options["populations"] = names == ["all"] or names
    data = read(arguments.files, progressbar=shows_progress(arguments), **options)
    if isinstance(data, Spectrum):
        return {"": data}
    return {"/".join(key) if isinstance(key, tuple) else str(key): x for key, x in data.items()}


@contextmanager
def outputs(arguments: Namespace, *paths: Path | None) -> Iterator[Draft]:
    """``draft(path, group)`` is where to write. The drafts take their places together, at the end.

    ``paths`` are checked now, so that a mistake in one does not show after an hour's work.
    """
    given = [getattr(arguments, name) for name in INPUTS]
    inputs = [
        Path(x) for each in given if each for x in (each if isinstance(each, list) else [each])
    ]
    taken: set[str] = set()

    def check(path: Path) -> None:
        if not path.resolve().parent.is_dir():
            raise FileNotFoundError(f"Cannot write {path}: there is no such folder.")
        if path.exists() and any(x.exists() and path.samefile(x) for x in inputs):
            raise ValueError(f"{path} is an input, and would be overwritten.")

    def draft(path: Path, group: str) -> Path:
        if group:
            stem, dot, suffixes = path.name.partition(".")
            path = path.with_name(f"{stem}.{quote(group, safe='')}{dot}{suffixes}")
        check(path)
        if (key := str(path.resolve()).casefold()) in taken:  # as some file systems compare them
            raise ValueError(f"Two outputs would be written to {path}.")
        taken.add(key)
        return stack.enter_context(replacing(path))

    for path in filter(None, paths):
        check(path)
    with ExitStack() as stack:
        yield draft

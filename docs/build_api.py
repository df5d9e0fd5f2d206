"""Write api.md from the docstrings of the public names."""

import inspect
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import pymc_gibbsfa as gfa


def signature(function: Any) -> str:
    parameters = inspect.signature(function).parameters.values()
    bare = [x.replace(annotation=x.empty) for x in parameters if x.name not in ("self", "cls")]
    return str(inspect.Signature(bare))


def entry(heading: str, documented: Any) -> Iterator[str]:
    """The summary as text, and numpydoc's sections as they are laid out."""
    summary, _, rest = (inspect.getdoc(documented) or "").partition("\n\n")
    yield heading
    yield re.sub(r":\w+:(?=`)", "", summary).replace("``", "`")
    if rest:
        yield f"```text\n{rest}\n```"


def entries(name: str) -> Iterator[str]:
    thing = getattr(gfa, name)
    if hasattr(thing, "dist") or not inspect.isclass(thing):
        yield from entry(f"## {name}\n\n`{name}{signature(getattr(thing, 'dist', thing))}`", thing)
        return
    yield from entry(f"## {name}\n\n`{name}{signature(thing)}`", thing)
    for attribute, member in inspect.getmembers(thing):
        if attribute.startswith("_") or not getattr(member, "__doc__", None):
            continue
        if inspect.isroutine(member) and not isinstance(member, cached_property):
            yield from entry(f"### {name}.{attribute}\n\n`{attribute}{signature(member)}`", member)
        elif isinstance(member, property | cached_property):
            yield from entry(f"### {name}.{attribute}", member)


def page() -> str:
    names = sorted(gfa.__all__, key=str.casefold)
    head = [
        "# API reference",
        "`python docs/build_api.py` writes this page from the docstrings. A family takes these "
        "arguments in `.dist`, and after a name in a model.",
        " · ".join(f"[{name}](#{name.lower()})" for name in names),
    ]
    return "\n\n".join(head + [part for name in names for part in entries(name)]) + "\n"


if __name__ == "__main__":
    Path(__file__).with_name("api.md").write_text(page(), encoding="utf-8")

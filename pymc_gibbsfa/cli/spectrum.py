"""``gibbsfa spectrum``: the small table that a cluster job hands on."""

import sys
from argparse import Namespace

from pymc_gibbsfa.cli.arguments import one_line
from pymc_gibbsfa.cli.files import outputs, read_groups
from pymc_gibbsfa.data.saved import to_lines


def run(arguments: Namespace) -> None:
    kept = {"individuals": not arguments.counts_only, "weights": arguments.weights}
    with outputs(arguments, arguments.output) as draft:
        groups = read_groups(arguments)
        if arguments.output is None and len(groups) > 1:
            raise ValueError(f"There are {len(groups)} tables to write, so pass --output.")
        for name, data in groups.items():
            if arguments.output is None:
                print(*to_lines(data, **kept), sep="\n")  # type: ignore[arg-type]
            else:
                data.save(draft(arguments.output, name), **kept)
    for name, data in groups.items():
        lines = f"{name}{': ' * bool(name)}{data!r}".splitlines()
        print(*map(one_line, lines), sep="\n", file=sys.stderr)

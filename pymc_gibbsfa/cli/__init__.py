"""The ``gibbsfa`` command. Nothing heavy is imported until the arguments are known to be valid."""

import sys
from collections.abc import Sequence
from importlib import import_module

from pymc_gibbsfa.cli.arguments import build_parser, one_line


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    try:
        import_module(f"pymc_gibbsfa.cli.{arguments.command}").run(arguments)
    except KeyboardInterrupt:
        return 130
    except (ValueError, OSError, ImportError, MemoryError) as error:
        print(f"gibbsfa: error: {one_line(error) or type(error).__name__}", file=sys.stderr)
        return 1
    return 0

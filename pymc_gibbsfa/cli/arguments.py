"""The command's options."""

import argparse
from pathlib import Path
from typing import Any, NoReturn

from pymc_gibbsfa import __version__


def one_line(text: object) -> str:
    """Names come from users' files, and must not move the cursor or start a new line."""
    line = " ".join(str(text).splitlines())
    return "".join(x if x.isprintable() else repr(x)[1:-1] for x in line)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"gibbsfa: error: {one_line(message)} (see {self.prog} --help)\n")


def count(text: str) -> int:
    """A whole number, also as 1e6."""
    if not (number := float(text)).is_integer() or number < 0:
        raise ValueError(text)
    return int(number)


def probability(text: str) -> float:
    if not 0 < (number := float(text)) < 1:
        raise ValueError(text)
    return number


def _list(metavar: str, help: str) -> dict[str, Any]:
    return {"metavar": metavar, "help": help, "action": "extend", "nargs": "+"}


def _flag(help: str) -> dict[str, Any]:
    return {"help": help, "action": "store_true", "default": None}


# Each is a keyword of gfa.read.
READ_OPTIONS: dict[str, dict[str, Any]] = {
    "format": {"help": "such as vcf, maf, matrix, spectrum or abundances (default: by the name)"},
    "samples": {"metavar": "FILE", "help": "the samples to keep, one a line"},
    "populations": {"metavar": "PANEL", "help": "one result for each population of this table"},
    "site_populations": _list("NAME", "the same for a file of allele counts; 'all' for each"),
    "private": _flag("leave out of each population the variants that another has"),
    "classes": {"metavar": "FIELD", "help": "one result for each value of this INFO field"},
    "regions": _list("REGION", "keep these, as chr1:100-200 or BED files"),
    "exclude_regions": _list("REGION", "leave these out"),
    "exclude": _list("VCF", "leave out the variants of this catalogue"),
    "unit": {"help": "carriers (default) or chromosomes"},
    "missing": {"choices": ["strata", "absent", "error"], "help": "default: strata"},
    "keep_filtered": _flag("keep records that failed a FILTER"),
    "min_gq": {"type": count, "metavar": "GQ", "help": "a call below this is missing"},
    "min_dp": {"type": count, "metavar": "DP", "help": "a call below this is missing"},
    "n": {"type": count, "help": "the size of the cohort, for a MAF, pairs or a spectrum"},
    "largest": {"type": count, "metavar": "J", "help": "cut the spectrum at this frequency"},
    "feature": {"choices": ["variant", "gene"], "help": "for a MAF"},
    "individuals": {"choices": ["rows", "columns"], "help": "for a matrix"},
    "labels": _list("COLUMN", "the columns of a matrix that are not features"),
    "columns": _list("COLUMN", "the columns to read from another table"),
    "header": {"action": argparse.BooleanOptionalAction, "help": "whether the first row has names"},
    "ignore_case": {"action": argparse.BooleanOptionalAction, "help": "in the names of pairs"},
    "sheet": {"help": "of an Excel file"},
    "sep": {"help": "of a text table"},
    "encoding": {"help": "of a text table (default: UTF-8)"},
    "cores": {"type": count, "help": "default: all"},
}


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="gibbsfa", description="How many new variants will more sequencing find?")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True)

    forecast = _command(commands, "forecast", "Fit a model, and forecast the new features.")
    add = forecast.add_argument
    add("--additional", required=True, type=count, **_list("N", "numbers of further individuals"))
    add("--prob", type=probability, default=0.9, help="of the intervals (default: 0.9)")
    add("--model", help="a textbook family, such as IndianBuffet (default: the recommended model)")
    add("--draws", type=count, default=1000, help="in each of four chains (default: 1000)")
    add("--seed", type=count, default=0, help="default: 0")
    add("--force", action="store_true", help="forecast even from data that is unfit for it")
    add("--json", type=Path, metavar="FILE", help="write the results; - prints them, not the table")
    add("--figure", type=Path, metavar="FILE", help="write the curve, as .png, .pdf or .svg")
    add("--posterior", type=Path, metavar="FILE", help="write netCDF, for gfa.Posterior.load")

    add = _command(commands, "spectrum", "Count features, and write the small table.").add_argument
    add("-o", "--output", type=Path, metavar="FILE", help="default: standard output")
    add("--weights", action="store_true", help="keep what leave-one-out needs, which is larger")
    add("--counts-only", action="store_true", help="leave out the individuals and their names")
    return parser


def _command(commands: Any, name: str, summary: str) -> argparse.ArgumentParser:
    epilog = "With several populations, out.tsv becomes out.YRI.tsv and so on."
    usage = f"gibbsfa {name} FILE... {'--additional N... ' * (name == 'forecast')}[options]"
    parser = commands.add_parser(
        name, help=summary, description=summary, epilog=epilog, usage=usage
    )
    parser.add_argument(
        "files", nargs="+", type=Path, metavar="FILE", help="several hold the same individuals"
    )
    parser.add_argument("--quiet", action="store_true", help="no progress bars")
    reading = parser.add_argument_group("reading")
    for option, settings in READ_OPTIONS.items():
        reading.add_argument(f"--{option.replace('_', '-')}", **settings)
    return parser

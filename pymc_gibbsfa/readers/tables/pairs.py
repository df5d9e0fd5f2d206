"""Long tables, with one row for each individual and feature."""

import pandas as pd

from pymc_gibbsfa.readers.tables import layout
from pymc_gibbsfa.readers.tables.cells import (
    COUNT_NAMES,
    FEATURE_NAMES,
    INDIVIDUAL_NAMES,
    TOTAL_NAMES,
    TRUTH,
    fold,
    is_number,
    key,
)
from pymc_gibbsfa.readers.tables.presence import Presence, from_pairs
from pymc_gibbsfa.readers.tables.table import Columns, Table

AMOUNT_NAMES = COUNT_NAMES | {"present", "presence", "dosage"}
KNOWN_NAMES = INDIVIDUAL_NAMES | FEATURE_NAMES | AMOUNT_NAMES
UNNAMED = ["", "NA", "NaN", "nan", "N/A", "n/a", "#N/A"]
ROLES = "the individual, the feature and, if there is one, the count"


def read_pairs(
    table: Table, *, columns: Columns | None = None, ignore_case: bool | None = None
) -> Presence:
    given = (
        {key(x) for x in columns if isinstance(x, str)}
        if isinstance(columns, list | tuple)
        else set()
    )

    def is_header(cells: list[str]) -> bool:
        return any(key(cell) in KNOWN_NAMES | given for cell in cells)

    table.skip_titles(is_header)
    if table.header is None:
        table.header = is_header(table.head[0][1]) or _has_unknown_header(table)
    table.begin(table.header)
    who, what, *amount = _roles(table) if columns is None else table.choose(columns, (2, 3), ROLES)
    frame = table.frame([who, what, *amount])
    totals = frame[who].str.casefold().isin(TOTAL_NAMES)
    table.set_aside["row of totals"] = int(totals.sum())
    frame = frame[~totals]
    table.refuse(frame[who], frame[who].isin(UNNAMED), "names no individual.")
    if (unnamed := frame[what].isin(UNNAMED)).all():
        raise ValueError(f"Its {table.describe(what)} names no feature.")
    table.set_aside["row without a feature"] = int(unnamed.sum())
    features = _one_case(table, frame[what].mask(unnamed), ignore_case)
    if amount:
        amounts = frame.loc[~unnamed, amount[0]].map(lambda x: str(TRUTH.get(x.casefold(), x)))
        zeros = amounts.index[table.counts(amounts) == 0]
        table.set_aside["row with a count of 0"] = len(zeros)
        features = features.mask(features.index.isin(zeros))
    summary = f"Read individuals from {table.describe(who)}, features from {table.describe(what)}."
    names = _one_case(table, frame[who], ignore_case)
    return from_pairs(names, features, table.report(summary), repeat="repeated pair")


def _has_unknown_header(table: Table) -> bool:
    """A header's words do not come again below it, and do not stand above numbers."""
    first, below = table.head[0][1], [cells for _, cells in table.head[1:]]
    columns = [[cells[i] for cells in below if i < len(cells)] for i in range(len(first))]
    both = [(cell, column) for cell, column in zip(first, columns, strict=True) if cell and column]
    if any(not is_number(cell) and all(map(is_number, column)) for cell, column in both):
        return True
    if any(cell in column or is_number(cell) for cell, column in both):
        return False
    raise layout.ask_about_header(table)


def _roles(table: Table) -> list[int]:
    used = [i for i in table.used() if table.names[i] or not table.header]
    who, what = table.named(INDIVIDUAL_NAMES), table.named(FEATURE_NAMES)
    amount = table.named(AMOUNT_NAMES)
    rest = [i for i in used if i not in who + what + amount]
    if not amount and not table.header and len(rest) == 3:
        amount = [i for i in [rest.pop()] if layout.holds_numbers(table.column(i))]
    if len(rest) == (not who) + (not what):  # the unknown names fill the open roles in order
        who, what, rest = who or rest[:1], what or rest[-1:], []
    # Rows that record an absence would be miscounted if their column were passed over.
    absences = [i for i in rest if {"0", "0.0", "false"} & {x.casefold() for x in table.column(i)}]
    if len(who) != 1 or len(what) != 1 or len(amount) > 1 or (absences and not amount):
        raise ValueError(
            f"It is not clear which columns hold {ROLES}. Name them with columns=[...]. "
            + table.listing()
        )
    return who + what + amount


def _one_case(table: Table, names: pd.Series, ignore_case: bool | None) -> pd.Series:
    """Names that differ only in case are one species, but may be two genes."""
    spellings = names.dropna().drop_duplicates()
    folded = spellings.map(fold)
    if ignore_case is None:
        table.refuse(
            spellings,
            folded.duplicated(),
            "holds {}, which differs from an earlier name only in case or a final period. "
            "Pass ignore_case=True if they are the same, or ignore_case=False.",
        )
    if not ignore_case:
        return names
    return names.map(
        dict(zip(spellings, spellings.groupby(folded).transform("first"), strict=True))
    )

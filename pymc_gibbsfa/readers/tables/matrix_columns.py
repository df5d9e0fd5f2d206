"""Tell the columns that describe a matrix's rows from those that hold its cells."""

import re
from itertools import chain, takewhile

from pymc_gibbsfa.readers.tables import layout
from pymc_gibbsfa.readers.tables.cells import (
    FEATURE_NAMES,
    INDIVIDUAL_NAMES,
    TOTAL_NAMES,
    is_missing,
    key,
    words,
)
from pymc_gibbsfa.readers.tables.table import Columns, Table

LOCUS_NAMES = words("chr chrom chromosome pos position start end cm")
DESCRIPTION_NAMES = (
    layout.LABEL_NAMES
    | LOCUS_NAMES
    | words(
        "year month day date lat latitude lon long longitude elevation altitude depth ph replicate "
        "rep block length age fid pat mat sex phenotype label numotus"
    )
)
AMOUNT = re.compile(r"[xX+✓-]|[$€£<>~]? ?[\d.,]+ ?\D{0,8}")  # x, <1, 12 g
OTHER_FORMATS = "pass format='pairs', 'spectrum', 'abundances' or 'abundance-spectrum'"


def sort_columns(table: Table, labels: Columns | bool | None) -> tuple[list[int], list[int]]:
    """The columns that describe the rows, beginning with their names, and those of the matrix."""
    totals = table.named(TOTAL_NAMES)
    table.set_aside["column of totals"] = len(totals)
    used = [i for i in table.used() if i not in totals]
    if not table.header:  # a column that is empty in the first rows may be filled later
        used = list(range(used[0], len(table.names)))
    if labels is None:
        others = _descriptions(table, used)
    else:
        others = [] if labels is False else table.choose(0 if labels is True else labels)
    values = [i for i in used if i not in others]
    counts_in_two = len(used) == 2 and any({*table.column(i)} - {"0", "1"} for i in values)
    if not values or (labels is None and (len(values) < 2 or counts_in_two)):
        raise ValueError(
            "It has too few columns of numbers for a matrix of individuals × features. For "
            f"another kind of table, {OTHER_FORMATS}. If it is a matrix, check sep= and name "
            "the column of row names with labels=. A panel is passed as populations=."
        )
    if table.header and (unnamed := [i for i in values if not table.names[i]]):
        raise ValueError(
            f"Its {table.describe(unnamed[0])} has no name. Name it, or list it in labels=."
        )
    if others:
        table.notes.append(f"Labels of the rows: {', '.join(map(table.describe, others))}.")
    return others, values


def rows_are_features(table: Table, labels: list[int], values: list[int]) -> bool:
    """Whether labels are headed like species, genes or loci, or columns like Plot1 and Plot2."""
    names = [key(table.names[i]) for i in labels]
    if FEATURE_NAMES.intersection(names[:1]) or {"chr", "chrom", "chromosome"} & {*names}:
        return True
    stems = (key(table.names[i]).rstrip("0123456789") for i in values)
    # A genome has sites too, so that word tells nothing.
    return all(stem in INDIVIDUAL_NAMES and stem != "site" for stem in stems)


def _descriptions(table: Table, used: list[int]) -> list[int]:
    head = {i: table.column(i) for i in used}
    known = set(table.named(DESCRIPTION_NAMES))
    text = {i for i in used if not layout.holds_numbers(head[i])}

    def is_distinct(i: int) -> bool:
        return len({*head[i]}) == len(head[i])

    def is_unnamed_index(i: int) -> bool:
        return bool(table.header) and not table.names[i] and is_distinct(i)

    labels = set(text)
    for inwards in (used, used[::-1]):  # numbers that describe the rows stand at an edge
        edge = list(takewhile(lambda i: i in text or i in known or is_unnamed_index(i), inwards))
        while edge and {*head[edge[-1]]} <= {"0", "1"} and not is_unnamed_index(edge[-1]):
            edge.pop()  # LAT and MAT are genes too
        labels.update(edge)
    if used[0] not in labels and is_distinct(used[0]) and len(used) > 2:
        rest = set(chain.from_iterable(head[i] for i in used[1:] if i not in labels))
        if _names_rows(table, used[0], rest, bool(labels & known)):
            labels.add(used[0])
    ranked = sorted(
        labels,
        key=lambda i: (
            not is_distinct(i),
            key(table.names[i]) not in layout.LABEL_NAMES,
            layout.is_numbering(head[i]),
            i,
        ),
    )
    # Marks and amounts with a unit must not pass for remarks: reading them names the cell.
    names = ranked[0] if ranked and is_distinct(ranked[0]) and len(labels) == 1 else None
    amounts = {
        i
        for i in text - known - {names}
        if table.names[i] and all(is_missing(x) or AMOUNT.fullmatch(x) for x in {*head[i]})
    }
    labels -= amounts
    values = [i for i in used if i not in labels]
    if len(values) > 1:
        between = [i for i in labels if values[0] < i < values[-1]]
        if between or len(text - known - amounts) > len(values):
            raise ValueError(
                "It mixes columns of numbers and of text, such as "
                f"{table.describe(max(between or text))}. List those outside the matrix in "
                f"labels=, row names first, or {OTHER_FORMATS}."
            )
    return [i for i in ranked if i in labels]


def _names_rows(table: Table, column: int, other_cells: set[str], has_names: bool) -> bool:
    """Whether a first column of numbers that all differ, under an unknown name, is no feature."""
    cells = table.column(column)
    is_long = len(cells) >= 8
    if layout.is_numbering(cells) or (is_long and other_cells <= {"0", "1", "", "NA"}):
        return True
    if not has_names and (is_long or (len(cells) > 2 and layout.counts_up(cells))):
        raise ValueError(
            f"The numbers in its {table.describe(column)} all differ, so they could name the rows "
            f"or be counts. Pass labels={table.names[column] or column!r} or labels=False. For "
            f"another kind of table, {OTHER_FORMATS}."
        )
    return False

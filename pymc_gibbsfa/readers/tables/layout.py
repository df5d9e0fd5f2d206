"""Tell a table's header and labels from its numbers."""

from collections import Counter
from itertools import pairwise

from pymc_gibbsfa.readers.tables.cells import (
    FEATURE_NAMES,
    INDIVIDUAL_NAMES,
    TRUTH,
    is_damaged_number,
    is_missing,
    is_number,
    key,
)
from pymc_gibbsfa.readers.tables.table import Table

LABEL_NAMES = INDIVIDUAL_NAMES | FEATURE_NAMES | {"id", "name", "index", "row", "unnamed0"}


def is_value(text: str) -> bool:
    return is_number(text) or text.casefold() in TRUTH


def is_all_words(cells: list[str]) -> bool:
    return not any(map(is_value, cells))


def holds_numbers(cells: list[str]) -> bool:
    """Whether at least half of the cells that are not missing are numbers."""
    tally = {text: count for text, count in Counter(cells).items() if not is_missing(text)}
    return 2 * sum(count for text, count in tally.items() if is_value(text)) >= sum(tally.values())


def counts_up(cells: list[str]) -> bool:
    """Whether the cells are numbers that rise."""
    return all(map(str.isdecimal, cells)) and all(int(a) < int(b) for a, b in pairwise(cells))


def is_numbering(cells: list[str]) -> bool:
    """Whether the cells are 0, 1, 2, … or 1, 2, 3, …, for too long to be chance."""
    first_and_length = len(cells) >= 4 and cells[0] in ("0", "1")
    return first_and_length and counts_up(cells) and int(cells[-1]) - int(cells[0]) < len(cells)


def ask_about_header(table: Table) -> ValueError:
    line, cells = table.head[0]
    shown = ", ".join(map(repr, cells[:4])) + (", …" if len(cells) > 4 else "")
    return ValueError(
        f"{table.where(line)} ({shown}) could be a header or data. "
        "Pass header=True or header=False."
    )


def begin_numbers(table: Table, *, numbered_columns: bool = False) -> None:
    """Begin a table of numbers. ``numbered_columns`` allows numbers for the columns' names."""
    table.skip_titles(is_all_words)
    table.begin(_has_header(table, numbered_columns) if table.header is None else table.header)


def _has_header(table: Table, numbered_columns: bool) -> bool:
    first, below = table.head[0][1], [cells for _, cells in table.head[1:]]
    if not below:
        return is_all_words(first)
    if all(len(cells) == len(first) + 1 and cells[-1] for cells in below):
        return True
    above_numbers: list[str] = []
    above_words: list[str] = []
    for position, cell in enumerate(first):
        column = [cells[position] for cells in below if position < len(cells)]
        if cell or any(column):
            (above_numbers if holds_numbers(column) else above_words).append(cell)
    if any(key(cell) in LABEL_NAMES for cell in above_words) or "" in above_words:
        return True
    numbers = [cell for cell in above_numbers if is_value(cell)]
    names = [x for x in above_numbers if x and not is_value(x) and not is_damaged_number(x)]
    if not above_numbers:
        return True  # no table of numbers at all, which its reader will say
    if not numbers:
        if not names and len({*above_numbers}) < 3:
            raise ask_about_header(table)
        return True
    if len({*numbers}) < len(numbers) and len(names) < len(numbers):
        return bool(names) and key(names[0]) in LABEL_NAMES
    if not numbered_columns or (len(first) <= 2 and not names):
        return above_numbers[0] == "" and numbers == ["0"]  # how pandas saves a Series
    if names or above_numbers[0] == "" or is_numbering(numbers):
        return True
    raise ask_about_header(table)

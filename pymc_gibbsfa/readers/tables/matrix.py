"""Presence or count matrices, either way round."""

from dataclasses import replace
from itertools import batched, chain

import numpy as np
import pandas as pd
import scipy.sparse

from pymc_gibbsfa.readers.tables import layout
from pymc_gibbsfa.readers.tables.cells import (
    FEATURE_NAMES,
    MISSING,
    TOTAL_NAMES,
    TRUTH,
    is_damaged_number,
    is_missing,
    key,
    tidy,
    to_count,
)
from pymc_gibbsfa.readers.tables.presence import Presence
from pymc_gibbsfa.readers.tables.table import Columns, Table
from pymc_gibbsfa.readers.tables.text import Row

ABSENT, PRESENT, UNCALLED, EMPTY, WRONG = range(5)
BATCH_CELLS = 2**18
OTHER_FORMATS = "pass format='pairs', 'spectrum', 'abundances' or 'abundance-spectrum'"


def read_matrix(
    table: Table,
    *,
    individuals: str | None = None,
    labels: Columns | bool | None = None,
    missing: str | None = None,
) -> Presence:
    if individuals not in (None, "rows", "columns"):
        raise ValueError(f"individuals is 'rows' or 'columns', not {individuals!r}.")
    if missing not in (None, "strata", "absent", "error"):
        raise ValueError(f"missing is 'strata', 'absent' or 'error', not {missing!r}.")
    layout.begin_numbers(table, numbered_columns=True)
    label, values = _sort_columns(table, labels)
    if individuals is None:
        features_in_rows = label is not None and key(table.names[label]) in FEATURE_NAMES
        individuals = "columns" if features_in_rows else "rows"
    names = pd.Index([table.names[i] if table.header else str(i + 1) for i in values], dtype=object)
    if not names.is_unique:
        raise ValueError(f"Its header repeats the name {names[names.duplicated()][0]!r}.")
    row_names, carried, uncalled = _read_cells(table, label, values, missing)
    report = table.report(f"Read a matrix whose {individuals} are the individuals.")
    if individuals == "rows":
        return Presence(carried, row_names, names, report, uncalled)
    return Presence(carried.T.tocsr(), names, row_names, report, uncalled.T.tocsr())


def read_rtab(
    table: Table, *, individuals: str = "columns", missing: str | None = None
) -> Presence:
    """The genes × isolates matrix of Roary and Panaroo."""
    data = read_matrix(table, individuals=individuals, missing=missing)
    carriers = data.carried.sum(axis=0)
    if len(data.names) < 10 or np.count_nonzero(carriers) < 50 or (carriers == 1).any():
        return data
    obstacle = "rare genes were filtered out (none is in only one isolate). Use the full table."
    return replace(data, report=replace(data.report, obstacles=(obstacle,)))


def _sort_columns(table: Table, labels: Columns | bool | None) -> tuple[int | None, list[int]]:
    """The column that names the rows, if any, and those that hold the matrix."""
    used = table.used()
    if totals := table.named(TOTAL_NAMES):
        table.set_aside["column of totals"] = len(totals)
        used = [i for i in used if i not in totals]
    if labels is None:
        others = _label_columns(table, used)
    else:
        others = [] if labels is False else table.choose(0 if labels is True else labels)
    values = [i for i in used if i not in others]
    if len(others) > 1:
        table.notes.append(f"Not part of the matrix: {', '.join(map(table.describe, others))}.")
    counts_in_two = len(used) == 2 and any({*table.column(i)} - {"0", "1"} for i in values)
    if not values or (labels is None and (len(values) < 2 or counts_in_two)):
        raise ValueError(
            "It has too few columns of numbers for a matrix of individuals × features. For "
            f"another kind of table, {OTHER_FORMATS}. If it is a matrix, check sep= and name "
            "the column of row names with labels=."
        )
    if table.header and (unnamed := [i for i in values if not table.names[i]]):
        raise ValueError(
            f"Its {table.describe(unnamed[0])} has no name. Name it, or list it in labels=."
        )
    return others[0] if others else None, values


def _label_columns(table: Table, used: list[int]) -> list[int]:
    """The columns that describe the rows, beginning with the one that names them."""
    head = {i: table.column(i) for i in used}
    text = [i for i in used if not layout.holds_numbers(head[i]) and not _holds_marks(head[i])]
    numbers = [i for i in used if i not in text]
    for i in numbers[:1] + numbers[1:][-1:]:  # numbers that name the rows stand at an edge
        name, distinct = table.names[i], len({*head[i]}) == len(head[i])
        if (table.header and not name and distinct) or key(name) in layout.LABEL_NAMES:
            text.append(i)
        elif i == numbers[0] and distinct and not any(j < i for j in text) and len(head[i]) > 3:
            rest = set(chain.from_iterable(head[j] for j in numbers[1:]))
            if layout.is_numbering(head[i]) or rest <= {"0", "1", "", "NA"}:
                text.append(i)
            elif layout.counts_up(head[i]) and len(used) > 2:
                raise ValueError(
                    f"The rising numbers in its {table.describe(i)} could name the rows or be "
                    f"counts. Pass labels={name or i!r} or labels=False. For another kind of "
                    f"table, {OTHER_FORMATS}."
                )
    numbers = [i for i in numbers if i not in text]
    if len(numbers) > 1 and (
        len(text) > len(numbers) or any(numbers[0] < i < numbers[-1] for i in text)
    ):
        raise ValueError(
            f"It mixes columns of numbers and of text, such as {table.describe(text[-1])}. List "
            f"those outside the matrix in labels=, row names first, or {OTHER_FORMATS}."
        )
    return sorted(text, key=lambda i: (len({*head[i]}) < len(head[i]), not table.names[i], i))


def _holds_marks(cells: list[str]) -> bool:
    """Whether text stands for amounts, as ``x`` and ``12 g`` do. It must not pass for a remark."""
    filled = {cell for cell in cells if not is_missing(cell) and cell != "0"}
    marks = all(cell in ("x", "X", "+", "-", "✓") for cell in filled)
    amounts = all(cell[0].isdigit() and is_damaged_number(cell) for cell in filled)
    return marks or amounts


def _read_cells(
    table: Table, label: int | None, values: list[int], missing: str | None
) -> tuple[pd.Index, scipy.sparse.csr_array, scipy.sparse.csr_array]:
    lines: dict[str, int] = {}  # by the row's name
    parts, first_at, has_zeros = [], {}, False
    for batch in batched(table.rows(), 1 + BATCH_CELLS // len(table.names)):
        rows = [row for row in batch if _take_name(table, row, label, lines)]
        states = _states(rows, len(table.names), values)
        has_zeros = has_zeros or (states == ABSENT).any()
        for state in (WRONG, EMPTY, UNCALLED):
            if state not in first_at and (found := states == state).any():
                row, column = np.unravel_index(found.argmax(), found.shape)
                line, cells = rows[row]
                first_at[state] = table.where(line, values[column])
                if state == WRONG:
                    _explain(first_at[state], tidy(cells[values[column]]))
        parts.append(scipy.sparse.csr_array(states))
    states = scipy.sparse.vstack(parts, format="csr")
    uncalled = _uncalled(table, states, first_at, has_zeros, missing)
    return pd.Index(list(lines), dtype=object), states == PRESENT, uncalled


def _take_name(table: Table, row: Row, label: int | None, lines: dict[str, int]) -> bool:
    """Record a row's name, and say whether the row is data."""
    line, cells = row
    name = str(len(lines) + 1) if label is None else tidy(cells[label])
    if key(name) in TOTAL_NAMES:
        table.set_aside["row of totals"] += 1
        return False
    if not name:
        raise ValueError(f"{table.where(line, label)} is empty, but must name the row.")
    if lines.setdefault(name, line) != line:
        raise ValueError(
            f"{table.where(line)} repeats the name {name!r} of {table.where(lines[name]).lower()}. "
            "If each row pairs an individual with a feature, pass format='pairs'."
        )
    return True


def _states(rows: list[Row], width: int, values: list[int]) -> np.ndarray:
    cells = np.fromiter(chain.from_iterable(cells for _, cells in rows), object, len(rows) * width)
    codes, distinct = pd.factorize(cells)
    states = np.array([_state(tidy(text)) for text in distinct], dtype=np.int8)
    return states[codes].reshape(-1, width)[:, values]


def _state(text: str) -> int:
    if is_missing(text):
        return UNCALLED if text.casefold() in MISSING else EMPTY
    try:
        return TRUTH[text.casefold()] if text.casefold() in TRUTH else min(to_count(text), PRESENT)
    except ValueError:
        return WRONG


def _explain(place: str, text: str) -> None:
    try:
        to_count(text)
    except ValueError as error:
        raise ValueError(
            f"{place} {error} A matrix holds counts, 0 and 1, or NA for a missing value; "
            "list other columns in labels=."
        ) from None


def _uncalled(
    table: Table,
    states: scipy.sparse.csr_array,
    first_at: dict[int, str],
    has_zeros: bool,
    missing: str | None,
) -> scipy.sparse.csr_array:
    """NA is a missing value. An empty cell is 0 in a table that writes no zeros."""
    unknown = states >= UNCALLED
    if EMPTY in first_at and missing is None:
        if has_zeros:
            raise ValueError(
                f"{first_at[EMPTY]} is empty, while other cells hold 0. Pass missing='absent' if "
                "empty cells mean 0, or missing='strata' if they were not observed."
            )
        table.notes.append("Empty cells count as 0, since no cell holds 0.")
        unknown = states == UNCALLED
    if unknown.nnz and missing == "error":
        raise ValueError(f"{next(iter(first_at.values()))} is missing, and missing='error'.")
    if unknown.nnz and missing == "absent":
        table.notes.append(f"{unknown.nnz:,} missing cells count as 0.")
        return scipy.sparse.csr_array(states.shape, dtype=bool)
    if unknown.nnz:
        table.notes.append(f"{unknown.nnz:,} cells are missing, taken to be so at random.")
    return unknown

"""Presence or count matrices, either way round."""

from dataclasses import replace
from itertools import batched, chain

import numpy as np
import pandas as pd
import scipy.sparse

from pymc_gibbsfa.readers.tables import layout
from pymc_gibbsfa.readers.tables.cells import (
    MISSING,
    TOTAL_NAMES,
    TRUTH,
    is_missing,
    key,
    tidy,
    to_count,
)
from pymc_gibbsfa.readers.tables.matrix_columns import rows_are_features, sort_columns
from pymc_gibbsfa.readers.tables.presence import Presence
from pymc_gibbsfa.readers.tables.table import Columns, Table
from pymc_gibbsfa.readers.tables.text import Row

ABSENT, PRESENT, UNCALLED, EMPTY, WRONG = range(5)
BATCH_CELLS = 2**18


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
    others, values = sort_columns(table, labels)
    label = others[0] if others else None
    individuals = individuals or ("columns" if rows_are_features(table, others) else "rows")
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
    first, count = values[0], len(values)
    if values[-1] - first == count - 1:  # most matrices have one digit in every cell
        text = "".join([",".join(cells[first : first + count]) + "," for _, cells in rows])
        if len(text) == 2 * count * len(rows) and text.isascii():
            digits = np.frombuffer(text.encode(), np.uint8)[::2] - np.uint8(ord("0"))
            if (digits < 10).all() and text.count(",") == len(digits):
                return (digits > 0).view(np.int8).reshape(-1, count)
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

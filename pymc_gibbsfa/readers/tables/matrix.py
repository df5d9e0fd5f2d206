"""Presence or count matrices, either way round."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import batched, chain

import numpy as np
import pandas as pd
import scipy.sparse
from numpy.typing import NDArray

from pymc_gibbsfa.readers.samples import tidy
from pymc_gibbsfa.readers.tables import layout
from pymc_gibbsfa.readers.tables.cells import (
    MISSING,
    TOTAL_NAMES,
    TRUTH,
    is_missing,
    key,
    to_count,
)
from pymc_gibbsfa.readers.tables.matrix_columns import rows_are_features, sort_columns
from pymc_gibbsfa.readers.tables.presence import Presence
from pymc_gibbsfa.readers.tables.table import Columns, Table
from pymc_gibbsfa.readers.tables.text import Block, Row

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
    individuals = individuals or ("columns" if rows_are_features(table, others, values) else "rows")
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
    first_at: dict[int, str] = {}

    def from_rows(all_rows: Iterator[Row]) -> Iterator[NDArray]:
        for batch in batched(all_rows, 1 + BATCH_CELLS // len(table.names)):
            rows = [row for row in batch if _take_name(table, row, label, lines)]
            states = _states(rows, len(table.names), values)
            for state in (WRONG, EMPTY, UNCALLED):
                if state not in first_at and (found := states == state).any():
                    row, column = np.unravel_index(found.argmax(), found.shape)
                    line, cells = rows[row]
                    first_at[state] = table.where(line, values[column])
                    if state == WRONG:
                        _explain(first_at[state], tidy(cells[values[column]]))
            yield states

    def from_block(block: Block) -> NDArray | None:
        """Rows of plain digits, with or without a name before them."""
        if label not in (None, 0) or values != list(range(label == 0, len(table.names))):
            return None
        names, digits = [""] * len(block.lines), block.lines
        if label == 0:
            split = [line.partition(block.sep) for line in block.lines]
            names, digits = [x[0] for x in split], [x[2] for x in split]
            names = [x[1:-1] if x.startswith('"') and x.endswith('"') else x for x in names]
            if any('"' in name or name == table.names[0] for name in names):
                return None
        if (states := _plain_states(digits, block.sep, len(values))) is None:
            return None
        rows = zip(block.numbers, ([name] for name in names), strict=True)
        return states[[_take_name(table, row, label, lines) for row in rows]]

    parts, has_zeros = [], False
    for part in table.body().parts(from_rows, from_block):
        parts.append(_sparse(part))
        has_zeros = has_zeros or parts[-1].nnz < part.size
    if not lines:
        raise ValueError("It has no rows of data.")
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


def _states(rows: list[Row], width: int, values: list[int]) -> NDArray:
    cells = np.fromiter(chain.from_iterable(cells for _, cells in rows), object, len(rows) * width)
    codes, distinct = pd.factorize(cells)
    states = np.array([_state(tidy(text)) for text in distinct], dtype=np.int8)
    return states[codes].reshape(-1, width)[:, values]


def _plain_states(lines: list[str], sep: str, width: int) -> NDArray | None:
    """Without leading zeros, a count is 0 exactly if it begins with 0."""
    text = "".join(["\n", *lines])
    if not (text.endswith("\n") and text.isascii() and sep.isascii()):
        return None
    codes = np.frombuffer(text.encode(), np.uint8)
    is_digit = codes - np.uint8(ord("0")) < 10
    if (~is_digit & (codes != ord(sep)) & (codes != ord("\n"))).any():
        return None
    begins, is_zero = ~is_digit[:-1], codes[1:] == ord("0")
    empty, padded = begins & ~is_digit[1:], (begins & is_zero)[:-1] & is_digit[2:]
    if empty.any() or padded.any() or any(line.count(sep) != width - 1 for line in lines):
        return None
    return (~np.compress(begins, is_zero)).view(np.int8).reshape(len(lines), width)


def _sparse(states: NDArray) -> scipy.sparse.csr_array:
    """Several times as fast as SciPy's own conversion."""
    rows, width = states.shape
    filled = np.flatnonzero(states != 0)
    starts = np.searchsorted(filled, np.arange(rows + 1) * width).astype(np.int32)
    columns = (filled % width).astype(np.int32)
    return scipy.sparse.csr_array((states.ravel()[filled], columns, starts), states.shape)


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

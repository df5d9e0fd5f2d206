"""Scan the lines of a VCF, a pvar or a bim."""

import numpy as np
from numpy.typing import NDArray

from pymc_gibbsfa.readers.genotypes.kernels import jit

TAB, SPACE, COMMA, DOT, COLON, SLASH, BAR, ZERO, NINE, MINUS, LETTER_E = b"\t ,.:/|09-e"
BAD_CALL, MORE_COPIES = 1, 2
BAD_POSITION = -(2**63)


@jit
def split_lines(text: NDArray, lines: NDArray, loose: bool, spans: NDArray, found: NDArray) -> None:
    """Fill in the spans of each line's first columns, and the number of all its columns.

    In a loose file, any run of blanks separates two columns.
    """
    blank = SPACE if loose else TAB
    for row in range(len(lines)):
        at, end, column = lines[row, 0], lines[row, 1], 0
        while column < spans.shape[1] and at < end:
            while loose and at < end and text[at] <= SPACE:
                at += 1
            spans[row, column, 0] = at
            while at < end and text[at] != TAB and text[at] != blank:
                at += 1
            spans[row, column, 1] = at
            at, column = at + 1, column + 1
        rest, tabs = text[at:end], np.int32(0)
        for i in range(len(rest)):
            tabs = np.int32(tabs + np.int32(rest[i] == TAB))
        found[row] = column + tabs + (at < end)


@jit
def read_sites(
    text: NDArray, spans: NDArray, pos: int, alt: int, positions: NDArray, alts: NDArray
) -> None:
    """Fill in each position, or BAD_POSITION, and the number of ALT alleles."""
    for row in range(len(spans)):
        start, end = spans[row, pos, 0], spans[row, pos, 1]
        sign = -1 if start < end and text[start] == MINUS else 1
        start += sign < 0
        value = 0 if 0 < end - start < 19 else -1
        for at in range(start, end):
            value = 10 * value + text[at] - ZERO if value >= 0 and ZERO <= text[at] <= NINE else -1
        positions[row], alts[row] = BAD_POSITION if value < 0 else sign * value, 1
        for at in range(spans[row, alt, 0], spans[row, alt, 1]):
            alts[row] += text[at] == COMMA


@jit
def split_alts(text: NDArray, spans: NDArray, alt: int, out: NDArray) -> None:
    count = 0
    for row in range(len(spans)):
        start, end = spans[row, alt, 0], spans[row, alt, 1]
        for at in range(start, end + 1):
            if at == end or text[at] == COMMA:
                out[count, 0], out[count, 1] = start, at
                start, count = at + 1, count + 1


@jit
def find_key(text: NDArray, bounds: NDArray, first: int, second: int, places: NDArray) -> None:
    """Fill in the place in each FORMAT of a key of two letters, where it has that key.

    Here and below, ``bounds`` holds the start and the end of FORMAT and the end of the line, and
    every line is known to have a column for each sample.
    """
    for row in range(len(bounds)):
        start, end, field = bounds[row, 0], bounds[row, 1], 0
        for at in range(start, end + 1):
            if at == end or text[at] == COLON:
                if at - start == 2 and text[start] == first and text[start + 1] == second:
                    places[row] = field
                start, field = at + 1, field + 1


@jit
def read_calls(text: NDArray, bounds: NDArray, places: NDArray, out: NDArray) -> tuple:
    """Fill in the alleles from GT. Returns a fault or 0, with its row and sample."""
    n, largest = out.shape[2], 32767 if out.itemsize > 1 else 127
    for row in range(len(bounds)):
        cells, at = text[bounds[row, 1] + 1 : bounds[row, 2]], np.int64(0)
        is_bare = places[row] == 0 and len(cells) == 4 * n - 1
        if is_bare and _read_pairs(cells, out[row, 0], out[row, 1]):
            continue
        for sample in range(n):
            out[row, 0, sample], out[row, 1, sample] = -1, -2
            if places[row] < 0:
                continue
            found = _seek_field(cells, at, places[row])
            if found >= 0:
                at = found + _is_separator(_peek(cells, found))  # VCF 4.4 may lead with one
                for copy in range(out.shape[1] + 1):
                    if copy == out.shape[1]:
                        return MORE_COPIES, row, sample
                    start, allele = at, 0
                    while ZERO <= _peek(cells, at) <= NINE:
                        allele, at = min(10 * allele + _peek(cells, at) - ZERO, largest), at + 1
                    if at == start:
                        if _peek(cells, at) != DOT:
                            return BAD_CALL, row, sample
                        allele, at = -1, at + 1
                    out[row, copy, sample] = allele
                    if not _is_separator(_peek(cells, at)):
                        break
                    at += 1
                if _peek(cells, at) != COLON and _peek(cells, at) != TAB:
                    return BAD_CALL, row, sample
            at = _next_sample(cells, at)
    return 0, 0, 0


@jit
def mark_low(text: NDArray, bounds: NDArray, places: NDArray, floor: int, low: NDArray) -> None:
    """Mark the calls whose number in a field is known and below the floor."""
    for row in range(len(bounds)):
        cells, at = text[bounds[row, 1] + 1 : bounds[row, 2]], np.int64(0)
        for sample in range(low.shape[1] if places[row] >= 0 else 0):
            found = _seek_field(cells, at, places[row])
            if found >= 0 and 0 <= _number(cells, found) < floor:
                low[row, sample] = True
            at = _next_sample(cells, max(at, found))


@jit
def _read_pairs(cells: NDArray, first: NDArray, second: NDArray) -> bool:
    """Calls such as 0/1 and nothing else, without a branch. False if the line has others."""
    fits = True
    for i in range(len(first)):
        a, between, b = cells[4 * i], cells[4 * i + 1], cells[4 * i + 2]
        fits &= (a == DOT) | (np.uint8(a - ZERO) < 10)
        fits &= (b == DOT) | (np.uint8(b - ZERO) < 10)
        fits &= (between == SLASH) | (between == BAR)
        first[i], second[i] = max(np.int8(a - ZERO), -1), max(np.int8(b - ZERO), -1)
    return fits


@jit
def _peek(cells: NDArray, at: int) -> int:
    return cells[np.uint64(at)] if at < len(cells) else TAB


@jit
def _is_separator(character: int) -> bool:
    return (character == SLASH) | (character == BAR)


@jit
def _seek_field(cells: NDArray, at: int, place: int) -> int:
    """The start of a sample's field, or -1 if its column ends before that."""
    while place and _peek(cells, at) != TAB:
        place, at = place - (_peek(cells, at) == COLON), at + 1
    return -1 if place else at


@jit
def _next_sample(cells: NDArray, at: int) -> int:
    while _peek(cells, at) != TAB:
        at += 1
    return at + 1


@jit
def _number(cells: NDArray, at: int) -> float:
    """A decimal number without a sign, or -1."""
    start, value, scale, point = at, 0.0, 1.0, False
    while ZERO <= _peek(cells, at) <= NINE or (_peek(cells, at) == DOT and at > start):
        if cells[at] == DOT:
            point = True
        else:
            value, scale = 10 * value + cells[at] - ZERO, scale * 10 if point else scale
        at += 1
    if at > start and _peek(cells, at) | 32 == LETTER_E:
        falls, power = _peek(cells, at + 1) == MINUS, 0.0
        at += 1 if _peek(cells, at + 1) >= ZERO else 2
        while ZERO <= _peek(cells, at) <= NINE:
            power, at = 10 * power + cells[at] - ZERO, at + 1
        value, scale = (value, scale * 10**power) if falls else (value * 10**power, scale)
    return value / scale if at > start else -1.0

"""Walk BCF 2 records, as section 6 of the VCF specification lays them out."""

import numpy as np
from numpy.typing import NDArray

from pymc_gibbsfa.readers.genotypes.kernels import jit

INT8, INT32, FLOAT, CHAR = 1, 3, 5, 7
CORRUPT, INCOMPLETE = -1, -2
# A record opens with l_shared, l_indiv, CHROM, POS, rlen, QUAL, and then these counts.
N_INFO, N_ALLELE, N_SAMPLE, N_FORMAT, FIXED_SIZE = 24, 26, 28, 31, 32


@jit
def _unsigned(data: NDArray, at: int, size: int) -> int:
    value = 0
    for i in range(size):
        value |= data[at + i] << 8 * i
    return value


@jit
def _signed(data: NDArray, at: int, size: int) -> int:
    return _unsigned(data, at, size) << 64 - 8 * size >> 64 - 8 * size


@jit
def _size(kind: int) -> int:
    return 4 if kind in (INT32, FLOAT) else 2 if kind == 2 else 1


@jit
def _typed(data: NDArray, at: int, repeats: int) -> tuple:
    """A typed value's kind, length, start and end. If it is cut, the end lies beyond the data."""
    if at >= len(data):
        return 0, 0, at, at + 1
    kind, length, at = np.int64(data[at] & 15), np.int64(data[at] >> 4), at + 1
    if length == 15:
        if at >= len(data) or at + _size(np.int64(data[at] & 15)) >= len(data):
            return 0, 0, at, len(data) + 1
        size = _size(np.int64(data[at] & 15))
        length, at = _unsigned(data, at + 1, size), at + 1 + size
    return kind, length, at, at + length * repeats * _size(kind)


@jit
def record_end(data: NDArray, at: int, n: int, contigs: int) -> int:
    """Where the record that starts here ends, if its parts add up to its stated lengths."""
    if at + FIXED_SIZE > len(data):
        return INCOMPLETE
    shared = at + 8 + _unsigned(data, at, 4)
    end, alleles = shared + _unsigned(data, at + 4, 4), _unsigned(data, at + N_ALLELE, 2)
    samples, fields = _unsigned(data, at + N_SAMPLE, 3), np.int64(data[at + N_FORMAT])
    if _unsigned(data, at + 8, 4) >= contigs or not alleles or samples not in (n, n * (fields > 0)):
        return CORRUPT
    values, at = alleles + 2 + 2 * _unsigned(data, at + N_INFO, 2), at + FIXED_SIZE
    for i in range(values + 2 * fields):
        if i == values and at != shared:
            return CORRUPT
        is_cells = i > values and (i - values) % 2 == 1
        kind, _, _, at = _typed(data, at, samples if is_cells else 1)
        if at > len(data) and end > len(data):
            return INCOMPLETE
        if at > end or (0 < i <= alleles and kind != CHAR):
            return CORRUPT
    return end if at == end and (fields or at == shared) else CORRUPT


@jit
def record_ends(data: NDArray, n: int, contigs: int, ends: NDArray) -> tuple:
    """Fill in the ends of the whole records. Returns their number and what follows them."""
    count, at = 0, np.int64(0)
    while True:
        at = record_end(data, at, n, contigs)
        if at < 0:
            return count, at
        ends[count], count = at, count + 1


@jit
def first_record(data: NDArray, n: int, contigs: int, finished: bool) -> int:
    """The first offset after 0 at which a record starts."""
    for at in range(1, len(data)):
        end = record_end(data, at, n, contigs)
        if end >= 0 or (end == INCOMPLETE and not finished):
            return at if end >= 0 else INCOMPLETE
    return len(data) if finished else INCOMPLETE


@jit
def read_sites(data: NDArray, starts: NDArray, refs: NDArray, alts: NDArray, rest: NDArray) -> None:
    """Fill in the spans of the alleles, and in ``rest`` FILTER's kind, length, start and end."""
    count, once = 0, np.int64(1)
    for row in range(len(starts)):
        at = _typed(data, starts[row] + FIXED_SIZE, once)[3]
        _, _, refs[row, 0], at = _typed(data, at, once)
        refs[row, 1] = at
        for _ in range(_unsigned(data, starts[row] + N_ALLELE, 2) - 1):
            _, _, alts[count, 0], at = _typed(data, at, once)
            alts[count, 1], count = at, count + 1
        rest[row, 0], rest[row, 1], rest[row, 2], rest[row, 3] = _typed(data, at, once)


@jit
def find_field(
    data: NDArray, starts: NDArray, fields: NDArray, repeats: int, key: int, out: NDArray
) -> None:
    """Fill in the kind, length and start of an INFO or FORMAT field, where a record has it."""
    for row in range(len(starts)):
        at = starts[row]
        for _ in range(fields[row]):
            _, _, start, at = _typed(data, at, np.int64(1))
            found = _signed(data, start, min(at - start, 4)) == key
            kind, length, start, at = _typed(data, at, repeats)
            if found:
                out[row, 0], out[row, 1], out[row, 2] = kind, length, start
                break


@jit
def read_calls(data: NDArray, fields: NDArray, n: int, out: NDArray) -> None:
    """Fill in the alleles. GT holds 2 (allele + 1) + phase, and is negative beyond a call."""
    for row in range(len(fields)):
        kind, copies, start = fields[row, 0], fields[row, 1], fields[row, 2]
        if kind == INT8 and copies == 2:
            cells, first, second = data[start : start + 2 * n], out[row, 0], out[row, 1]
            for i in range(len(first)):
                a, b = np.int8(cells[2 * i]), np.int8(cells[2 * i + 1])
                first[i] = max(np.int8((a >> 1) - 1), np.int8(-1))
                second[i] = max(np.int8((b >> 1) - 1), np.int8(-2))
            continue
        size, largest = _size(kind), 32767 if out.itemsize > 1 else 127
        for i in range(n):
            out[row, 0, i] = -1
            for copy in range(copies if INT8 <= kind <= INT32 else 0):
                code = _signed(data, start + (i * copies + copy) * size, size)
                if code >= 0:
                    out[row, copy, i] = min((code >> 1) - 1, largest)

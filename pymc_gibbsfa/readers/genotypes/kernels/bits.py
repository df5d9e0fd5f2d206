"""Count over rows of bits, one bit for each sample."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import int64, void
from numba.extending import intrinsic
from numpy.typing import NDArray

from pymc_gibbsfa.readers.genotypes.kernels import jit

ONE, ALL = np.uint64(1), np.uint64(2**64 - 1)
POINTS = 10  # as in data.nodes; a constant here lets the compiler unroll the sum
FEATURES, SINGLETONS, UNCALLED = range(3)


@intrinsic
def _ones(_: Any, word: Any) -> Any:
    return int64(word), lambda context, builder, signature, args: builder.ctpop(args[0])


@intrinsic
def _add_points(_: Any, sums: Any, first: Any, values: Any, sign: Any) -> Any:
    """sums[first : first + POINTS] ±= values as one vector sum, which Numba does not find."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        vector = ir.VectorType(ir.IntType(64), POINTS).as_pointer()
        target = builder.gep(context.make_array(sums)(context, builder, args[0]).data, [args[1]])
        source = context.make_array(values)(context, builder, args[2]).data
        target, source = builder.bitcast(target, vector), builder.bitcast(source, vector)
        pair = builder.load(target, align=8), builder.load(source, align=8)
        rises = builder.icmp_signed(">", args[3], args[3].type(0))
        builder.store(
            builder.select(rises, builder.add(*pair), builder.sub(*pair)), target, align=8
        )

    return void(sums, first, values, sign), generate


@jit
def count_bits(bits: NDArray, mask: NDArray, out: NDArray) -> None:
    """Fill in the set bits of each feature, over all copies of the samples in the mask."""
    for row in range(bits.shape[0]):
        total = 0
        for copy in range(bits.shape[1]):
            for word in range(len(mask)):
                total += _ones(bits[row, copy, word] & mask[word])
        out[row] = total


@jit
def _list_bits(words: NDArray, flip: np.uint64, mask: NDArray, slots: NDArray, out: NDArray) -> int:
    count = 0
    for index in range(len(mask)):
        word = (words[index] ^ flip) & mask[index]
        while word:
            out[np.uint64(count)] = slots[np.uint64(64 * index + _ones(~word & (word - ONE)))]
            word, count = word & (word - ONE), count + 1
    return count


@jit
def add_individuals(
    carried: NDArray,
    called: NDArray,
    rows: NDArray,
    carriers: NDArray,
    callers: NDArray,
    mask: NDArray,
    slots: NDArray,
    table: NDArray,
    totals: NDArray,
    weights: NDArray,
) -> None:
    """Add features to the sums of their carriers.

    A feature that most of the called carry is added to the last slot, which stands for everyone,
    and taken from those who lack it. Row j of ``table`` holds the first node of frequency j, its
    number of nodes, and their weights. ``weights`` is slots × nodes for one block after another.
    """
    n = totals.shape[1] - 1
    listed, spare = np.empty(n + 1, np.uint32), np.empty(len(mask), np.uint64)
    for row in rows:
        common, has = 2 * carriers[row] > callers[row], carried[row, 0]
        sign, frequency = (-1, n - callers[row] + carriers[row]) if common else (1, carriers[row])
        if callers[row] < n:
            for i in range(_list_bits(called[row, 0], ALL, mask, slots, listed)):
                totals[UNCALLED, listed[i]] += 1
                totals[FEATURES, listed[i]] -= common
        if common:
            if carriers[row] == 1 and _list_bits(has, np.uint64(0), mask, slots, listed):
                totals[SINGLETONS, listed[0]] += 1
            for word in range(len(mask)):
                spare[word] = called[row, 0, word] & ~has[word]
        count = _list_bits(spare if common else has, np.uint64(0), mask, slots, listed)
        if carriers[row] == 1 and not common:
            totals[SINGLETONS, listed[0]] += 1
        if common:  # the weights of the last slot are negated at the end
            listed[count], count = n, count + 1
        for i in range(count):
            totals[FEATURES, listed[i]] += sign
        if len(table):
            _add_weights(listed[:count], sign, table[frequency], n + 1, weights)


@jit
def _add_weights(listed: NDArray, sign: int, entry: NDArray, slots: int, weights: NDArray) -> None:
    block = weights[entry[0] * slots :]
    if entry[1] == 1:
        for i in range(len(listed)):
            block[listed[i]] += sign * entry[2]
        return
    for i in range(len(listed)):
        _add_points(block, listed[i] * POINTS, entry[2:], sign)


@jit
def _even_bits(word: np.uint64) -> np.uint64:
    word &= np.uint64(0x5555555555555555)
    word = (word | word >> np.uint64(1)) & np.uint64(0x3333333333333333)
    word = (word | word >> np.uint64(2)) & np.uint64(0x0F0F0F0F0F0F0F0F)
    word = (word | word >> np.uint64(4)) & np.uint64(0x00FF00FF00FF00FF)
    word = (word | word >> np.uint64(8)) & np.uint64(0x0000FFFF0000FFFF)
    return word | word >> np.uint64(16)


@jit
def split_bed(
    data: NDArray, starts: NDArray, pairs: NDArray, carried: NDArray, called: NDArray
) -> None:
    """From PLINK's pairs of bits: 00 two copies, 01 missing, 10 one copy, 11 none.

    ``pairs`` is room for the words of one variant. The outputs are seen as 32-bit words.
    """
    room = pairs.view(np.uint8)
    for row in range(len(starts)):
        source = data[starts[row] : starts[row] + len(room)]
        for i in range(len(source)):
            room[i] = source[i]
        any_copy, known = carried[row, 0], called[row, 0]
        for i in range(len(pairs)):
            any_copy[i] = _even_bits(~pairs[i])
            known[i] = _even_bits(~pairs[i] | pairs[i] >> ONE)
        for copy in range(1, carried.shape[1]):
            for i in range(len(pairs)):
                carried[row, copy, i] = _even_bits(~(pairs[i] | pairs[i] >> ONE))
                called[row, copy, i] = known[i]

"""Check the numbers that a spectrum is made from."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

LARGEST_COUNT = 2**53  # float64 holds every whole number up to here


def keys_and_values(counts: Mapping[int, int]) -> tuple[list, list]:
    if not hasattr(counts, "items"):
        raise TypeError(
            f"counts maps a frequency to its count, as in {{1: 40, 2: 9}}; got a "
            f"{type(counts).__name__}. See Spectrum.from_array, from_sizes and from_labels."
        )
    pairs = list(counts.items())
    return [frequency for frequency, _ in pairs], [count for _, count in pairs]


def vector(values: Any, what: str) -> NDArray:
    if np.ma.is_masked(values):
        raise ValueError(f"{what} have missing (masked) values. Drop or fill them.")
    array = np.asarray(values)
    if array.ndim != 1:
        raise ValueError(f"{what} must form a vector, not an array of shape {array.shape}.")
    return array


def whole_numbers(values: Any, what: str) -> NDArray[np.int64]:
    array = np.asarray(values)
    if array.dtype.kind not in "iuf":
        example = array.flat[0] if array.size else array.dtype
        raise ValueError(f"{what} must be whole numbers from 0 to 2**53; got {example!r}.")
    wrong = array[~((array >= 0) & (array <= LARGEST_COUNT) & (array == np.floor(array)))]
    if wrong.size:
        raise ValueError(f"{what} must be whole numbers from 0 to 2**53; got {wrong[0]}.")
    return array.astype(np.int64)

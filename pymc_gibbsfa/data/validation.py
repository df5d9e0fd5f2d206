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


def whole_numbers(
    values: Any, what: str, least: int = 0, most: int = LARGEST_COUNT
) -> NDArray[np.int64]:
    return _checked(np.asarray(values), f"{what} must be whole numbers", least, most)


def whole_number(value: Any, name: str, least: int = 0, most: int = LARGEST_COUNT) -> int:
    if np.ndim(value):
        raise ValueError(f"{name} is a whole number, not several.")
    return int(_checked(np.asarray(value), f"{name} is a whole number", least, most))


def _checked(array: NDArray, rule: str, least: int, most: int) -> NDArray[np.int64]:
    rule += f" from {least} to {'2**53' if most == LARGEST_COUNT else f'{most:,}'}"
    if array.dtype.kind not in "iuf":
        raise ValueError(f"{rule}; got {array.item(0) if array.size else array.dtype!r}.")
    wrong = array[~((array >= least) & (array <= most) & (array == np.floor(array)))]
    if wrong.size:
        raise ValueError(f"{rule}; got {wrong[0]}.")
    return array.astype(np.int64)

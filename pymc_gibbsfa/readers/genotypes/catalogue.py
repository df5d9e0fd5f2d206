"""A set of known variants, at eight bytes each."""

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from pymc_gibbsfa.readers.genotypes.regions import plain_name
from pymc_gibbsfa.readers.genotypes.source import Batch


class Catalogue:
    def __init__(self, keys: Iterable[NDArray], chromosomes: set[str]) -> None:
        self.keys = np.concatenate([np.empty(0, np.uint64), *keys])
        self.keys.sort()
        self.chromosomes = chromosomes

    def has(self, batch: Batch, alts: NDArray) -> NDArray:
        keys = variant_keys(batch, alts)
        places = np.searchsorted(self.keys, keys)
        return (self.keys.take(places, mode="clip") == keys).any(axis=0)


def variant_keys(batch: Batch, alts: NDArray) -> NDArray[np.uint64]:
    """A hash of each variant. A file that does not know REF from ALT gets one for each order."""
    rows, (refs, others) = batch.row_of[alts].tolist(), batch.alleles(alts)
    chromosomes, positions = batch.standard_chromosomes, batch.positions.tolist()
    names = {name: plain_name(name) for name in set(chromosomes)}
    orders = [(refs, others)] if batch.source.knows_reference else [(refs, others), (others, refs)]
    digests = [
        _digest(names[chromosomes[row]], positions[row], ref.upper(), alt.upper())
        for order in orders
        for row, ref, alt in zip(rows, *order, strict=True)
    ]
    return np.frombuffer(b"".join(digests), "<u8").reshape(len(orders), len(alts))


def _digest(chromosome: str, position: int, ref: str, alt: str) -> bytes:
    # A multi-allelic record pads its alleles to one REF, which a split record does not.
    while len(ref) > 1 and len(alt) > 1 and ref[-1] == alt[-1]:
        ref, alt = ref[:-1], alt[:-1]
    while len(ref) > 1 and len(alt) > 1 and ref[0] == alt[0]:
        ref, alt, position = ref[1:], alt[1:], position + 1
    return blake2b(f"{chromosome} {position} {ref} {alt}".encode(), digest_size=8).digest()

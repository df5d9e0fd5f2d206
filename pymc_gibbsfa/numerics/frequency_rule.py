"""A few hundred weighted nodes that stand for a whole spectrum in any smooth sum."""

import numpy as np
from numpy.typing import NDArray

from pymc_gibbsfa.data import Spectrum
from pymc_gibbsfa.data.nodes import block_starts

POINTS = 10  # exact to rounding while the nearest singularity is one block length away


def frequency_rule(spectrum: Spectrum) -> tuple[NDArray, NDArray]:
    """Nodes and weights with Σ weight·h(node) = Σ_j f_j·h(j).

    This holds for any h that is smooth away from 0 and n. The frequencies are cut into blocks
    that double in length from both ends, and each block is replaced by its Gauss rule.
    """
    frequencies = spectrum.frequencies
    cuts = np.searchsorted(frequencies, block_starts(spectrum.n))
    blocks = zip(np.split(frequencies, cuts), np.split(spectrum.multiplicities, cuts), strict=True)
    nodes, weights = zip(
        *[_gauss_rule(j.astype(float), f.astype(float)) for j, f in blocks], strict=True
    )
    return np.concatenate(nodes), np.concatenate(weights)


def _gauss_rule(atoms: NDArray, masses: NDArray) -> tuple[NDArray, NDArray]:
    """Golub and Welsch's method, on the Lanczos basis of a discrete measure."""
    if len(atoms) <= POINTS:
        return atoms, masses
    offsets, total = atoms - atoms[0], masses.sum()
    basis = np.empty((POINTS, len(atoms)))
    basis[0] = np.sqrt(masses / total)
    for degree in range(1, POINTS):
        vector = offsets * basis[degree - 1]
        for _ in range(2):  # once is not enough when the masses differ by many orders
            vector -= (basis[:degree] @ vector) @ basis[:degree]
        basis[degree] = vector / np.linalg.norm(vector)
    nodes, vectors = np.linalg.eigh((basis * offsets) @ basis.T)
    return atoms[0] + nodes, total * vectors[0] ** 2

"""Check a binary matrix and count its rows and columns, without making a sparse one dense."""

from typing import TYPE_CHECKING, Any

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from pymc_gibbsfa.data.individuals import MOST_WEIGHTED, Individuals
from pymc_gibbsfa.data.nodes import frequency_nodes, node_weights

if TYPE_CHECKING:
    import pandas as pd


def summarize_matrix(matrix: Any) -> tuple[NDArray, Individuals]:
    """Return the number of carriers in each column, and the summary of the rows."""
    if np.ndim(matrix) != 2:
        raise ValueError(
            f"A feature matrix has two dimensions, individuals × features, not {np.ndim(matrix)}. "
            "To observe several data sets in one variable, pass a list of gfa.Spectrum."
        )
    cells, names = _unwrap(matrix)
    _check_binary(cells.data if scipy.sparse.issparse(cells) else cells)
    carried = cells.astype(bool, copy=False)
    carriers = carried.sum(axis=0)
    singletons = carried[:, carriers == 1].sum(axis=1)
    n, weights = carried.shape[0], None
    if 0 < n <= MOST_WEIGHTED:
        weights = _weigh_rows(carried, carriers)
    return carriers, Individuals(carried.sum(axis=1), singletons, names, weights)


def _weigh_rows(carried: Any, carriers: NDArray) -> NDArray:
    n, columns = carried.shape
    weights = np.zeros((n, len(frequency_nodes(n))))
    step = max(columns, 1) if scipy.sparse.issparse(carried) else 1 + 2**22 // n  # bounds a copy
    for start in range(0, columns, step):
        part = slice(start, start + step)
        weights += scipy.sparse.csc_array(carried[:, part]) @ node_weights(n, carriers[part])
    return weights


def _unwrap(matrix: Any) -> tuple[Any, NDArray | None]:
    """The cells as an ndarray or a sparse array, and the names of the rows."""
    import pandas as pd

    names = None
    if isinstance(matrix, pd.DataFrame):
        matrix, names = _frame_cells(matrix), matrix.index.to_numpy()
    elif hasattr(matrix, "dims"):  # xarray
        rows = matrix.indexes.get(matrix.dims[0])
        matrix, names = matrix.data, None if rows is None else rows.to_numpy()
    if hasattr(matrix, "tocsc"):
        matrix = scipy.sparse.csc_array(matrix.tocsc(), copy=True)
        matrix.sum_duplicates()
    elif np.ma.is_masked(matrix):
        matrix = matrix.astype(float).filled(np.nan)
    else:
        matrix = np.asarray(matrix)
    return matrix, names


def _frame_cells(frame: "pd.DataFrame") -> Any:
    import pandas as pd

    for name, dtype in frame.dtypes.items():
        if not pd.api.types.is_numeric_dtype(dtype):
            raise ValueError(
                f"Column {name!r} holds {dtype} values, not 0 and 1. "
                f"If it names the individuals, use frame.set_index({name!r})."
            )
    if any(isinstance(dtype, pd.SparseDtype) for dtype in frame.dtypes):
        return frame.astype(pd.SparseDtype(float, 0)).sparse.to_coo()
    cells = frame.to_numpy()
    return frame.to_numpy(dtype=float, na_value=np.nan) if cells.dtype == object else cells


def _check_binary(cells: NDArray) -> None:
    if cells.dtype.kind not in "biuf":
        raise ValueError(
            f"The matrix holds {cells.dtype} values. Convert its cells to the numbers 0 and 1."
        )
    if cells.dtype == bool or not (wrong := cells[(cells != 0) & (cells != 1)]).size:
        return
    if np.isnan(wrong).any():
        cause = "missing values (NaN)"
        remedy = "Drop those features, or fill in 0 to count them as absent."
    elif wrong.min() < 0:
        cause = f"negative values, such as {wrong.min():g}"
        remedy = "If they mark missing calls, drop those features or set the cells to 0."
    elif (fractions := wrong[wrong != np.floor(wrong)]).size:
        cause = f"fractional values, such as {fractions[0]:g}"
        remedy = "Call the carriers first, for example with `matrix > 0.5`."
    else:
        cause = f"dosages or counts, such as {wrong[0]:g}"
        remedy = "Pass `matrix > 0` to count each carrier once."
    raise ValueError(f"A feature matrix holds only 0 and 1, but this one has {cause}. {remedy}")

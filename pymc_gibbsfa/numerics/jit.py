"""Compile with Numba under the settings that the numerics rely on."""

from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import Any

import numba

# Numba and PyTensor do not notice when a cached function's callee changes. All compiled code
# lives in this folder, so its digest is part of every cache key.
SOURCE_VERSION = int(
    sha256(
        b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    ).hexdigest()[:12],
    base=16,
)


def jit(function: Callable[..., Any]) -> Any:
    """Strict IEEE arithmetic, NaN and inf in place of exceptions, and a cache on disk."""
    function.__qualname__ += f"_{SOURCE_VERSION}"  # Numba names the cache file after this
    return numba.njit(cache=True, fastmath=False, error_model="numpy", nogil=True)(function)

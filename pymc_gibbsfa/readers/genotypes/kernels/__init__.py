"""The compiled loops. They release the GIL, so threads share the work.

Numba's cache does not notice a changed callee in another file, so no file here calls another.
"""

import numba

jit = numba.njit(cache=True, nogil=True, error_model="numpy")

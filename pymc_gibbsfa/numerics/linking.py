"""Let compiled code call a large function without taking in a copy of it.

Numba links a callee's code into its caller and optimizes it again, and so on for each of the five
wrappers between an Op and the sampler. A function that is called by its symbol is optimized once.
"""

from collections.abc import Callable
from functools import cache, wraps
from typing import Any

from llvmlite.binding import add_symbol
from numba import types
from numba.core.cgutils import get_or_insert_function, if_unlikely
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

from pymc_gibbsfa.numerics.jit import SOURCE_VERSION, jit

VECTOR, MATRIX, FLAG = types.float64[::1], types.float64[:, ::1], types.boolean
ANY_VECTOR = types.Array(types.float64, 1, "A", readonly=True)
_LOADERS: list[Callable[[], Any]] = []


def load_symbols() -> None:
    """Call this before cached code is loaded that may use one of them."""
    for load in _LOADERS:
        load()


def jit_apart(*arguments: types.Type) -> Callable[[Callable], Callable]:
    """As ``jit``, for one list of argument types."""

    def decorate(function: Callable) -> Callable:
        compiled, symbol = jit(function), f"gibbsfa_{function.__name__}_{SOURCE_VERSION}"

        @cache
        def load() -> Any:
            compiled.compile(arguments)
            compiled.disable_compile()
            result = compiled.overloads[arguments]
            add_symbol(symbol, result.library.get_pointer_to_function(result.fndesc.mangled_name))
            return result.signature

        @wraps(function)
        def call(*values: Any) -> Any:
            load()
            return compiled(*values)

        class Typing(AbstractTemplate):
            key = call

            def generic(self, given: Any, keywords: Any) -> Any:
                return load()

        @lower_builtin(call, types.VarArg(types.Any))
        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            convention, kinds = context.call_conv, (signature.return_type, signature.args)
            callee = get_or_insert_function(
                builder.module, convention.get_function_type(*kinds), symbol
            )
            status, result = convention.call_function(builder, callee, *kinds, values)
            with if_unlikely(builder, status.is_error):
                convention.return_status_propagate(builder, status)
            return result

        infer_global(call, types.Function(Typing))
        _LOADERS.append(load)
        return call

    return decorate

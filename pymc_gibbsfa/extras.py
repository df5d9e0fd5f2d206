"""Libraries that only an extra installs."""

from importlib import import_module
from types import ModuleType


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """The module, or an error that says how to get it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise ImportError(
            f"{purpose} needs the extra '{extra}'. In a clone of pymc_gibbsfa, run: "
            f"pip install '.[{extra}]'"
        ) from error

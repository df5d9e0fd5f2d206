"""Imports point only downwards."""

import ast
from pathlib import Path

import pytest

import pymc_gibbsfa

PACKAGE = Path(pymc_gibbsfa.__file__).parent
MAY_IMPORT = {
    "data": set(),
    "readers": {"data", "numba"},
    "numerics": {"data", "pytensor", "numba"},
    "laws": {"data", "numerics", "pytensor"},
    "distributions": {"data", "numerics", "laws", "pytensor", "numba", "pymc"},
    "posterior": {"data", "numerics", "laws", "distributions", "pytensor", "pymc"},
    "plots": {"posterior"},
    "cli": {"data", "readers", "pymc_gibbsfa"},
}
MAY_IMPORT["fitting"] = MAY_IMPORT["posterior"] | {"posterior", "numba"}
GUARDED = set(MAY_IMPORT).union(*MAY_IMPORT.values())


def imported(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield node.module


@pytest.mark.parametrize("layer", [path.parent.name for path in PACKAGE.glob("*/__init__.py")])
def test_layer_imports_only_what_is_below_it(layer):
    for path in (PACKAGE / layer).rglob("*.py"):
        roots = {name.removeprefix("pymc_gibbsfa.").split(".")[0] for name in imported(path)}
        assert roots & (GUARDED | {"pymc_gibbsfa"}) <= MAY_IMPORT[layer] | {layer}, path

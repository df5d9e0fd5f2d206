"""A posterior's netCDF file: ArviZ's own groups, and one more with what the answers need.

It holds numbers and text only. Every version must stay readable; ``tests/reference`` holds a file
of each.
"""

import json
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from pymc_gibbsfa.data import Spectrum
from pymc_gibbsfa.data.files import replacing
from pymc_gibbsfa.data.saved import from_lines, to_lines

VERSION = 1
GROUP = "gibbsfa"
ENGINE: Any = "h5netcdf"
AS_JSON = "gibbsfa_json"  # holds the attributes that netCDF has no type for


@dataclass(frozen=True, eq=False)
class Stored:
    """``law`` is a key of the catalogue, or the name of a class that takes a user's own V."""

    idata: xr.DataTree
    law: str
    parameters: list[NDArray]
    data: Spectrum
    settings: dict[str, Any]
    extras: dict[str, NDArray]


def write(stored: Stored, path: str | PathLike[str]) -> None:
    text = "\n".join(to_lines(stored.data)).encode()
    arrays = {f"parameter_{i}": x for i, x in enumerate(stored.parameters)} | stored.extras
    arrays["data"] = np.frombuffer(text, dtype=np.uint8)
    own = xr.Dataset(
        {name: ([f"{name}_axis_{i}" for i in range(x.ndim)], x) for name, x in arrays.items()},
        attrs={
            "format_version": VERSION,
            "law": stored.law,
            "settings": json.dumps(stored.settings),
        },
    )
    groups = {node.path: _writable(node.to_dataset(inherit=False)) for node in stored.idata.subtree}
    groups[f"/{GROUP}"] = own
    encoding = {
        path: {
            name: {"zlib": True, "complevel": 1}
            for name, x in group.variables.items()
            if _is_large(x)
        }
        for path, group in groups.items()
    }
    with replacing(path) as draft:
        xr.DataTree.from_dict(groups).to_netcdf(draft, engine=ENGINE, encoding=encoding)


def read(path: str | PathLike[str]) -> Stored:
    path = Path(path).expanduser().absolute()  # and so never a URL
    if not path.is_file():
        raise FileNotFoundError(f"There is no file {path}.")
    try:
        idata = xr.load_datatree(path, engine=ENGINE)
    except OSError as error:
        raise ValueError(f"{path} is not a whole netCDF-4 file: {error}") from error
    if GROUP not in idata.children:
        raise ValueError(
            f"{path} was not written by Posterior.save. Open it with az.from_netcdf, and pass it "
            "to gfa.Posterior with its model."
        )
    own = idata[GROUP]
    if (version := own.attrs["format_version"]) > VERSION:
        raise ValueError(
            f"{path} has format {version}, and this release reads formats up to {VERSION}. "
            "Upgrade pymc-gibbsfa."
        )
    del idata[GROUP]
    for node in idata.subtree:
        node.attrs |= json.loads(node.attrs.pop(AS_JSON, "{}"))
    arrays = {str(name): x.to_numpy() for name, x in own.data_vars.items()}
    data = from_lines(Spectrum, arrays.pop("data").tobytes().decode().splitlines())
    count = sum(name.startswith("parameter_") for name in arrays)
    parameters = [arrays.pop(f"parameter_{i}") for i in range(count)]
    return Stored(
        idata, own.attrs["law"], parameters, data, json.loads(own.attrs["settings"]), arrays
    )


def _is_large(variable: xr.Variable) -> bool:
    return variable.dtype.kind in "iuf" and variable.size > 10_000


def _writable(group: xr.Dataset) -> xr.Dataset:
    plain = {key: x for key, x in group.attrs.items() if _has_netcdf_type(x)}
    other = {key: x for key, x in group.attrs.items() if key not in plain}
    group = group.drop_encoding()
    for name, x in list(group.data_vars.items()):
        # SMC's statistics are ragged, which netCDF can hold only as text.
        if x.dtype == object and not all(isinstance(item, str) for item in x.values.flat):
            texts = [json.dumps(np.asarray(item).tolist()) for item in x.values.flat]
            group[name] = x.copy(data=np.reshape(texts, x.shape))
    group.attrs = plain | ({AS_JSON: json.dumps(other, default=str)} if other else {})
    return group


def _has_netcdf_type(x: Any) -> bool:
    return isinstance(x, str | int | float | np.number | np.ndarray) and not isinstance(x, bool)

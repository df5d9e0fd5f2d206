"""VCF Zarr, in a folder or a zip file."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pymc_gibbsfa.extras import import_extra
from pymc_gibbsfa.readers.genotypes.regions import Regions
from pymc_gibbsfa.readers.genotypes.source import ALLELE, KINDS, Batch, Field, Source

REQUIRED = ["variant_allele", "variant_contig", "variant_position"]
NUMBERS = {"alt_alleles": "A", "alleles": "R"}


class Rows(NamedTuple):
    start: int
    stop: int

    @property
    def size(self) -> int:
        return self.stop - self.start


@dataclass
class ZarrSource(Source):
    def __post_init__(self) -> None:
        with self._open() as group:
            arrays = dict(group.arrays())
            if absent := [name for name in REQUIRED if name not in arrays]:
                raise ValueError(f"{self.path} is not VCF Zarr: it has no array {absent[0]}.")
            for name, array in arrays.items():
                kind, _, key = name.partition("_")
                if kind == "call":
                    self.call_fields.add(key)
                elif kind == "variant":
                    axes = array.attrs.get("_ARRAY_DIMENSIONS") or getattr(
                        array.metadata, "dimension_names", None
                    )
                    number = NUMBERS.get((axes or [""])[-1], ".")
                    self.info_fields[key] = Field(number, array.attrs.get("description", ""))
            self.contigs = self._listed(group, "contig")
            self.filter_names = np.array(
                self._listed(group, "filter") if "variant_filter" in arrays else []
            )
            if "call_genotype" in arrays:
                self.name_samples(_strings(self.take(group, "sample_id")), self.path)
            leading = arrays.get("call_genotype", arrays["variant_position"])
            self.count, self.step = leading.shape[0], leading.chunks[0]
            self._check_shapes(arrays)

    def _listed(self, group: Any, what: str) -> list[str]:
        """Version 0.1 keeps the names of contigs and filters in attributes."""
        if f"{what}_id" not in group and f"{what}s" in group.attrs:
            return list(group.attrs[f"{what}s"])
        return _strings(self.take(group, f"{what}_id"))

    def _check_shapes(self, arrays: dict[str, Any]) -> None:
        shapes: dict[str, tuple] = dict.fromkeys(REQUIRED, (self.count,))
        shapes["variant_filter"] = (self.count, len(self.filter_names))
        if "call_genotype" in arrays:
            calls = ["call_genotype", "call_GQ", "call_DP"]
            shapes |= dict.fromkeys(calls, (self.count, len(self.samples)))
        for name, shape in shapes.items():
            if name in arrays and arrays[name].shape[: len(shape)] != shape:
                raise ValueError(
                    f"{self.path} is corrupt: {name} has the shape {arrays[name].shape}, but the "
                    f"other arrays call for {shape}."
                )

    @contextmanager
    def _open(self) -> Iterator[Any]:
        zarr = import_extra("zarr", "zarr", "Reading VCF Zarr")
        # A store of a local kind, since Zarr would fetch a name that looks like a URL.
        kind = zarr.storage.LocalStore if self.path.is_dir() else zarr.storage.ZipStore
        store = kind(self.path, read_only=True)
        try:
            group = zarr.open_group(store, mode="r")
        except Exception as error:  # each kind of store has its own
            raise ValueError(f"{self.path} is cut short, or is no Zarr store: {error}") from error
        with store:
            yield group

    def take(self, group: Any, name: str, rows: slice = slice(None)) -> NDArray:
        try:
            array = group[name]
            # Without a fill value, an absent chunk would be read as zeros: reference calls.
            return array.with_config({"read_missing_chunks": array.fill_value is not None})[rows]
        except Exception as error:  # each codec has its own
            raise ValueError(
                f"{self.path}: {name} is absent or corrupt from row {rows.start or 0:,}: {error}"
            ) from error

    def pieces(self, wanted: int, regions: Regions | None) -> list[Rows]:
        chunks = np.linspace(0, -(-self.count // self.step), wanted + 1).astype(int)
        cuts = np.unique(np.minimum(chunks * self.step, self.count)).tolist()
        return [Rows(*pair) for pair in pairwise(cuts)]

    def batches(self, piece: Rows) -> Iterator[Batch]:
        with self._open() as group:
            for start in range(piece.start, piece.stop, self.step):
                yield ZarrBatch(self, group, slice(start, min(start + self.step, piece.stop)))


class ZarrBatch(Batch):
    source: ZarrSource

    def __init__(self, source: ZarrSource, group: Any, rows: slice) -> None:
        self.source, self.group, self.rows, self.size = source, group, rows, rows.stop - rows.start
        self.positions = self._take("variant_position").astype(np.int64)
        alleles = np.array(_strings(self._take("variant_allele")), object)
        alleles = alleles.reshape(len(self.positions), -1)
        self.refs, listed = alleles[:, 0], alleles[:, 1:] != ""
        self.alts, self.alt_names = listed.sum(axis=1), alleles[:, 1:][listed]
        self.kinds = np.array([KINDS.get(x, ALLELE) for x in self.alt_names], np.int8)
        self.failed = np.zeros((len(alleles), 0), bool)
        if len(source.filter_names):
            self.failed = self._take("variant_filter") & (source.filter_names != "PASS")
        self.passing = ~self.failed.any(axis=1)

    def _take(self, name: str) -> NDArray:
        return self.source.take(self.group, name, self.rows)

    @cached_property
    def chromosomes(self) -> list[str]:
        numbers, names = self._take("variant_contig"), self.source.contigs
        for row in np.flatnonzero((numbers < 0) | (numbers >= len(names))) + self.rows.start:
            raise ValueError(f"{self.source.path} is corrupt: row {row:,} is on no listed contig.")
        return [names[x] for x in numbers.tolist()]

    def alleles(self, alts: NDArray) -> tuple[list[str], list[str]]:
        return self.refs[self.row_of[alts]].tolist(), self.alt_names[alts].tolist()

    def filters(self, row: int) -> list[str]:
        return self.source.filter_names[self.failed[row]].tolist()

    def info(self, key: str, rows: NDArray) -> list[str | None]:
        if key not in self.source.info_fields or not len(rows):
            return [None] * len(rows)
        values = self._take(f"variant_{key}")[rows].reshape(len(rows), -1)
        if values.dtype == bool:
            return [key if flag else None for flag in values[:, 0]]
        cells = np.array(_strings(values), object).reshape(values.shape)
        if values.dtype.kind in "if":  # -1 is a missing value, and -2 or NaN pads
            cells[values == -1], cells[(values == -2) | (values != values)] = ".", ""
        return [",".join(filter(None, row)) if set(row) - {".", ""} else None for row in cells]

    def genotypes(self, rows: NDArray, floors: dict[str, int]) -> tuple[NDArray, NDArray | None]:
        calls = self._take("call_genotype")[rows]
        # A field of one number may have an axis for it.
        values = {key: np.atleast_3d(self._take(f"call_{key}")[rows])[..., 0] for key in floors}
        low = [(values[key] >= 0) & (values[key] < floor) for key, floor in floors.items()]
        return np.ascontiguousarray(calls.transpose(0, 2, 1)), np.any(low, axis=0) if low else None


def _strings(values: NDArray) -> list[str]:
    if values.dtype.kind == "f":
        return [f"{x:g}" for x in values.ravel().tolist()]
    return [x.decode() if isinstance(x, bytes) else str(x) for x in values.ravel().tolist()]

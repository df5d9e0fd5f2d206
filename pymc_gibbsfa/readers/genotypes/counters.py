"""The carriers and the called of each group in a batch: from its calls, or from AC and AN."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pymc_gibbsfa.readers.genotypes.choices import Choices
from pymc_gibbsfa.readers.genotypes.evidence import Evidence
from pymc_gibbsfa.readers.genotypes.groups import Groups
from pymc_gibbsfa.readers.genotypes.kernels.bits import count_bits
from pymc_gibbsfa.readers.genotypes.regions import plain_name
from pymc_gibbsfa.readers.genotypes.source import Batch, Calls, Source, fold_copies, pack, unpack


class Members(NamedTuple):
    """A group in one file: the bits of its samples, and each sample's place in the group."""

    mask: NDArray[np.uint64]
    slots: NDArray[np.uint32]
    n: int


class Counts(NamedTuple):
    """One entry for each feature. ``called`` is -1 where a record gives no counts."""

    carriers: NDArray
    called: NDArray
    size: int  # the most that could have been called at a feature
    calls: Calls | None = None  # if individuals are to be summarized
    members: Members | None = None


def count(bits: NDArray, mask: NDArray) -> NDArray:
    out = np.empty(len(bits), np.int64)
    count_bits(bits, mask, out)
    return out


class CallCounter:
    def __init__(self, source: Source, groups: Groups, choices: Choices) -> None:
        self.source, self.choices, self.members = source, choices, {}
        self.evidence = Evidence()
        self.everyone = pack(np.ones(len(source.samples), bool))
        places = {name: place for place, name in enumerate(source.samples)}
        for key, names in groups.items():
            slots = np.full(len(places), -1)
            slots[[places[name] for name in names]] = np.arange(len(names))
            self.members[key] = Members(pack(slots >= 0), slots.astype(np.uint32), len(names))
        self.chosen = np.bitwise_or.reduce([x.mask for x in self.members.values()])

    def __call__(self, batch: Batch, alts: NDArray) -> dict[Any, Counts]:
        calls, counts = self.calls(batch, alts), {}
        for key, members in self.members.items():
            carriers, called = count(calls.carried, members.mask), count(calls.called, members.mask)
            if calls.missing is None:
                counts[key] = Counts(carriers, called, members.n, calls, members)
            else:
                size = int((called + count(calls.missing, members.mask)).max(initial=0))
                counts[key] = Counts(carriers, called, size)
        return counts

    def calls(self, batch: Batch, alts: NDArray) -> Calls:
        """The calls, after the choices about thresholds and missing ones."""
        missing, fold = self.choices.missing, self.choices.unit == "individuals"
        calls = batch.calls(alts, self.choices.floors, fold=fold)
        self._gather_evidence(calls, batch.positions[batch.row_of[alts]])
        if missing == "error":
            self._refuse_missing(batch, alts, calls)
        if calls.missing is not None:
            _widen_missing(calls, calls.missing, self.everyone)
        if missing == "merged":
            _count_as_called(calls)
        if calls.doubtful is not None:
            if calls.missing is not None:
                calls.missing |= calls.called & calls.doubtful
            calls.carried &= ~calls.doubtful
            calls.called &= ~calls.doubtful
        if missing == "absent":
            _count_as_called(calls)
        return calls

    def _gather_evidence(self, calls: Calls, positions: NDArray) -> None:
        carriers, called = (
            count(fold_copies(x), self.everyone) for x in (calls.carried, calls.called)
        )
        self.evidence.add(carriers, called, positions, len(self.source.samples))

    def _refuse_missing(self, batch: Batch, alts: NDArray, calls: Calls) -> None:
        gaps: Any = calls.missing
        if gaps is None:  # folded calls do not show a half-missing one
            gaps = batch.calls(alts, {}, fold=False).missing
        gaps = fold_copies(gaps if calls.doubtful is None else gaps | calls.doubtful) & self.chosen
        for place in np.flatnonzero(gaps.any(axis=(1, 2))):
            row, samples = batch.row_of[alts[place]], self.source.samples
            raise ValueError(
                f"{self.source.path} has missing calls, the first at {batch.chromosomes[row]}:"
                f"{batch.positions[row]} in sample "
                f"{samples[unpack(gaps[place, 0], len(samples)).argmax()]}. Leave out "
                "missing='error' to allow for them, or pass missing='absent' to count them as "
                "non-carriers, which makes variants look rarer than they are."
            )


def _widen_missing(calls: Calls, missing: NDArray, everyone: NDArray) -> None:
    """A lone "." stands for as many copies as all the record's calls have."""
    known = fold_copies(calls.called) & everyone
    shared = ~(known & ~(calls.called | missing)).any(axis=2) & known.any(axis=2)
    missing |= np.where(shared[..., None], fold_copies(missing) & ~known, np.uint64(0))


def _count_as_called(calls: Calls) -> None:
    if calls.missing is None:
        calls.called[:] = ~np.uint64(0)
    else:
        calls.called |= calls.missing
        calls.missing[:] = 0


class FieldCounter:
    def __init__(self, source: Source, groups: Groups, choices: Choices) -> None:
        self.groups, self.people = groups, choices.unit == "individuals"
        self.evidence = Evidence()

    def __call__(self, batch: Batch, alts: NDArray) -> dict[Any, Counts]:
        rows, counts = batch.row_of[alts], {}
        if self.people and {"X", "Y", "MT"} & set(map(plain_name, set(batch.chromosomes))):
            for row in rows:
                if plain_name(batch.chromosomes[row]) in ("X", "Y", "MT"):
                    raise batch.fault(
                        row,
                        "lies where alleles do not tell the number of people. Pass "
                        "unit='chromosomes', or regions= with the autosomes.",
                    )
        if None not in self.groups and {"AC", "AN"} <= set(batch.source.info_fields):
            called = info_counts(batch, alts, "AN", per_allele=False)
            self.evidence.add_frequencies(info_counts(batch, alts, "AC"), int(called.max()))
        for key, fields in self.groups.items():
            seen = info_counts(batch, alts, fields[0])
            called = info_counts(batch, alts, fields[1], per_allele=False)
            twice = info_counts(batch, alts, fields[2]) if self.people else np.zeros_like(seen)
            known = (seen >= 0) & (called >= 0) & (twice >= 0)
            for row in rows[known & ((seen > called) | (2 * twice > seen))]:
                raise batch.fault(row, f"has counts that do not fit together: {', '.join(fields)}.")
            called = np.where(known, (called + 1) // 2 if self.people else called, -1)
            counts[key] = Counts((seen - twice) * known, called, int(called.max(initial=0)))
        return counts


def info_counts(batch: Batch, alts: NDArray, key: str, *, per_allele: bool = True) -> NDArray:
    """An INFO field's count for each ALT, or -1."""
    rows, counts = batch.row_of[alts], []
    widths = batch.alts[rows] if per_allele else np.ones_like(rows)
    places = (batch.number_of[alts] - 1) * per_allele
    entries = zip(rows, batch.info(key, rows), widths.tolist(), places.tolist(), strict=True)
    for row, value, width, place in entries:
        cells = ["."] * width if value is None or value == "." else value.split(",")
        cell = cells[place] if len(cells) == width else ""
        if cell != "." and not (cell.isdecimal() and len(cell) < 16):
            wanted = "one count for each ALT allele" if per_allele else "one count"
            raise batch.fault(row, f"has {key}={value!s:.40}, which is not {wanted}.")
        counts.append(-1 if cell == "." else int(cell))
    return np.array(counts, np.int64)

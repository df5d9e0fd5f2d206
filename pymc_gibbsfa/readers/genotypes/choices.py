"""The user's options, checked."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from pymc_gibbsfa.data.validation import whole_number
from pymc_gibbsfa.readers.genotypes.catalogue import Catalogue
from pymc_gibbsfa.readers.genotypes.regions import Regions
from pymc_gibbsfa.readers.samples import as_list

UNITS = {"carriers": "individuals", "individuals": "individuals", "chromosomes": "chromosomes"}
OPTIONS = (
    *("samples", "populations", "private", "classes", "regions", "exclude_regions", "exclude"),
    *("keep_filtered", "min_gq", "min_dp", "unit", "missing", "n", "largest"),
    *("cores", "client", "progressbar"),
)
LEAST = {"min_gq": 0, "min_dp": 0, "n": 1, "largest": 1, "cores": 1}


@dataclass
class Choices:
    """Which variants and calls count, and as what. This is what travels to the workers."""

    regions: Regions | None = None
    exclude_regions: Regions | None = None
    keep_filtered: bool | frozenset[str] = False
    catalogue: Catalogue | None = None
    classes: str | None = None
    private: bool = False
    floors: dict[str, int] = field(default_factory=dict)
    unit: str | None = None
    missing: str | None = None  # or "merged": absent, but for the calls below a floor


def with_whole_numbers(options: Mapping[str, Any]) -> dict[str, Any]:
    return {x: whole_number(y, x, LEAST[x]) if x in LEAST else y for x, y in options.items()}


def check_choices(options: Mapping[str, Any]) -> Choices:
    if wrong := [name for name in options if name not in OPTIONS]:
        raise ValueError(
            f"{wrong[0]}= does not apply to genotype files, which take {', '.join(OPTIONS)}."
        )
    missing, unit, kept = (options.get(x) for x in ("missing", "unit", "keep_filtered"))
    if missing not in (None, "strata", "absent", "error"):
        raise ValueError(f"missing is 'strata', 'absent' or 'error', not {missing!r}.")
    if unit not in (None, *UNITS):
        raise ValueError(f"unit is 'carriers' or 'chromosomes', not {unit!r}.")
    if not isinstance(classes := options.get("classes"), str | None):
        raise ValueError(f"classes= is the name of an INFO field, not {classes!r}.")
    if options.get("private") and not options.get("populations"):
        raise ValueError("private=True needs populations=.")
    if not isinstance(kept, bool | None):
        kept = frozenset(as_list(kept)) | {"PASS", "."}
    regions = {x: Regions(options[x]) for x in ("regions", "exclude_regions") if x in options}
    floors = {key: options.get(f"min_{key.lower()}", 0) for key in ("GQ", "DP")}
    return Choices(
        regions=regions.get("regions"),
        exclude_regions=regions.get("exclude_regions"),
        keep_filtered=kept or False,
        classes=classes,
        private=bool(options.get("private")),
        floors={key: floor for key, floor in floors.items() if floor},
        unit=unit and UNITS[unit],
        missing=missing,
    )

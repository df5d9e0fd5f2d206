"""Tables of samples and their populations."""

from os import PathLike

from pymc_gibbsfa.readers.tables.cells import INDIVIDUAL_NAMES, fold, key, words
from pymc_gibbsfa.readers.tables.opening import open_table, reading
from pymc_gibbsfa.readers.tables.table import Columns, Table

PLACES = words("site sites siteid plot plots plotid transect station")  # they may group samples
SAMPLE_NAMES = (INDIVIDUAL_NAMES - PLACES) | {"id", "name", "s"}
POPULATION_NAMES = words("pop population populationcode popid")
GROUP_NAMES = words("superpop superpopulation group cluster ancestry cohort")


def read_panel(
    path: str | PathLike[str],
    *,
    columns: Columns | None = None,
    header: bool | None = None,
    sheet: str | int | None = None,
    sep: str | None = None,
    encoding: str | None = None,
) -> dict[str, str]:
    """Read a table of samples and their populations, for ``gfa.read(..., populations=)``.

    Parameters
    ----------
    path : path
        A text, Excel or Parquet table, with or without a header.
    columns : list of two names or positions, optional
        The sample and its population, such as ``["sample", "super_pop"]``. By default the columns
        with such names, or else the first two.
    header : bool, optional
        Whether the first row names the columns. By default its words tell.
    sheet, sep, encoding : optional
        As in ``gfa.read``.

    Returns
    -------
    dict
        From each sample to its population. A sample whose population is empty is left out.
    """
    known = SAMPLE_NAMES | PLACES | POPULATION_NAMES | GROUP_NAMES
    if isinstance(columns, list | tuple):
        known |= {key(name) for name in columns if isinstance(name, str)}

    def is_header(cells: list[str]) -> bool:
        return any(key(cell) in known - {"s"} for cell in cells)

    with (
        reading(path) as file,
        open_table(file, header=header, sheet=sheet, sep=sep, encoding=encoding) as table,
    ):
        table.skip_titles(is_header)
        if table.header is None:
            first, below = table.head[0][1], {x for _, cells in table.head[1:] for x in cells}
            table.header = is_header([cell for cell in first if cell not in below])
        table.begin(table.header)
        roles = "the sample and its population"
        sample, group = _roles(table) if columns is None else table.choose(columns, [2], roles)
        frame = table.frame([sample, group]).drop_duplicates()
        names, groups = frame[sample], frame[group]
        table.refuse(names, names == "", "names no sample.")
        table.refuse(names, names.duplicated(), "puts {} in a second population.")
        spellings = groups.drop_duplicates()
        table.refuse(
            spellings,
            spellings.map(fold).duplicated(),
            "holds {}, which differs from another population only in case or a final period.",
        )
        if not (panel := {name: x for name, x in zip(names, groups, strict=True) if x}):
            raise ValueError(f"Its {table.describe(group)} names no population.")
        return panel


def _roles(table: Table) -> tuple[int, int]:
    used = table.used()
    if len(used) < 2:
        raise ValueError("A panel has two columns, the sample and its population, but it has one.")
    named = [i for i in used if table.names[i]]
    used = named if len(named) > 1 else used  # without the row numbers of pandas or R
    groups = table.named(POPULATION_NAMES) or table.named(GROUP_NAMES)
    samples = table.named(SAMPLE_NAMES) or [i for i in used if i not in groups]
    sizes = [len({*table.column(i)}) for i in used]
    if not table.header and len(used) > 2 and sizes[1] == len(table.head) > sizes[2]:
        return used[1], used[2]  # PLINK's family, individual and cluster
    groups = groups or [i for i in used if i != samples[0]]
    if not samples or (table.header and len(groups) > 1):
        raise ValueError(
            "It is not clear which columns hold the sample and its population. Pass "
            f"populations=gfa.read_panel(path, columns=[sample, population]). {table.listing()}"
        )
    return samples[0], groups[0]

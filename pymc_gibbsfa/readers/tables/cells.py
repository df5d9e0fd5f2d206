"""What the text of a cell means."""

import re
import unicodedata

import pandas as pd

from pymc_gibbsfa.data.validation import LARGEST_COUNT

NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE)
GROUPED = re.compile(r"[1-9]\d{0,2}([.,'’ ]\d{3})+")
MISSING = {"na", "n/a", "#n/a", "<na>", "nan", "null", "none", "nd", ".", "?"}
TRUTH = {"true": 1, "yes": 1, "present": 1, "false": 0, "no": 0, "absent": 0}


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Names of columns, as `key` spells them.
INDIVIDUAL_NAMES = words(
    "sample samples sampleid samplename individual individuals individualid ind indiv iid patient "
    "patientid subject subjectid tumorsamplebarcode site sites siteid plot plots plotid quadrat "
    "transect station isolate strain genome"
)
FEATURE_NAMES = words(
    "feature features featureid variant variants variantid snp snpid rsid mutation allele gene "
    "genes geneid hugosymbol species speciesname scientificname taxon taxa otu otuid asv asvid"
)
COUNT_NAMES = words("count counts n abundance abundances freq frequency number reads size value")
TOTAL_NAMES = words("total totals sum grandtotal")


def fold(text: str) -> str:
    """What is left of a name when slips in typing it are ignored."""
    return unicodedata.normalize("NFKC", text).casefold().rstrip(".")


def key(name: str) -> str:
    """A column's name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", fold(name))


def is_number(text: str) -> bool:
    """Whether a number is meant, even if ``to_count`` refuses it."""
    return bool(NUMBER.fullmatch(text) or GROUPED.fullmatch(text))


def is_missing(text: str) -> bool:
    return not text or text.casefold() in MISSING


def are_missing(column: pd.Series) -> pd.Series:
    return column.str.lower().isin(["", *MISSING])


def is_damaged_number(text: str) -> bool:
    """Whether this could stand where a number should: ``n/a``, ``#REF!``, ``ca. 12``, ``12 g``."""
    pattern = r"[+-]?inf(inity)?|#[A-Z/0]+[!?]|([<>~≈]|\w+\.? )? ?[\d.,]+( ?[%+]| \S+)?"
    return text.casefold() in MISSING or bool(re.fullmatch(pattern, text, re.IGNORECASE))


def to_count(text: str) -> int:
    """A whole number. The error completes a sentence that begins with the cell's place."""
    if not text:
        raise ValueError("is empty, but a number is needed.")
    if GROUPED.fullmatch(text):
        raise ValueError(
            f"holds {text!r}, which is a fraction or has a thousands separator. "
            "Save whole numbers as plain digits."
        )
    if not NUMBER.fullmatch(text):
        raise ValueError(f"holds {text[:60]!r}, which is not a number.")
    if not 0 <= (value := float(text)) <= LARGEST_COUNT:
        raise ValueError(f"holds {text}, but a count lies between 0 and 2**53.")
    if not value.is_integer():
        raise ValueError(f"holds the fraction {text}, but a count is a whole number.")
    return int(value)


def filled_cells(cells: list[str]) -> int:
    return len(cells) - cells.count("")


def first_filled(cells: list[str]) -> int:
    return next((i for i, cell in enumerate(cells) if cell), 0)


def extent(cells: list[str]) -> int:
    return next((i for i in range(len(cells), 0, -1) if cells[i - 1].strip()), 0)


def is_comment(cells: list[str], width: int) -> bool:
    """A name may begin with # too, as in ``#12``, and so does a spreadsheet's ``#REF!``."""
    if not cells[0].startswith("#"):
        return False
    return cells[0][1:2] in ("", " ", "#") or (width > 1 and filled_cells(cells) == 1)

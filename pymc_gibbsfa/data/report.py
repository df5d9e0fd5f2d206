"""What a reader found, beside the counts."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Report:
    """
    Attributes
    ----------
    notes : tuple of str
        What was read, and how it was understood.
    set_aside : mapping
        From a reason to the number of records or alleles left out for it.
    obstacles : tuple of str
        Why the data cannot support a forecast. Empty if it can.
    """

    notes: tuple[str, ...] = ()
    set_aside: Mapping[str, int] = field(default_factory=dict)
    obstacles: tuple[str, ...] = ()

    def lines(self) -> list[str]:
        return [
            *self.notes,
            *[f"Set aside {count:,}: {reason}." for reason, count in self.set_aside.items()],
            *[f"Cannot support a forecast: {obstacle}" for obstacle in self.obstacles],
        ]

"""What both kinds of model answer. Arrays hold the posterior draws along their last axis."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from pymc_gibbsfa.data import Spectrum

type Seen = tuple[int, int | None]  # the least and the greatest number of times, if there is one


@dataclass(frozen=True, eq=False)
class Answers(ABC):
    """``law`` is an extreme law, whose parameters have one entry for each of ``size`` draws."""

    law: Any
    data: Spectrum
    size: int

    things: ClassVar[str]
    needs_weight_gains: ClassVar[bool] = False

    @abstractmethod
    def new(self, rng: Generator, additional: NDArray, seen: Seen) -> NDArray:
        """For distinct, rising horizons from 1."""

    @abstractmethod
    def fresh(self, rng: Generator, sizes: NDArray) -> NDArray:
        """The number of features or blocks in a replicate data set, as it grows."""

    @abstractmethod
    def chance_of_new(self, rng: Generator) -> NDArray: ...

    @abstractmethod
    def coverage(self, rng: Generator, additional: NDArray) -> NDArray:
        """For distinct, rising horizons from 0."""

    @abstractmethod
    def total(self, rng: Generator) -> NDArray:
        """The richness, which may be infinite."""

    @abstractmethod
    def diversity(self, rng: Generator) -> tuple[NDArray, NDArray]:
        """α and the α-diversity, which means nothing where the richness is finite."""

    @abstractmethod
    def frequency(self, rng: Generator, seen: NDArray) -> NDArray: ...

    @abstractmethod
    def leave_one_out(self, rng: Generator, weight_gains: NDArray | None) -> NDArray:
        """The log probability of each individual or item, given all the others."""

    def hidden(self, rng: Generator) -> NDArray:
        return np.zeros(self.size)

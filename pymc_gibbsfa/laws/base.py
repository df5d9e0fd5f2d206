"""What every family supplies, and what follows from that for all of them."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Self

import numpy as np
import pytensor.tensor as pt
from numpy.random import Generator
from numpy.typing import NDArray
from pytensor.tensor import TensorVariable

from pymc_gibbsfa.data.design import Design
from pymc_gibbsfa.numerics.kernel import Tensor
from pymc_gibbsfa.numerics.statistics import Statistics


class Law(ABC):
    """A family at given parameters: tensors for its densities, and numbers for its draws.

    Its conditional laws take arrays, with one entry for each posterior draw.

    A spectrum has log probability ``log_weight + log_shape``. Families differ in the first term,
    which sees only n and k and is the only one that a mixing distribution touches.
    """

    is_partition: ClassVar[bool]
    mixable: ClassVar[str | None] = None  # the parameter that can be integrated out
    whole: ClassVar[bool] = False  # whether that parameter counts something, and so is at least k
    has_limits: ClassVar[bool] = True  # whether it is known what happens as n grows without bound
    parameter_ndim: ClassVar[int] = 0

    @abstractmethod
    def conditions(self) -> dict[str, Any]:
        """From the statement of each constraint on the parameters to whether it holds."""

    @abstractmethod
    def log_weight(self, n: Tensor, k: Tensor) -> TensorVariable: ...

    @abstractmethod
    def log_shape(self, data: Statistics) -> TensorVariable: ...

    @abstractmethod
    def log_arrangements(self, data: Statistics) -> TensorVariable:
        """The number of matrices, or of partitions, that have this spectrum."""

    @abstractmethod
    def draw(self, rng: Generator, n: int) -> NDArray[np.int64]:
        """One spectrum, exactly."""

    @abstractmethod
    def possible_spectrum(self, n: Tensor) -> tuple[Tensor, Tensor]:
        """A frequency and a count that alone make a spectrum of positive probability."""

    def under(self, design: Design | None) -> Self:
        """The law of data with missing calls or a cut, which a partition never has."""
        return self

    def given(self, rng: Generator, n: int, k: int) -> "Law":
        """The extreme law behind the data, drawn from the mixture that this law is."""
        return self

    def least_mixed_value(self) -> Tensor:
        """The lower end of the range of the mixable parameter."""
        return 0.0


def is_whole(x: Any) -> Any:
    """For numbers and tensors alike. Infinity counts."""
    return x <= (pt.floor(x) if isinstance(x, TensorVariable) else np.floor(x))

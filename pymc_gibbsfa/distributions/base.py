"""What the families' PyMC classes share."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
import pytensor.tensor as pt
from pymc.distributions.distribution import Discrete
from pymc.distributions.shape_utils import convert_shape, convert_size, find_size
from pytensor.tensor import TensorVariable
from pytensor.tensor.utils import safe_signature

from pymc_gibbsfa.data import Spectrum
from pymc_gibbsfa.data.design import Design
from pymc_gibbsfa.distributions.checks import (
    check_constant_parameters,
    check_mixing_law,
    check_same_n,
    is_constant,
)
from pymc_gibbsfa.distributions.observed import observed_value
from pymc_gibbsfa.distributions.priors import unnamed_draws_in
from pymc_gibbsfa.distributions.variable import SpectrumRV, member_of, with_own_prior
from pymc_gibbsfa.laws.base import Law
from pymc_gibbsfa.numerics.kernel import Tensor
from pymc_gibbsfa.numerics.precompute import evaluate, is_known


class SpectrumDistribution(Discrete):
    """A subclass's ``dist`` names its parameters and hands them to ``_from_law``."""

    is_partition: ClassVar[bool]
    rv_type = SpectrumRV

    def __new__(cls, name: str, *args: Any, observed: Any = None, **kwargs: Any) -> Any:
        if observed is None:
            return super().__new__(cls, name, *args, in_model=True, **kwargs)
        largest = kwargs.pop("largest", None)
        data, value, n, design = observed_value(observed, largest, partition=cls.is_partition)
        if kwargs.get("n") is None:
            kwargs["n"] = n
        check_same_n(cls.__name__, kwargs["n"], n)
        rv = super().__new__(
            cls, name, *args, observed=value, in_model=True, design=design, **kwargs
        )
        rv.tag.data = data
        return rv

    @classmethod
    def _from_law(
        cls,
        law: Callable[..., Law],
        parameters: Mapping[str, Tensor],
        extra_inputs: Sequence[TensorVariable] = (),
        *,
        n: Tensor = None,
        largest: int | None = None,
        design: Design | None = None,
        shape: Any = None,
        size: Any = None,
        rng: Any = None,
        return_next_rng: bool = False,
        in_model: bool = False,
    ) -> Any:
        if shape is not None and size is not None:
            raise ValueError("Pass either shape or size, not both.")
        shape = convert_shape(shape)
        n, design = sample_size_and_design(cls, n, shape, largest, design)
        scalars, mixed = _sort_parameters(cls.__name__, law, parameters, in_model)
        core_ndims = [getattr(law, "parameter_ndim", 0)] * len(scalars)
        signature = safe_signature(core_ndims + [x.ndim for x in extra_inputs] + [0], [1])
        op = SpectrumRV(law, mixed, design, name=cls.__name__, signature=signature)
        _, rv = op(
            *scalars,
            *extra_inputs,
            n,
            size=find_size(shape, convert_size(size), ndim_supp=1),
            rng=pt.random.shared_rng(seed=None) if rng is None else rng,
            return_next_rng=True,
        )
        rv = with_own_prior(rv)
        check_constant_parameters(member_of(rv))
        if mixed is not None:
            check_mixing_law(member_of(rv), list(parameters)[mixed])
        return (rv.owner.outputs[0], rv) if return_next_rng else rv


class FeatureAllocation(SpectrumDistribution):
    is_partition = False


class Partition(SpectrumDistribution):
    is_partition = True


def mass_of(family: type[SpectrumDistribution], gamma: Tensor, mu: Tensor) -> dict[str, Tensor]:
    """Whichever of the two was given, by its name."""
    if (gamma is None) == (mu is None):
        raise ValueError(f"{family.__name__} needs either gamma or mu, and not both.")
    return {"gamma": gamma} if mu is None else {"mu": mu}


def sample_size_and_design(
    family: type[SpectrumDistribution],
    n: Tensor = None,
    shape: Any = None,
    largest: int | None = None,
    design: Design | None = None,
    **_: Any,
) -> tuple[TensorVariable, Design | None]:
    if largest is not None:
        if family.is_partition:
            raise ValueError("A partition cannot be cut, since its blocks add up to n.")
        if n is None or not is_constant(pt.as_tensor(n)):
            raise ValueError("largest= needs a fixed number as n=.")
        design = Design.of(Spectrum({}, evaluate(n), largest=largest))
    # With a design, the length of the value is not n.
    return _sample_size(family.__name__, n, None if design else convert_shape(shape)), design


def _sample_size(family: str, n: Tensor, shape: Any) -> TensorVariable:
    if n is None and shape is None:
        raise TypeError(f"{family} needs the sample size: pass n=, or observed=.")
    n = pt.as_tensor(shape[-1] if n is None else n)
    if n.ndim or (is_known(n) and evaluate(n) % 1):
        raise ValueError(
            "n is one whole number. For samples of several sizes, make a variable each."
        )
    if shape is not None:
        check_same_n(family, shape[-1], n)
    return n.astype("int64")


def _sort_parameters(
    family: str, law: Any, parameters: Mapping[str, Tensor], in_model: bool
) -> tuple[list[TensorVariable], int | None]:
    """The parameters as tensors, and the position of the one to integrate out."""
    tensors, mixed = [], None
    for position, (name, value) in enumerate(parameters.items()):
        # A Python integer beyond int64 is still a valid N or m.
        tensor = pt.as_tensor(np.float64(value) if isinstance(value, int) else value)
        if unnamed_draws_in(tensor) and name == getattr(law, "mixable", None):
            mixed = position
        elif unnamed_draws_in(tensor) and in_model:
            raise ValueError(
                f"{family} cannot integrate {name} out. Give it a named prior, "
                f"such as pm.Beta({name!r}, 1, 1), in place of a .dist()."
            )
        tensors.append(tensor if mixed == position else tensor.astype("float64"))
    return tensors, mixed

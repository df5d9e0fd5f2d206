import gc

import pytensor
import pytest

from tests.helpers import QUICK


@pytest.fixture(autouse=True)
def spare_the_collector():
    """Compiled code stays alive anyway, and scanning it again at every collection is slow."""
    yield
    gc.collect()
    gc.freeze()


@pytest.fixture
def uncompiled():
    """For a graph that the package itself compiles, and then evaluates only a few times."""
    with pytensor.config.change_flags(mode=QUICK):
        yield

"""check_consistency catches a wrong V. That it accepts the right ones is in the battery."""

import numpy as np
import pytensor.tensor as pt
import pytest

import pymc_gibbsfa as gfa
from tests.families import buffet_log_v, coupon_log_v, pitman_yor_log_v, poisson_bernoulli_log_v

BUFFET, PITMAN_YOR = buffet_log_v(2.0, 0.4, 1.0), pitman_yor_log_v(0.4, 2.0)


@pytest.mark.parametrize(
    ("dist", "message"),
    [
        (
            lambda: gfa.ProductForm.dist(lambda n, k: BUFFET(n, k) + 0.1, 0.4, 1.0, n=5),
            "total.*1.105",
        ),
        (lambda: gfa.ProductForm.dist(BUFFET, 0.5, 1.0, n=5), "n=1, k=0"),
        (lambda: gfa.ProductForm.dist(poisson_bernoulli_log_v(2.0, 0.3), q=0.31, n=5), "n=1, k=0"),
        (lambda: gfa.GibbsPartition.dist(lambda n, k: PITMAN_YOR(n, k) - 1, 0.4, n=5), "total"),
        (lambda: gfa.GibbsPartition.dist(PITMAN_YOR, 0.5, n=5), "n=1, k=1"),
        (lambda: gfa.GibbsPartition.dist(coupon_log_v(4.0), -1, n=5), "n=1, k=1"),
        (
            lambda: gfa.GibbsPartition.dist(
                lambda n, k: PITMAN_YOR(n, k) + pt.switch(n > 9, np.nan, 0), 0.4, n=12
            ),
            "n=9, k=1",
        ),
    ],
)
def test_wrong_v_is_caught_where_it_first_fails(dist, message):
    with pytest.raises(ValueError, match=f"not consistent.*{message}"):
        gfa.check_consistency(dist())

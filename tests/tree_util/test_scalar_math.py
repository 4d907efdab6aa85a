import math

import pytest

from tree_util import scalar_math


@pytest.mark.parametrize(
    ("base", "exponent", "result"),
    [(-1e30, 15.0, -math.inf), (-1e30, 16.0, math.inf), (1e30, 15.0, math.inf)],
)
def test_power_that_overflows_keeps_its_sign(base, exponent, result):
    assert scalar_math.power(base, exponent) == result

"""Random shaders draw the same picture on Direct3D as on Mesa. DIFFERENTIAL_EXAMPLES sets how many."""

import os

import pytest
from hypothesis import HealthCheck, given, settings

from tests.differential.comparison import SIZE, direct3d_picture
from tests.differential.mesa import Mesa
from tests.differential.shaders import shaders

EXAMPLES = int(os.environ.get("DIFFERENTIAL_EXAMPLES", 25))


@pytest.fixture(scope="module")
def mesa():
    try:
        return Mesa(SIZE)
    except OSError as reason:
        pytest.skip(f"no OpenGL ES: {reason}")


@settings(
    max_examples=EXAMPLES, derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck
)
@given(shaders())
def test_both_routes_agree_with_mesa(mesa, direct3d, fragment):
    expected = mesa.draw(fragment)
    assert direct3d_picture(direct3d, fragment, "bytecode") == expected
    assert direct3d_picture(direct3d, fragment, "fxc") == expected

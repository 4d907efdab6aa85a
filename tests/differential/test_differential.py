"""Random shaders draw the same picture on Direct3D as on Mesa. DIFFERENTIAL_EXAMPLES sets how many."""

import os

from hypothesis import HealthCheck, Phase, given, settings

from tests.differential.comparison import SIZE, direct3d_picture
from tests.differential.shaders import shaders

EXAMPLES = os.environ.get("DIFFERENTIAL_EXAMPLES")


@settings(
    max_examples=int(EXAMPLES or 25),
    phases=[Phase.generate, Phase.shrink] if EXAMPLES else [Phase.generate],  # shrinking takes minutes
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=HealthCheck,
)
@given(shaders())
def test_both_routes_agree_with_mesa(mesa, direct3d, fragment):
    expected = mesa.draw(fragment).tolist()
    assert direct3d_picture(direct3d, fragment, "bytecode", size=SIZE).tolist() == expected
    assert direct3d_picture(direct3d, fragment, "fxc", size=SIZE).tolist() == expected

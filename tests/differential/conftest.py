import pytest

from tests.differential.mesa import Mesa


@pytest.fixture(scope="module")
def mesa(request):
    """It draws pictures of the test module's SIZE."""
    try:
        return Mesa(request.module.SIZE)
    except OSError as reason:
        pytest.skip(f"no OpenGL ES: {reason}")

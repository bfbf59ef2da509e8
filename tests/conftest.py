import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", deadline=None, derandomize=True, max_examples=50)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def test_data():
    """The folder of public games and puzzles, which is not part of the project."""
    folder = os.environ.get("GOMOKU_TEST_DATA")
    if not folder:
        pytest.skip("GOMOKU_TEST_DATA is not set")
    return Path(folder)

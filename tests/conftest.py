import os
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).parent.parent


settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def test_data_directory():
    """The directory that holds `treebanks/` and `conllu-cases/`."""
    directory = os.environ.get("TAGGER_TEST_DATA")
    if not directory:
        pytest.skip("set TAGGER_TEST_DATA to a directory with treebanks/ and conllu-cases/")
    return Path(directory).resolve()

import pytest


@pytest.fixture
def site(tmp_path):
    """An empty folder, which tmp_path is not."""
    (tmp_path / "site").mkdir()
    return tmp_path / "site"

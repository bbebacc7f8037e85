import os

import pytest

pytest.register_assert_rewrite("tests.support")


@pytest.fixture(autouse=True)
def _away_from_real_clouds(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith("OS_")]:
        monkeypatch.delenv(name)
    nothing = tmp_path / "no-clouds.yaml"
    nothing.write_text("clouds: {}\n")
    monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", str(nothing))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("HOME", str(tmp_path))  # where backups go by default


def pytest_collection_modifyitems(items):
    """The unit tests go last. Their files are short, so the processes end at about the same time."""
    items.sort(key=lambda item: "unit" in item.path.parts)

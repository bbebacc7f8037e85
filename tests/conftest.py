import inspect
import os

import pytest

pytest.register_assert_rewrite("tests.support")

_RUNNERS = {"ansible_playbook", "molecule", "playbook", "run_tasks", "Story"}


@pytest.fixture(autouse=True)
def _away_from_real_clouds(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith("OS_")]:
        monkeypatch.delenv(name)
    nothing = tmp_path / "no-clouds.yaml"
    nothing.write_text("clouds: {}\n")
    monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", str(nothing))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("HOME", str(tmp_path))  # where backups go by default


def _names_in(code):
    return set(code.co_names).union(*(_names_in(inner) for inner in code.co_consts if inspect.iscode(inner)))


def _runs_ansible(function, seen):
    """Whether it does, by itself or through a function of the tests that it names."""
    names = _names_in(function.__code__)
    named = {one for one in map(function.__globals__.get, names) if inspect.isfunction(one)} - seen
    seen |= named
    ours = (one for one in named if one.__module__.startswith("tests."))
    return bool(names & _RUNNERS) or any(_runs_ansible(one, seen) for one in ours)


def _group_of(item):
    """A file stays in one process. So do the files that share something which is slow to start."""
    if item.path.name in ("test_against_real_boots.py", "test_explain.py"):
        return "unlike-hosts"
    folder = item.path.parent.name
    return folder if folder in ("node", "servers") else f"{folder}.{item.path.stem}"


def pytest_itemcollected(item):
    if "awx" in item.fixturenames or _runs_ansible(item.function, set()):
        item.add_marker("playbook")
    item.add_marker(pytest.mark.xdist_group(_group_of(item)))


def pytest_collection_modifyitems(items):
    """The node's long group goes first and the short unit tests last, so the processes end at about the same time."""
    items.sort(key=lambda item: (item.path.parent.name != "node", "unit" in item.path.parts))

import os

import pytest

from tests.node.host import Node, started


@pytest.fixture(scope="session")
def shared_node(tmp_path_factory):
    """NODE names the folder of one that runs already."""
    if folder := os.environ.get("NODE"):
        yield Node(folder)
        return
    if os.geteuid():
        pytest.skip("The compute node needs root.")
    with started(tmp_path_factory.mktemp("node")) as node:
        yield node


@pytest.fixture(scope="module")
def node(shared_node):
    """The file's tests run in the node's network. They start with no servers, volumes, networks or datapath."""
    with shared_node.network(), pytest.MonkeyPatch.context() as patch:
        for name in ("no_proxy", "NO_PROXY"):
            patch.setenv(name, "127.0.0.1")
        shared_node.clear()
        yield shared_node


@pytest.fixture(autouse=True)
def _logged_in(node, monkeypatch, _away_from_real_clouds):
    monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", str(node.lab.clouds_file))
    monkeypatch.setenv("OS_CLOUD", "lab")

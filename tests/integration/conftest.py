import pytest

from tests.lab import Lab
from tests.lab.unlike_hosts import UnlikeHosts
from tests.support.api import Api
from tests.support.devices import Providers, SimulatedHost
from tests.support.paper_hosts import PaperHosts
from tests.support.servers import Project
from tests.support.unlike_cloud import UnlikeCloud


@pytest.fixture(scope="session")
def shared_lab(tmp_path_factory):
    with Lab(tmp_path_factory.mktemp("lab")) as lab:
        yield lab


@pytest.fixture
def lab(shared_lab, monkeypatch, _away_from_real_clouds):
    """No service runs until a test starts it. It then stays up for the tests that follow."""
    monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", str(shared_lab.clouds_file))
    monkeypatch.setenv("OS_CLOUD", "lab")
    return shared_lab


@pytest.fixture(scope="session")
def api(shared_lab):
    return Api(shared_lab)


@pytest.fixture
def nova(lab, api):
    """The API of a cloud that has no flavors, servers or aggregates."""
    lab.start("nova", "neutron", "glance")
    yield api
    api.delete_servers()
    api.delete_flavors()
    api.delete_aggregates()
    api.set_custom_traits("compute1")


@pytest.fixture
def paper_hosts(lab, nova):
    """More hosts for the lab's Nova to list, beside compute1."""
    made = PaperHosts(lab)
    yield made
    made.clear()


@pytest.fixture
def project(nova):
    """The admin's project, in which to boot servers that have Neutron ports."""
    made = Project(nova)
    yield made
    made.clear()


@pytest.fixture
def ironic(lab, nova):
    """The same API, with no nodes and no deploy templates either."""
    lab.start("ironic")
    yield nova
    nova.empty_ironic()


@pytest.fixture
def providers(lab, api):
    lab.start("placement")
    made = Providers(api)
    yield made
    made.clear()


@pytest.fixture
def compute1(nova, providers, tmp_path):
    """The host of the lab's Nova, with all its devices free."""
    yield SimulatedHost(tmp_path / "compute1")
    nova.delete_servers()
    for provider in providers.of_the_lab().values():
        providers.reserve(provider, 0)


@pytest.fixture(scope="session")
def shared_unlike_cloud(tmp_path_factory):
    with UnlikeHosts(tmp_path_factory.mktemp("unlike")) as lab:
        lab.start("nova", "neutron", "glance")
        yield UnlikeCloud(lab)


@pytest.fixture
def unlike(shared_unlike_cloud, monkeypatch, _away_from_real_clouds):
    """A second cloud, with five unlike hosts that are up, and no flavors, servers or aggregates."""
    monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", str(shared_unlike_cloud.lab.clouds_file))
    monkeypatch.setenv("OS_CLOUD", "lab")
    yield shared_unlike_cloud
    shared_unlike_cloud.clear()

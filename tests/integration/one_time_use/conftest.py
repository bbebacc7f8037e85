import pytest

from tests.support.devices import Providers, SimulatedHost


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

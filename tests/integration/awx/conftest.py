import pytest

from tests.support.awx import CREDENTIALS, Awx, configuration


@pytest.fixture(scope="session")
def volume(tmp_path_factory):
    return tmp_path_factory.mktemp("volume")


@pytest.fixture(scope="session")
def configured(tmp_path_factory, volume):
    settings = {"rackwright_volume": str(volume), "rackwright_reclaim_erases": "yes", **CREDENTIALS}
    settings["rackwright_hypervisor_group"] = "kvm"
    return configuration(tmp_path_factory.mktemp("configured"), **settings)


@pytest.fixture
def awx(configured, tmp_path):
    return Awx(configured, tmp_path / "awx")

import pytest

from tests.support.libvirtd import Libvirtd

from .rig import Host


@pytest.fixture(scope="module")
def libvirtd():
    with Libvirtd() as daemon:
        yield daemon


@pytest.fixture
def host(libvirtd, tmp_path):
    yield Host(libvirtd, tmp_path)
    for one in libvirtd.qemu.listAllDomains():
        running = one.isActive()
        if one.isPersistent():
            one.undefine()
        if running:
            one.destroy()

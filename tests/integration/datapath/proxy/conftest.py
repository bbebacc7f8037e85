import shutil
from pathlib import Path

import pytest

from tests.support.certificates import Authority
from tests.support.proxy_host import (
    ProxyHost,
    proxy_service,
)

from .rig import THREE


@pytest.fixture(scope="module")
def host():
    with ProxyHost() as made:
        yield made


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("the #CA (files)"))


@pytest.fixture(scope="module")
def novas_tls(authority):
    return authority.server_context("nova", "DNS:nova.example.test,DNS:*.cell.example.test,IP:127.0.0.1")


@pytest.fixture
def keeps_idle_connections():
    if b"idle-close-on-response" not in Path(shutil.which("haproxy") or "/usr/sbin/haproxy").read_bytes():
        pytest.skip("this haproxy closes idle connections at a reload")


@pytest.fixture
def nova(host):
    with host.nova() as server:
        yield server


@pytest.fixture
def folder(tmp_path):
    """Too long for a socket's address, and full of what means something in a configuration."""
    path = tmp_path / ("state, (#'$HOME\") " + "x" * 110)
    yield path
    proxy_service.remove(path)


@pytest.fixture
def converge(host, nova, folder):
    def apply(served=THREE, server=nova, **options):
        proxy = host.proxy(folder, server, **options)
        proxy.apply(served, host.tap_index)
        assert proxy.read(host.tap_index).changes_for(served) == []
        return proxy

    return apply

"""How a real haproxy finds Nova, and whom it trusts."""

import os
import socket
import struct
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from tests.environment import run
from tests.support import core
from tests.support.metadata import MetadataServer
from tests.support.proxy_host import (
    SECRET,
    eventually,
    settings_with,
)

from .rig import ONE, THREE, TWO, WITHOUT_ONE, ask_nova, errors, haproxy_version, planned


class TestTls:
    @pytest.fixture
    def secure(self, authority):
        cert, key = authority.issue("compute1")
        options = {"nova_metadata_protocol": "https", "nova_certificate_name": "nova.example.test"}
        return options | {"auth_ca_cert": authority.cert, "nova_client_cert": cert, "nova_client_priv_key": key}

    @pytest.mark.parametrize(
        ("changed", "complaint"),
        [
            ({}, None),
            ({"nova_certificate_name": "one.cell.example.test"}, None),
            ({"nova_certificate_name": "nova"}, None),
            ({"nova_certificate_name": "other.example.test", "nova_metadata_insecure": True}, None),
            ({"nova_certificate_name": "other.example.test"}, "is not for the name other.example.test"),
            ({"nova_certificate_name": "two.deep.cell.example.test"}, "is not for the name"),
            ({"nova_certificate_name": None}, "is not for the name 127.0.0.1"),
            ({"auth_ca_cert": None}, "is not trusted"),
            ({"nova_client_cert": None, "nova_client_priv_key": None}, "nova_client_cert"),
            ({"nova_metadata_protocol": "http"}, "nova_metadata_protocol"),
        ],
    )
    def test_haproxy_and_the_probe_agree(self, host, converge, novas_tls, secure, changed, complaint):
        options = secure | changed | {"timeout_connect": "100ms" if complaint else "10s"}  # also the pause of a retry
        with host.nova(tls=novas_tls) as nova:
            converge(server=nova, **options)
            assert host.identity_of(ONE) == (None if complaint else THREE[ONE])
        with MetadataServer(socket.create_server(("127.0.0.1", 0)), SECRET, tls=novas_tls) as beside:
            said = ask_nova(settings_with(nova_metadata_port=beside.port, **options), THREE[ONE])
        assert complaint in said if complaint else said is None
        assert len(nova.requests) == len(beside.requests) == (0 if complaint else 1)

    def test_a_renewed_certificate_is_loaded_and_a_lost_one_holds_up_no_withdrawal(
        self, host, converge, authority, novas_tls, secure, folder
    ):
        with host.nova(tls=novas_tls) as nova:
            proxy = converge(server=nova, **secure)
            cert, key = authority.issue("compute1")
            changes = planned(proxy, THREE, host.tap_index)
            assert set(changes) == {"haproxy-client.pem", "haproxy"}
            assert "PRIVATE KEY" not in repr(changes)
            converge(server=nova, **secure)
            os.rename(cert, f"{cert}.away")
            assert "haproxy identities" in planned(proxy, WITHOUT_ONE, host.tap_index)
            with pytest.raises(errors.InputError, match="nova_client_cert: cannot read"):
                proxy.apply(WITHOUT_ONE, host.tap_index)
            assert (host.identity_of(ONE), host.identity_of(TWO)) == (None, THREE[TWO])
            Path(cert).write_bytes(Path(f"{cert}.away").read_bytes() + Path(key).read_bytes())
            converge(server=nova, **secure | {"nova_client_priv_key": None})
            assert host.identity_of(ONE) == THREE[ONE]
        assert not (folder / "haproxy-client.pem").exists()

    def test_files_as_windows_saves_them_work(self, host, converge, novas_tls, secure, tmp_path):
        for option in ("auth_ca_cert", "nova_client_cert", "nova_client_priv_key"):
            saved = Path(secure[option]).read_bytes().replace(b"\n", b"\r\n").rstrip()
            (tmp_path / option).write_bytes(b"\xef\xbb\xbf" + saved)
            secure[option] = str(tmp_path / option)
        with host.nova(tls=novas_tls) as nova:
            converge(server=nova, **secure)
            assert host.identity_of(ONE) == THREE[ONE]

    def test_unusable_files_are_named(self, host, nova, folder, authority, secure, tmp_path):
        locked, key = str(tmp_path / "locked"), secure["nova_client_priv_key"]
        run("openssl", "pkey", "-in", key, "-aes128", "-passout", "pass:word", "-out", locked)
        for changed, words in (
            ({"auth_ca_cert": str(tmp_path / "none")}, "auth_ca_cert: cannot read"),
            ({"auth_ca_cert": str(tmp_path)}, "auth_ca_cert: .* is not a file"),
            ({"auth_ca_cert": key}, "auth_ca_cert: .* holds no certificate"),
            ({"nova_client_priv_key": authority.issue("other")[1]}, "is not the key of"),
            ({"nova_client_priv_key": locked}, "has a passphrase"),
            ({"nova_client_priv_key": None}, "no key in"),
        ):
            with pytest.raises(errors.InputError, match=words):
                host.proxy(folder, nova, **secure | changed).preflight()
        assert not folder.exists()


class TestNovasName:
    @pytest.fixture
    def with_own_dns(self, host, tmp_path):
        """A command that starts haproxy with name servers inside the sealed host."""
        servers = "nameserver 192.0.2.53\nnameserver 127.0.0.1\n"  # no route leads to the first
        if haproxy_version(host) < (2, 6):  # which may refuse to start with that one
            servers = servers.partition("\n")[2]
        (tmp_path / "resolv.conf").write_text(f"{servers}search example.test\n")
        script = 'mount --bind "$0" /etc/resolv.conf && exec haproxy "$@"'
        return ("unshare", "--mount", "sh", "-c", script, tmp_path / "resolv.conf")

    def test_a_name_that_resolves_only_later_is_followed(self, host, converge, with_own_dns):
        converge(command=with_own_dns, nova_metadata_host="nova.example.test")
        assert host.get(ONE)[0] == 503
        with name_server(host):
            eventually(lambda: host.identity_of(ONE) == THREE[ONE])

    def test_a_short_name_that_only_the_search_list_completes(self, host, converge, with_own_dns):
        with name_server(host):
            converge(command=with_own_dns, nova_metadata_host="nova")
            assert host.identity_of(ONE) == THREE[ONE]

    def test_the_hosts_file_counts_and_a_change_in_it_is_followed(self, host, converge, tmp_path, monkeypatch):
        hosts = tmp_path / "hosts"
        monkeypatch.setattr(core("datapath.proxy.hosts_file"), "HOSTS", hosts)
        hosts.write_text("127.0.0.9 controller-2 # controller\n::1 controller\n127.0.0.1 a Controller\n")
        proxy = converge(nova_metadata_host="controller")
        assert host.identity_of(ONE) == THREE[ONE]
        hosts.write_text("127.0.0.2 controller\n")
        assert "haproxy" in planned(proxy, THREE, host.tap_index)


@contextmanager
def name_server(host):
    """nova.example.test is 127.0.0.1, and no other name has an address."""

    def answer():
        with suppress(OSError):
            while (received := line.recvfrom(512))[0]:
                query, peer = received
                question = query[12 : query.index(b"\0", 12) + 5]
                known = question == b"\4nova\7example\4test\0\0\1\0\1"
                record = struct.pack("!3HIH4B", 0xC00C, 1, 1, 60, 4, 127, 0, 0, 1) if known else b""
                line.sendto(query[:2] + struct.pack("!5H", 0x8180, 1, bool(record), 0, 0) + question + record, peer)

    with host.sealed.socket(kind=socket.SOCK_DGRAM) as line:
        line.bind(("127.0.0.1", 53))
        thread = threading.Thread(target=answer)
        thread.start()
        try:
            yield
        finally:
            with suppress(OSError):
                line.shutdown(socket.SHUT_RD)
            thread.join()

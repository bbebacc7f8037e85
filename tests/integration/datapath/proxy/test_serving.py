"""What guests get from a real haproxy, and what they cannot get."""

import fcntl
import grp
import os
import pwd
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import pytest

from tests.support import plugin
from tests.support.proxy_host import (
    ask,
    eventually,
    identity_in,
    options_with,
    proxy_service,
)
from tests.support.sealed import ACCOUNT, Sealed

from .rig import (
    LAST,
    NOBODY,
    ONE,
    THREE,
    TWO,
    hand_over,
    listeners,
    pid_in,
)


class TestServing:
    def test_each_guest_gets_its_own_identity_on_both_families(self, host, converge):
        proxy = converge()
        for family in (4, 6):
            assert {meta_ip: host.identity_of(meta_ip, family) for meta_ip in THREE} == THREE
            assert host.get(NOBODY, family) == (None, {})
        assert host.identity_of(ONE, method="POST", body="a password") == THREE[ONE]
        assert proxy.served() == THREE

    def test_ipv6_can_be_turned_off_and_on(self, host, converge):
        converge()
        converge(ipv6=False)
        assert (len(listeners(host)), host.identity_of(ONE), host.identity_of(ONE, 6)) == (1, THREE[ONE], None)
        converge()
        assert (host.identity_of(ONE), host.identity_of(ONE, 6)) == (THREE[ONE], THREE[ONE])

    def test_it_drops_its_privileges_and_keeps_nothing_of_the_caller(self, converge, folder, tmp_path):
        with open(tmp_path / "lock", "w") as lock:
            os.set_inheritable(lock.fileno(), True)
            fcntl.flock(lock, fcntl.LOCK_EX)
            converge()
        with open(tmp_path / "lock") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        pid = pid_in(folder)
        status = dict(line.split(":\t") for line in Path(f"/proc/{pid}/status").read_text().splitlines())
        assert (os.getsid(pid), status["Threads"]) == (pid, "1")
        if ACCOUNT["user"] != "root":
            assert set(status["Uid"].split()) == {str(pwd.getpwnam(ACCOUNT["user"]).pw_uid)}
            assert set(status["Gid"].split()) == {str(grp.getgrnam(ACCOUNT["group"]).gr_gid)}
            assert (int(status["CapEff"], 16), status["Groups"].strip()) == (0, "")
        assert {path.stat().st_mode & 0o777 for path in folder.iterdir()} == {0o600}
        converge(nbthread=3)
        eventually(lambda: len(os.listdir(f"/proc/{pid_in(folder)}/task")) == 3)

    def test_a_slow_answer_needs_a_longer_timeout(self, host, nova, converge):
        converge(timeout_server="100ms")
        assert host.get(ONE, path="/held")[0] == 504
        converge(timeout_server="75s")
        threading.Timer(0.3, nova.release.set).start()
        assert host.identity_of(ONE, path="/held") == THREE[ONE]

    def test_the_log_names_the_instance_and_no_signature(self, host, converge):
        with host.sealed.socket(kind=socket.SOCK_DGRAM) as syslog:
            syslog.bind(("127.0.0.1", 0))
            syslog.settimeout(60)
            target = f"127.0.0.1:{syslog.getsockname()[1]}"
            requests = (line for line in iter(lambda: syslog.recv(4096).decode(), "") if "HTTP/1.1" in line)
            converge(log_target=target, log_facility="local3")
            _, headers = host.get(ONE)
            line = next(requests)
            assert line.startswith(f"<{19 * 8 + 6}>")
            assert f"{ONE} {THREE[ONE].instance_id} 200" in line
            assert headers["x-instance-id-signature"] not in line
            converge(log_target=target, log_level="err")
            host.get(ONE)
            host.get(ONE, method="PUT")
            assert " 405 " in next(requests)


class TestHoles:
    """Each runs on the filter's files twice: as they are, and with the fix taken out."""

    @pytest.fixture
    def with_and_without(self, host, nova, folder):
        def compare(fix, attempt, instead="", **options):
            ports = [{"id": meta_ip, "meta_ip": meta_ip, **identity._asdict()} for meta_ip, identity in THREE.items()]
            given = options_with(nova_metadata_port=nova.port, **options)
            files = plugin("filter.metadata_haproxy").metadata_haproxy(ports, **given)
            opened, outcomes = files["config"], []
            for text in [fix] if isinstance(fix, str) else fix:
                assert text in opened
                opened = opened.replace(text, instead)
            for config in (files["config"], opened):
                host.start_from(folder, config, files["map"])
                assert host.get(LAST)[0] == 200
                outcomes.append(attempt())
                proxy_service.remove(folder)
            return tuple(outcomes)

        return compare

    def test_a_peer_on_another_interface(self, host, with_and_without):
        with Sealed(host.sealed) as peer:
            host.link(peer, "uplink")
            host.ip(peer, f"addr add {ONE}/16 dev eth0")
            host.ip(host.sealed, f"route add {ONE}/32 dev uplink")
            try:
                fix = " interface tap-meta"  # without it haproxy cannot even listen on a link-local address
                outcomes = with_and_without(fix, lambda: host.identity_of(ONE, place=peer), ipv6=False)
            finally:
                host.ip(host.sealed, "link del uplink")
        assert outcomes == (None, THREE[ONE])

    @pytest.mark.parametrize(
        ("fix", "header", "as_nova_reads_it"),
        [
            ("http-request del-header X- -m beg", "X-Metadata-Provider", "x-metadata-provider"),
            ("http-request del-header X- -m beg", "x-metadata-provider-SIGNATURE", "x-metadata-provider-signature"),
            ("http-request del-header _ -m sub", "X_Instance_ID", "x-instance-id"),
            ("http-request del-header _ -m sub", "X_Metadata_Provider", "x-metadata-provider"),
            ("http-request del-header Upgrade", "Upgrade", "upgrade"),
            ("http-request del-header Forwarded", "Forwarded", "forwarded"),
            ("http-request del-header Connection", "Connection", "connection"),
        ],
    )
    def test_a_header_of_the_guest(self, host, nova, with_and_without, fix, header, as_nova_reads_it):
        def reaches_nova():
            host.get(ONE, headers={header: "forged"})
            return "forged" in nova.requests[-1]["headers"].get(as_nova_reads_it, "")

        assert with_and_without(fix, reaches_nova) == (False, True)

    def test_a_forged_address(self, host, with_and_without):
        def address():
            return host.get(ONE, headers={"X-Forwarded-For": "10.9.9.9"})[1]["x-forwarded-for"]

        fixes = ("http-request del-header X- -m beg", "http-request set-header X-Forwarded-For")
        assert with_and_without(fixes, address, "#") == (THREE[ONE].ip, "10.9.9.9")

    def test_a_method_that_nova_does_not_need(self, host, with_and_without):
        fix = "http-request deny deny_status 405 unless { method GET HEAD POST }"
        assert with_and_without(fix, lambda: host.get(ONE, method="PUT")[0]) == (405, 200)

    def test_http2_whose_streams_no_connection_limit_counts(self, host, with_and_without):
        def speaks_http2():
            with closing(host.connect(ONE)) as connection:
                connection.sock.sendall(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + b"\0\0\0\4\0\0\0\0\0")
                return connection.sock.recv(9)[3:4] == b"\4"  # a SETTINGS frame

        assert with_and_without("option disable-h2-upgrade", speaks_http2) == (False, True)

    def test_a_connection_to_nova_that_another_guest_has_used(self, host, nova, with_and_without):
        def is_shared():
            with closing(host.connect(ONE)) as first, closing(host.connect(TWO)) as second:
                nova.requests.clear()
                assert [ask(connection)[0] for connection in (first, second, second, first)] == [200] * 4
            peers = [request["peer"] for request in nova.requests]
            return bool({peers[0], peers[3]} & {peers[1], peers[2]})

        assert with_and_without("http-reuse never", is_shared) == (False, True)

    def test_a_connection_that_outlives_its_instance(self, host, folder, with_and_without):
        def told_to_nova():
            with closing(host.connect(ONE)) as connection:
                assert identity_in(ask(connection)[1]) == THREE[ONE]
                hand_over(folder)
                return ask(connection)[1].get("x-instance-id")

        fix = "strcmp(sess.instance) eq 0"
        assert with_and_without(fix, told_to_nova, "length gt 0") == (None, "newcomer")

    def test_an_answer_that_comes_after_the_address_has_changed_hands(self, host, nova, folder, with_and_without):
        def answer():
            nova.holding.clear()
            nova.release.clear()
            with ThreadPoolExecutor(1) as pool:
                asked = pool.submit(host.identity_of, ONE, path="/held")
                assert nova.holding.wait(60)
                hand_over(folder)
                nova.release.set()
            return asked.result()

        fix = "http-response deny deny_status 503 unless same_instance"
        assert with_and_without(fix, answer) == (None, THREE[ONE])

    def test_a_guest_that_takes_every_connection(self, host, with_and_without):
        def another_is_served():
            with ExitStack() as held:
                taken = 0
                for _ in range(8):
                    with suppress(ConnectionError):
                        taken += ask(held.enter_context(closing(host.connect(ONE))))[0] == 200
                # Nobody is let in to a full haproxy, so there is no point in waiting long.
                with closing(host.connect(TWO, seconds=0.2 if taken == 8 else 60)) as line, suppress(TimeoutError):
                    return ask(line)[0] == 200
            return False

        fix = "tcp-request connection reject if { sc0_conn_cur gt 4 }"
        assert with_and_without(fix, another_is_served, maxconn=8, guest_maxconn=4) == (True, False)


class TestLimits:
    def test_both_families_and_all_ports_of_an_instance_count_together(self, host, converge):
        converge({**THREE, NOBODY: THREE[ONE]._replace(ip="10.9.0.1")}, guest_maxconn=3)
        with ExitStack() as held:
            lines = [held.enter_context(closing(host.connect(*source))) for source in ((ONE, 4), (ONE, 6), (NOBODY, 4))]
            assert [ask(line)[0] for line in lines] == [200] * 3
            assert [host.get(ONE, 4)[0], host.get(NOBODY, 6)[0], host.get(TWO)[0]] == [None, None, 200]
        eventually(lambda: host.get(ONE)[0] == 200)

    def test_a_flood_stops_at_the_proxy_and_others_go_on(self, host, nova, converge):
        converge(guest_request_limit=10)
        statuses = [host.get(ONE, family)[0] for family in (4, 6) * 10]
        assert statuses == [200] * 10 + [429] * 10
        assert len(nova.requests) == 10
        assert host.identity_of(TWO) == THREE[TWO]

    def test_the_defaults_let_a_booting_guest_walk_the_whole_tree_twice(self, host, converge):
        converge()
        assert {host.get(ONE)[0] for _ in range(150)} == {200}

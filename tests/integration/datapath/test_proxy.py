"""Real haproxy in sealed namespaces: what guests get, and what they cannot get."""

import fcntl
import grp
import os
import pwd
import re
import select
import shutil
import signal
import socket
import struct
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import pytest

from tests.environment import run
from tests.support import core, plugin
from tests.support.certificates import Authority
from tests.support.metadata import MetadataServer
from tests.support.proxy_host import (
    PROVIDER,
    SECRET,
    Identity,
    ProxyHost,
    ask,
    eventually,
    identities,
    identity_in,
    keeper,
    options_with,
    processes,
    settings_with,
)
from tests.support.sealed import ACCOUNT, Sealed

errors = core("errors")
control = core("datapath.proxy.control")
ask_nova = core("datapath.proxy.probe").ask_nova

THREE = identities(3)
ONE, TWO, LAST = THREE
NOBODY = "100.100.0.13"
NEWCOMER = Identity("newcomer", "another-project", "2001:db8::7")
WITHOUT_ONE = {meta_ip: identity for meta_ip, identity in THREE.items() if meta_ip != ONE}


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
def nova(host):
    with host.nova() as server:
        yield server


@pytest.fixture
def folder(tmp_path):
    """Too long for a socket's address, and full of what means something in a configuration."""
    path = tmp_path / ("state, (#'$HOME\") " + "x" * 110)
    yield path
    keeper.remove(path)


@pytest.fixture
def converge(host, nova, folder):
    def apply(served=THREE, server=nova, **options):
        proxy = host.proxy(folder, server, **options)
        proxy.apply(served, host.tap_index)
        assert proxy.plan(served, host.tap_index) == []
        return proxy

    return apply


def planned(proxy, served, tap_index):
    return {change.name: change for change in proxy.plan(served, tap_index)}


def tell(folder, command):
    with control.control_of(folder) as haproxy:
        return haproxy._ask(command)


def hand_over(folder):
    """The first guest's address goes to another instance."""
    signer = core("datapath.proxy.identities").Signer(SECRET, PROVIDER)
    with control.control_of(folder) as haproxy:
        haproxy.replace_entries(signer.entries({**THREE, ONE: NEWCOMER}))


def listeners(host):
    return set(re.findall(r"ino:\d+", host.sealed.run("ss", "-Hltne", "sport = 80")))


def pid_in(folder):
    with control.control_of(folder) as haproxy:
        return haproxy.pid


@contextmanager
def steady_requests(host, expected):
    """From two guests, one on each family. Every answer must be the right one."""
    done = threading.Event()

    def keep_asking(meta_ip, family):
        answers = []
        while len(answers) < 20 or (not done.wait(0.002) and len(answers) < 20_000):
            answers.append(host.identity_of(meta_ip, family))
        return set(answers)

    with ThreadPoolExecutor(2) as pool:
        asked = [pool.submit(keep_asking, TWO, 4), pool.submit(keep_asking, LAST, 6)]
        try:
            yield
        finally:
            done.set()
    assert [answers.result() for answers in asked] == [{expected[TWO]}, {expected[LAST]}]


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
            syslog.settimeout(10)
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
                keeper.remove(folder)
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
                assert nova.holding.wait(10)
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
                with closing(host.connect(TWO, seconds=0.2 if taken == 8 else 10)) as line, suppress(TimeoutError):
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


class TestKeeping:
    def test_planning_and_vetting_write_nothing(self, host, nova, folder):
        proxy = host.proxy(folder, nova)
        proxy.vet()
        changes = proxy.plan(THREE, None)
        assert changes == proxy.plan(THREE, host.tap_index)
        assert {change.summary()["action"] for change in changes} == {"create"}
        assert (proxy.served(), proxy.exit_handle(), keeper.plan_removal(folder)) == (None, None, [])
        assert not folder.exists()

    def test_a_plan_without_changes_starts_no_process(self, host, converge, monkeypatch):
        proxy = converge()
        monkeypatch.delattr("subprocess.Popen")
        assert proxy.plan(THREE, host.tap_index) == []
        proxy.apply(WITHOUT_ONE, host.tap_index)
        assert host.identity_of(ONE) is None

    @pytest.mark.parametrize(
        ("options", "words"),
        [
            ({"haproxy_user": "no-such-user"}, "haproxy_user: there is no user no-such-user"),
            ({"haproxy_group": "no-such-group"}, "haproxy_group: there is no group no-such-group"),
        ],
    )
    def test_an_unknown_account_is_refused(self, host, nova, folder, options, words):
        with pytest.raises(errors.InputError, match=words):
            host.proxy(folder, nova, **options).vet()

    def test_what_haproxy_refuses_is_quoted_without_its_chatter(self, host, nova, folder, tmp_path):
        (tmp_path / "old-haproxy").write_text('sed s/noreuseport/no-such-keyword/ | haproxy "$@"')
        with pytest.raises(errors.RackwrightError, match=r"^Could not check[^[]*\[/dev/stdin.*'no-such-keyword'[^[]*$"):
            host.proxy(folder, nova, ("sh", tmp_path / "old-haproxy")).vet()

    def test_a_missing_haproxy_is_refused(self, folder):
        with pytest.raises(errors.RackwrightError, match="no-haproxy is not an executable"):
            keeper.Proxy(settings_with(), PROVIDER, folder, ["no-haproxy"]).vet()

    def test_it_shares_its_port_with_no_haproxy_of_another_folder(self, host, nova, converge, tmp_path):
        converge()
        with pytest.raises(errors.RackwrightError, match="because another program does"):
            host.proxy(tmp_path / "moved", nova).apply({ONE: NEWCOMER}, host.tap_index)
        assert host.identity_of(ONE) == THREE[ONE]

    def test_unusable_settings_leave_the_files_and_the_process_as_they_are(self, host, converge):
        proxy = converge()
        with pytest.raises(errors.InputError, match="no user"):
            converge(haproxy_user="no-such-user")
        assert proxy.plan(THREE, host.tap_index) == []
        assert host.identity_of(ONE) == THREE[ONE]

    def test_ten_thousand_ports_change_without_a_restart_or_a_failed_request(self, host, converge, folder):
        many = identities(10_000)
        proxy = converge(guest_request_limit=0)
        pid = pid_in(folder)
        with steady_requests(host, many):
            for served in (many, {**many, ONE: NEWCOMER}):
                proxy.apply(served, host.tap_index)
                assert (host.identity_of(ONE), host.identity_of(ONE, 6)) == (served[ONE], served[ONE])
        assert proxy.served() == served
        assert processes.running_in(folder) == [pid]

    def test_the_longest_identities_fit_haproxys_buffer(self, converge):
        longest = Identity("i" * 64, "p" * 64, ":".join(["ffee"] * 8))
        served = {str(PROVIDER.network[-n]): longest for n in range(2, 200)}
        converge()
        assert converge(served).served() == served
        assert converge({}).served() == {}

    def test_reloads_fail_no_request(self, host, converge, folder):
        converge(guest_request_limit=0)
        pids, before = set(), listeners(host)
        with steady_requests(host, THREE):
            for maxconn in range(100, 104):
                converge(guest_request_limit=0, maxconn=maxconn)
                pids.add(pid_in(folder))
        assert (len(pids), len(before), listeners(host)) == (4, 2, before)

    def test_a_replaced_process_finishes_its_work_but_serves_no_withdrawn_identity(self, host, converge, folder):
        converge()
        with closing(host.connect(ONE)) as waiting, closing(host.connect(ONE)) as late:
            assert [ask(waiting)[0], ask(late)[0]] == [200, 200]
            converge(maxconn=100)
            converge({**THREE, NOBODY: NEWCOMER}, maxconn=100)
            assert identity_in(ask(waiting)[1]) == THREE[ONE]
            assert len(processes.running_in(folder)) == 2
            converge(WITHOUT_ONE, maxconn=100)
            assert ask(late) == (None, {})

    def test_an_identity_that_goes_with_a_reload_is_gone_from_the_replaced_process(self, host, converge):
        converge()
        with closing(host.connect(ONE)) as connection:
            assert ask(connection)[0] == 200
            converge(WITHOUT_ONE, maxconn=100)
            assert ask(connection)[0] == 503

    def test_a_new_tap_gets_a_new_listener(self, host, converge):
        proxy = converge()
        host.ip(host.sealed, "link del tap-meta")
        try:
            with pytest.raises(errors.RackwrightError, match="tap-meta does not exist"):
                proxy.apply(THREE, None)
        finally:
            host.make_tap()
        assert host.identity_of(ONE) is None
        assert "tap device" in planned(proxy, THREE, host.tap_index)["haproxy"].before["state"]
        converge()
        assert (host.identity_of(ONE), host.identity_of(ONE, 6)) == (THREE[ONE], THREE[ONE])

    def test_an_ended_haproxy_is_noticed_and_started_again(self, host, converge, folder):
        proxy = converge()
        with open(proxy.exit_handle()) as handle:
            assert select.select([handle], [], [], 0)[0] == []
            os.kill(pid_in(folder), signal.SIGKILL)
            assert select.select([handle], [], [], 10)[0] == [handle]
        assert proxy.served() is None
        assert set(planned(proxy, THREE, host.tap_index)) == {"haproxy", "haproxy identities"}
        converge()
        assert host.identity_of(ONE) == THREE[ONE]

    @pytest.mark.parametrize("fate", ["lost its folder", "hangs"])
    def test_a_haproxy_that_cannot_be_asked_is_replaced(self, host, converge, folder, monkeypatch, fate):
        proxy = converge()
        old = pid_in(folder)
        with monkeypatch.context() as patch:
            if fate == "hangs":
                os.kill(old, signal.SIGSTOP)
                patch.setattr(control, "ANSWER_SECONDS", 1)
            else:
                shutil.rmtree(folder)
            proxy.apply(WITHOUT_ONE, host.tap_index)
        assert old not in processes.running_in(folder)
        assert (host.identity_of(ONE), host.identity_of(TWO)) == (None, THREE[TWO])

    @pytest.mark.parametrize(
        "edit", ["del map haproxy.map {}", "add map haproxy.map {} a|b|c|d", "clear map haproxy.map"]
    )
    def test_an_edited_live_map_is_repaired(self, host, converge, folder, edit):
        proxy = converge()
        tell(folder, edit.format(ONE))
        assert ONE not in proxy.served()
        assert set(planned(proxy, THREE, host.tap_index)) == {"haproxy identities"}
        converge()
        assert host.identity_of(ONE) == THREE[ONE]

    def test_edited_files_are_repaired(self, host, converge, folder):
        proxy = converge()
        signature = host.get(ONE)[1]["x-instance-id-signature"]
        (folder / "haproxy.map").chmod(0o644)
        assert set(planned(proxy, THREE, host.tap_index)) == {"haproxy.map"}
        (folder / "haproxy.cfg").write_text(f"http-request set-header X-Instance-ID-Signature {signature}\n")
        changes = planned(proxy, THREE, host.tap_index)
        assert set(changes) == {"haproxy.map", "haproxy.cfg", "haproxy"}
        assert signature not in repr(changes)
        converge()

    def test_a_run_that_stopped_before_its_reload_is_finished(self, host, nova, converge, folder):
        converge()
        wanted = host.proxy(folder, nova, maxconn=100)
        (folder / "haproxy.cfg").write_text("\n".join([*wanted.plan(THREE, host.tap_index)[0].after["lines"], ""]))
        assert set(planned(wanted, THREE, host.tap_index)) == {"haproxy"}
        converge(maxconn=100)
        assert "Maxconn: 100\n" in tell(folder, "show info")

    def test_a_new_secret_needs_no_reload_and_is_never_shown(self, host, nova, converge, folder):
        converge()
        pid, signatures = pid_in(folder), [host.get(ONE)[1]["x-instance-id-signature"]]
        nova.secret = "the-next-secret"
        assert host.get(ONE)[0] == 403
        changes = planned(host.proxy(folder, nova, metadata_proxy_shared_secret=nova.secret), THREE, host.tap_index)
        converge(metadata_proxy_shared_secret=nova.secret)
        signatures.append(host.get(ONE)[1]["x-instance-id-signature"])
        assert (set(changes), pid_in(folder)) == ({"haproxy.map", "haproxy identities"}, pid)
        assert all(change.before != change.after for change in changes.values())
        assert not [text for text in (SECRET, nova.secret, *signatures) if text in repr(changes)]

    def test_removal_ends_every_process_and_leaves_the_files_of_others(self, host, converge, folder):
        converge()
        with closing(host.connect(ONE)) as connection:
            assert ask(connection)[0] == 200
            converge(maxconn=100)
            (folder / "state.json").touch()
            (folder / ".haproxy.map-left.draft").touch()
            assert {change.summary()["action"] for change in keeper.plan_removal(folder)} == {"delete"}
            keeper.remove(folder)
            assert ask(connection) == (None, {})
        assert (os.listdir(folder), keeper.plan_removal(folder), host.identity_of(ONE)) == (["state.json"], [], None)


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
                host.proxy(folder, nova, **secure | changed).vet()
        assert not folder.exists()


class TestNovasName:
    @pytest.fixture
    def with_own_dns(self, tmp_path):
        """A command that starts haproxy with name servers inside the sealed host."""
        servers = "nameserver 192.0.2.53\nnameserver 127.0.0.1\n"  # no route leads to the first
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

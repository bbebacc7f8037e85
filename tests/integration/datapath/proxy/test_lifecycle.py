"""Starting, changing and replacing a real haproxy while it serves."""

import os
import select
import shutil
import signal
from contextlib import closing

import pytest

from tests.support.proxy_host import (
    PROVIDER,
    SECRET,
    Identity,
    ask,
    identities,
    identity_in,
    processes,
    proxy_service,
    settings_with,
)

from .rig import (
    NEWCOMER,
    NOBODY,
    ONE,
    THREE,
    TWO,
    WITHOUT_ONE,
    control,
    errors,
    listeners,
    pid_in,
    planned,
    steady_requests,
    tell,
)


class TestKeeping:
    def test_planning_and_vetting_write_nothing(self, host, nova, folder):
        proxy = host.proxy(folder, nova)
        proxy.preflight()
        changes = proxy.read(None).changes_for(THREE)
        assert changes == proxy.read(host.tap_index).changes_for(THREE)
        assert {change.summary()["action"] for change in changes} == {"create"}
        assert (proxy.served(), proxy.exit_handle(), proxy_service.plan_removal(folder)) == (None, None, [])
        assert not folder.exists()

    def test_a_plan_without_changes_starts_no_process(self, host, converge, monkeypatch):
        proxy = converge()
        monkeypatch.delattr("subprocess.Popen")
        assert proxy.read(host.tap_index).changes_for(THREE) == []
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
            host.proxy(folder, nova, **options).preflight()

    def test_what_haproxy_refuses_is_quoted_without_its_chatter(self, host, nova, folder, tmp_path):
        (tmp_path / "old-haproxy").write_text('sed s/nbthread/no-such-keyword/ | haproxy "$@"')
        with pytest.raises(errors.RackwrightError, match=r"^Could not check[^[]*\[/dev/stdin.*'no-such-keyword'[^[]*$"):
            host.proxy(folder, nova, ("sh", tmp_path / "old-haproxy")).preflight()

    def test_a_missing_haproxy_is_refused(self, folder):
        with pytest.raises(errors.RackwrightError, match="no-haproxy is not an executable"):
            proxy_service.Proxy(settings_with(), PROVIDER, folder, ["no-haproxy"]).preflight()

    def test_a_program_that_has_the_port_is_named(self, host, converge):
        with host.sealed.socket() as other:
            other.bind(("0.0.0.0", 80))
            other.listen()
            with pytest.raises(errors.RackwrightError, match="because another program does"):
                converge()

    def test_unusable_settings_leave_the_files_and_the_process_as_they_are(self, host, converge):
        proxy = converge()
        with pytest.raises(errors.InputError, match="no user"):
            converge(haproxy_user="no-such-user")
        assert proxy.read(host.tap_index).changes_for(THREE) == []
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

    @pytest.mark.usefixtures("keeps_idle_connections")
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

    @pytest.mark.usefixtures("keeps_idle_connections")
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
            assert select.select([handle], [], [], 60)[0] == [handle]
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
                end = processes.end  # after it, the successor gets the usual time to answer
                patch.setattr(processes, "end", lambda *given, **more: (patch.undo(), end(*given, **more)))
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
        (folder / "haproxy.cfg").write_text(
            "\n".join([*wanted.read(host.tap_index).changes_for(THREE)[0].after["lines"], ""])
        )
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
            assert {change.summary()["action"] for change in proxy_service.plan_removal(folder)} == {"delete"}
            proxy_service.remove(folder)
            assert ask(connection) == (None, {})
        assert (os.listdir(folder), proxy_service.plan_removal(folder), host.identity_of(ONE)) == (
            ["state.json"],
            [],
            None,
        )

"""What haproxy 2.4 needs. The haproxy of the machine stands in for it, and only gives another version."""

import re

import pytest

from tests.support import core
from tests.support.proxy_host import PROVIDER, proxy_service, settings_with

from .rig import ONE, THREE, errors, planned

configuration = core("datapath.proxy.configuration")

# Before adding to these, run this folder's tests with a real 2.4 first on PATH.
RAN_ON_2_4 = """
    global user group maxconn nbthread noreuseport hard-stop-after stats log log-tag defaults mode timeout frontend bind
    disable-h2-upgrade http-buffer-request dontlognull log-separate-errors log-format stick-table acl default_backend
    tcp-request.connection.reject tcp-request.connection.track-sc0 tcp-request.session.set-var
    http-request.set-var http-request.deny http-request.del-header http-request.set-header http-response.deny
    backend http-reuse retries tcp-smart-connect server resolvers parse-resolv-conf
"""
COMMANDS_ON_2_4 = {"prompt", "show info", "show map", "prepare map", "add map", "commit map"}


@pytest.fixture
def posing(tmp_path):
    """The words that start a haproxy which gives this version. A first release refuses idle-close-on-response."""

    def pose(version):
        check = "sed s/idle-close/unknown/" if version.endswith(".0") else "cat"
        script = f"""case $1 in
            -v) echo "HAProxy version {version}" ;;
            -c) {check} | haproxy "$@" ;;
            *) exec haproxy "$@" ;;
        esac"""
        (tmp_path / "posing").write_text(script)
        return ("sh", tmp_path / "posing")

    return pose


@pytest.fixture
def secure(authority):
    cert, key = authority.issue("compute1")
    options = {"nova_metadata_protocol": "https", "nova_certificate_name": "nova.example.test"}
    return options | {"nova_client_cert": cert, "nova_client_priv_key": key}


def test_2_4_gets_only_what_it_has_run(secure, converge, posing, monkeypatch):
    settings = settings_with(nova_metadata_host="nova.example.test", log_target="/dev/log", **secure)
    config = configuration.render(settings, PROVIDER, configuration.Installed((2, 4, 0)))
    keyword = r"^ *(?:option )?((?:tcp-request \w+ |http-re(?:quest|sponse) )?[a-z][\w-]*)"
    assert {found.replace(" ", ".") for found in re.findall(keyword, config, re.MULTILINE)} == set(RAN_ON_2_4.split())
    assert ("@system-ca" in config, config.count(" crt haproxy-client.pem")) == (False, 2)

    control, asked = core("datapath.proxy.control").Control, set()
    ask = control._ask
    monkeypatch.setattr(control, "_ask", lambda self, text: asked.add(" ".join(text.split()[:2])) or ask(self, text))
    converge({}, command=posing("2.4.0"))
    converge(command=posing("2.4.0"))
    assert asked == COMMANDS_ON_2_4


def test_2_4_trusts_the_systems_file_of_cas(
    host, converge, posing, secure, authority, novas_tls, tmp_path, monkeypatch
):
    absent = str(tmp_path / "absent")
    with host.nova(tls=novas_tls) as nova:
        monkeypatch.setattr(proxy_service, "SYSTEM_CAS", [absent])
        with pytest.raises(errors.InputError, match="Install ca-certificates, or set auth_ca_cert"):
            converge(server=nova, command=posing("2.4.0"), **secure)
        monkeypatch.setattr(proxy_service, "SYSTEM_CAS", [absent, authority.cert])
        converge(server=nova, command=posing("2.4.0"), **secure)
        assert host.identity_of(ONE) == THREE[ONE]


def test_the_filters_configuration_lets_haproxy_choose(host, authority, tmp_path):
    settings = settings_with(nova_metadata_protocol="https")
    (tmp_path / "haproxy.map").touch()
    (tmp_path / "ca.pem").symlink_to(authority.cert)
    config = configuration.render(settings, PROVIDER, configuration.Installed(system_cas="ca.pem"))
    assert re.search(
        r"^\.if version_atleast\(2\.6\)\n.*@system-ca.*\n.*\n\.else\n.* ca-file ca\.pem ", config, re.MULTILINE
    )
    for text in (config, config.replace("atleast(2.", "atleast(99.")):
        host.sealed.run("haproxy", "-C", tmp_path, "-c", "-f", "/dev/stdin", input=text)


def test_a_reconciler_follows_an_upgrade_that_the_module_has_seen(
    host, converge, posing, folder, keeps_idle_connections
):
    resident = converge(command=posing("2.5.0"))
    assert "idle-close" not in (folder / "haproxy.cfg").read_text()
    converge(command=posing("2.5.1"))
    assert "idle-close" in (folder / "haproxy.cfg").read_text()
    assert planned(resident, THREE, host.tap_index) == {}


def test_what_an_old_haproxy_cannot_do_is_named(host, nova, folder, posing, tmp_path):
    with pytest.raises(errors.RackwrightError, match=r"version 2\.2\.9\. Install 2\.4 or later"):
        host.proxy(folder, nova, posing("2.2.9-2+deb11u6")).preflight()
    alert = (
        "[ALERT]    (7) : config : resolvers 'system': can't connect socket for nameserver '192.0.2.53'."  # of 2.4.0
    )
    (tmp_path / "failing").write_text(f'echo "{alert}" >&2; exit 1')
    with pytest.raises(errors.RackwrightError, match=r"no route to the name server 192\.0\.2\.53"):
        host.proxy(folder, nova, ("sh", tmp_path / "failing")).preflight()

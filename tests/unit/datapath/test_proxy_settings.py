"""The proxy's options, the filter, and the probe."""

import hashlib
import hmac
import socket
import threading
import time
from contextlib import suppress

import pytest
import yaml
from ansible.errors import AnsibleFilterError

from tests.support import core, plugin
from tests.support.metadata import MetadataServer
from tests.support.modules import Failure
from tests.support.proxy_host import PROVIDER, SECRET, Identity, options_with, settings_with

InputError = core("errors").InputError
ask_nova = core("datapath.proxy.probe").ask_nova
spec_of, kinds = plugin("module_utils._options").spec_of, core("datapath.options")
OTHERS = {*spec_of(kinds.ProviderOptions), "ignore", "ports"}
PROXY = {name: rule for name, rule in spec_of(kinds.ProxyOptions).items() if name not in OTHERS}

PORT = {"id": "p1", "instance_id": "vm1", "project_id": "red", "ip": "10.4.0.5", "meta_ip": "100.100.1.10"}
TLS = {"nova_metadata_protocol": "https", "nova_client_cert": "/pki/c.pem", "nova_client_priv_key": "/pki/k.pem"}
TEXT_OPTIONS = [name for name, rule in PROXY.items() if rule["type"] == "str"]


def rendered(ports=(PORT,), **options):
    return plugin("filter.metadata_haproxy").metadata_haproxy(list(ports), **options_with(**options))


def test_the_documented_options_are_the_real_ones():
    def essentials(options):
        return {name: [rule.get(key) for key in ("type", "default", "choices")] for name, rule in options.items()}

    documented = yaml.safe_load(plugin("doc_fragments.proxy").ModuleDocFragment.DOCUMENTATION)
    assert essentials(documented["options"]) == essentials(PROXY)


def test_the_map_has_a_signed_line_for_each_family_and_the_configuration_has_no_port():
    value = f"vm1|red|{hmac.new(SECRET.encode(), b'vm1', hashlib.sha256).hexdigest()}|10.4.0.5"
    assert rendered()["map"] == f"100.100.1.10 {value}\nfe80:ffff:a9fe:a9fe::10a {value}\n"
    assert rendered(ipv6=False)["map"] == f"100.100.1.10 {value}\n"
    assert rendered()["config"] == rendered([], metadata_proxy_shared_secret="another")["config"]
    assert SECRET not in repr(rendered()) + repr(settings_with())


def test_a_bad_port_fails_the_filter_by_name():
    with pytest.raises(AnsibleFilterError, match=r"p2: ip is '10\.4\.0\.999'"):
        rendered([PORT, {**PORT, "id": "p2", "ip": "10.4.0.999", "meta_ip": "100.100.0.11"}])
    with pytest.raises(AnsibleFilterError, match="p1, p2 have the same meta_ip"):
        rendered([PORT, {**PORT, "id": "p2"}])


@pytest.mark.parametrize("identity", [("a|b", "p", "10.0.0.1"), ("a", "p\n100.100.0.3 x", "10.0.0.1"), ("a", "p", "")])
def test_an_unchecked_identity_cannot_reach_the_map(identity):
    with pytest.raises(InputError, match="cannot be served"):
        core("datapath.proxy.identities").Signer(SECRET, PROVIDER).entries({"100.100.0.2": Identity(*identity)})


@pytest.mark.parametrize(
    ("options", "line"),
    [
        ({}, "nbthread 1"),
        ({"nbthread": "4"}, "nbthread 4"),
        ({"timeout_server": "75s"}, "timeout server 75s"),
        ({"timeout_server": 75}, "timeout server 75s"),
        ({"timeout_client": " 2M "}, "timeout client 120s"),
        ({"timeout_connect": "1.5 s"}, "timeout connect 1500ms"),
        ({"nova_metadata_host": "[2001:DB8::1]"}, "server nova [2001:db8::1]:8775"),
        ({"nova_metadata_host": "Nova.Example.org."}, "http-request set-header Host nova.example.org:8775"),
        ({"log_target": "[::1]:514", "log_level": "err"}, "log '[::1]:514' local0 err"),
        ({"log_target": "/run/a log#"}, "log '/run/a log#' local0 info"),
        ({"provider_cidr": "100.100.1.0/24", "tap": "meta0"}, "bind 100.100.1.1:80 interface meta0"),
        ({**TLS, "nova_metadata_insecure": True}, "default-server ssl verify none crt haproxy-client.pem"),
    ],
)
def test_options_reach_the_configuration(options, line):
    assert line in [found.strip() for found in rendered(**options)["config"].splitlines()]


@pytest.mark.parametrize("option", TEXT_OPTIONS)
@pytest.mark.parametrize("start", ["", "a", "/a", "10s", "127.0.0.1"])
def test_no_text_adds_a_line_or_a_word(option, start):
    for end in ("\n    stats enable", "\r stats enable", "' stats enable", " stats enable", "\x85stats enable"):
        try:
            config = rendered(**TLS | {option: start + end})["config"]
        except (InputError, AnsibleFilterError):
            continue
        assert "stats enable" not in "".join(part for row in config.splitlines() for part in row.split("'")[::2])


@pytest.mark.parametrize(
    ("option", "value"),
    [
        ("metadata_proxy_shared_secret", None),
        ("metadata_proxy_shared_secret", " "),
        ("metadata_proxy_shared_secret", "hunter2\n"),
        ("metadata_proxy_shared_secret", "\ufeffhunter2"),
        ("nova_metadata_host", "http://nova"),
        ("nova_metadata_host", "nova:8775"),
        ("nova_metadata_host", "10.0.0.999"),
        ("nova_metadata_host", ""),
        ("nova_metadata_port", 0),
        ("nova_client_cert", None),
        ("nova_client_priv_key", "-----BEGIN hunter2"),
        ("auth_ca_cert", "ca.pem"),
        ("log_target", "192.0.2.9"),
        ("nbthread", 256),
        ("maxconn", 0),
        ("guest_maxconn", -1),
        ("timeout_server", "0"),
        ("timeout_server", "61m"),
    ],
)
def test_an_unusable_option_is_named(option, value):
    with pytest.raises(Failure, match=f"Found 1 error:.*\n.*{option}") as caught:
        settings_with(**TLS | {option: value})
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    ("options", "weak"),
    [
        (TLS, []),
        ({**TLS, "nova_metadata_insecure": True}, ["nova_metadata_insecure"]),
        ({"auth_ca_cert": "/ca.pem"}, ["auth_ca_cert"]),
        ({"haproxy_user": "root"}, ["haproxy_user"]),
        ({"maxconn": 32}, ["guest_maxconn"]),
        ({"guest_maxconn": 0, "guest_request_limit": 0}, ["guest_maxconn", "guest_request_limit"]),
    ],
)
def test_a_setting_that_gives_up_a_protection_is_a_warning(options, weak):
    found = rendered(**{"haproxy_user": "haproxy", "haproxy_group": "haproxy"} | options)["findings"]
    assert [(finding["code"], finding["key"]) for finding in found] == [("weak-setting", key) for key in weak]


def test_the_probe_tells_a_wrong_secret_from_a_wrong_owner():
    known = Identity("vm1", "red", "10.4.0.5")
    with MetadataServer(socket.create_server(("127.0.0.1", 0)), SECRET, projects={"vm1": "red"}) as nova:
        right = settings_with(nova_metadata_port=nova.port)
        wrong = settings_with(nova_metadata_port=nova.port, metadata_proxy_shared_secret="hunter2")
        assert (ask_nova(right, known), ask_nova(right, None)) == (None, None)
        assert "refuses the signature" in ask_nova(wrong, None)
        assert nova.requests[0]["headers"]["x-forwarded-for"] == known.ip
        refused = ask_nova(wrong, known)
        assert "Give metadata_proxy_shared_secret" in refused
        assert nova.requests[-1]["headers"]["x-instance-id-signature"] not in refused
        assert "no instance vm1 in project blue" in ask_nova(right, known._replace(project_id="blue"))


def test_the_probe_names_a_service_that_is_closed_or_silent():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        port = listener.getsockname()[1]
        assert "cannot be reached (Connection refused)" in ask_nova(settings_with(nova_metadata_port=port), None)
        listener.listen()
        settings = settings_with(nova_metadata_port=port, timeout_server="50ms")
        assert "cannot be reached (no answer in time)" in ask_nova(settings, None)


def test_the_probe_gives_up_on_an_answer_that_never_ends():
    def trickle():
        with suppress(OSError), listener.accept()[0] as line:
            line.sendall(b"HTTP/1.1 200 OK\r\nX: ")
            for _ in range(1000):
                time.sleep(0.01)
                line.sendall(b"x")

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=trickle, daemon=True).start()
        said = ask_nova(settings_with(nova_metadata_port=listener.getsockname()[1], timeout_server="200ms"), None)
    assert "no answer in time" in said

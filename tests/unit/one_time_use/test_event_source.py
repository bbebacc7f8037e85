"""The event source's options and its reading of messages. tests/integration has it against RabbitMQ."""

import importlib
import json
import zlib

import pytest
import yaml

from tests.support import PLUGINS

source = importlib.import_module(PLUGINS.replace(".plugins", ".extensions.eda.plugins.event_source.nova_notifications"))

LOGIN = {"hosts": ["127.0.0.1:1"], "username": "listener", "password": "hunter2"}
SERVER = "178b0921-8f85-4257-88b6-2e743b5a975c"
TEMPLATE = "{{ lookup('env', 'HOME') }}"


def message(payload, **fields):
    whole = {"event_type": "instance.delete.end", "_context_auth_token": "a-token", "payload": payload} | fields
    return json.dumps(whole).encode()


def versioned(name="InstanceActionPayload", **data):
    return {"nova_object.name": name, "nova_object.data": data}


def enveloped(body):
    return json.dumps({"oslo.version": "2.0", "oslo.message": body.decode()}).encode()


def test_documented_options_are_the_real_ones():
    documented = yaml.safe_load(source.DOCUMENTATION)["options"]
    real = {name: (kind.__name__, default) for name, (kind, default) in source.OPTIONS.items()}
    assert {name: (option["type"], option.get("default")) for name, option in documented.items()} == real
    assert tuple(name for name, option in documented.items() if option.get("required")) == source.REQUIRED


def test_lists_and_switches_may_be_text_as_in_the_environment():
    settings = source.parse_settings(LOGIN | {"hosts": "a, b:5000,[::1]", "tls": "True", "topics": "x"})
    assert (settings.brokers, settings.topics) == (["a:5671", "b:5000", "[::1]:5671"], ["x"])
    assert source.parse_settings(LOGIN | {"hosts": "a", "tls": "false"}).brokers == ["a:5672"]
    assert "hunter2" not in repr(settings)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"host": "hunter2"}, "no option host. Did you mean hosts?"),
        ({"zzz": 1}, "The options are hosts, username"),
        ({"password": None}, "password is not set. Set it, or rabbitmq_password"),
        ({"password": 1234}, "password must be text"),
        ({"password": ["hunter2"]}, "password must be text"),
        ({"username": ""}, "username must be text that is not empty"),
        ({"hosts": []}, "hosts must be a list"),
        ({"hosts": [5672]}, "hosts must be a list"),
        ({"hosts": ["a", "rabbit://nova:hunter2@b/"]}, "Entry 2 of hosts is not HOST"),
        ({"hosts": "a:70000"}, "Entry 1 of hosts"),
        ({"hosts": "::1"}, "[IPV6]:PORT"),
        ({"hosts": "a..b"}, "Entry 1 of hosts"),
        ({"hosts": "[1:2]"}, "Entry 1 of hosts"),
        ({"topics": ["#"]}, "Leave out wildcards"),
        ({"topics": ["notifications.info"]}, ".info"),
        ({"exchange": "no va"}, "control_exchange"),
        ({"tls": "maybe"}, "tls must be true or false"),
        ({"ca_file": "ca.pem"}, "Set tls to true"),
        ({"tls": True, "ca_file": "hunter2"}, "ca_file cannot be read (No such file"),
        ({"tls": True, "cert_file": __file__}, "cert_file or key_file cannot be read"),
        ({"tls": True, "key_file": "key.pem"}, "Set cert_file too"),
        ({"queue_length": 0}, "queue_length must be a whole number"),
        ({"queue_length": True}, "queue_length must be a whole number"),
    ],
)
def test_a_bad_option_gets_its_cause_and_fix_but_is_not_repeated(options, words):
    with pytest.raises(source.SourceError) as caught:
        source.parse_settings(LOGIN | options)
    assert words in str(caught.value)
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize("wrap", [bytes, enveloped])
@pytest.mark.parametrize(
    "payload",
    [
        {"instance_id": SERVER, "tenant_id": "p1", "host": "cmp_07", "display_name": TEMPLATE},
        versioned(uuid=SERVER, tenant_id="p1", host="cmp_07", display_name=TEMPLATE, metadata={"host": "mine"}),
    ],
)
def test_every_format_gives_the_same_few_fields(wrap, payload):
    assert source.parse_notification(wrap(message(payload, message_id="m1", timestamp="2026-01-02 03:04:05.6"))) == {
        "event_type": "instance.delete.end",
        "message_id": "m1",
        "timestamp": "2026-01-02 03:04:05.6",
        "instance_id": SERVER,
        "project_id": "p1",
        "host": "cmp_07",
    }


@pytest.mark.parametrize("odd", [TEMPLATE, "{% x %}", "a\n", "a" * 300, "", 7, ["a"], {"a": "b"}])
def test_an_oddly_formed_field_is_null_and_the_delete_still_counts(odd):
    for payload in (dict.fromkeys(("instance_id", "tenant_id", "host"), odd), odd, {"nova_object.data": odd}):
        event = source.parse_notification(message(payload, message_id=odd, timestamp=odd))
        assert {name: value for name, value in event.items() if value is not None} == {
            "event_type": "instance.delete.end"
        }


def test_the_uuid_of_something_else_is_no_instance_id():
    assert source.parse_notification(message(versioned("AggregatePayload", uuid=SERVER)))["instance_id"] is None


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"", "not JSON"),
        (b"\xff\xfe\xfd", "not JSON"),
        (b"[" * 500_000, "not JSON"),
        (b'{"oslo.message": 7}', "not JSON"),
        (enveloped(b"{"), "not JSON"),
        (b"[]", "no event_type"),
        (message({}, event_type=TEMPLATE), "no event_type"),
        (message({}, event_type="source.connected"), "no event_type"),
        (message("x" * 2**20), "larger than 1 MiB"),
    ],
    ids=range(9),
)
def test_an_unusable_message_is_refused(body, cause):
    with pytest.raises(ValueError, match=cause):
        source.parse_notification(body)


def test_a_compressed_message_has_the_same_limit():
    with pytest.raises(ValueError, match="larger than 1 MiB"):
        source.parse_notification(zlib.compress(message("x" * 2**21)), compressed=True)
    with pytest.raises(ValueError, match="not JSON"):
        source.parse_notification(message({}), compressed=True)

"""The event source and the rulebook, against real RabbitMQ, oslo.messaging, ansible-rulebook and Nova."""

import asyncio
import importlib
import json
import logging
import queue
import signal
import subprocess
import threading
import time
import uuid
from contextlib import contextmanager, suppress
from types import SimpleNamespace

import psutil
import pytest

from tests.environment import ROOT, system
from tests.lab import Lab, lab_python
from tests.support import PLUGINS
from tests.support.api import Api
from tests.support.devices import Providers, SimulatedHost
from tests.support.playbooks import BIN, environment, write_playbook
from tests.support.rabbitmq import LISTENER_PASSWORD, VIRTUAL_HOST, RabbitMQ

source = importlib.import_module(PLUGINS.replace(".plugins", ".extensions.eda.plugins.event_source.nova_notifications"))

PATIENCE = 120
TOKEN = "a-token-of-the-request"
# Arguments: the transport URL, oslo.messaging's settings as JSON, and for SEND a label.
OSLO = """
import json, os, sys
import oslo_messaging as messaging
from oslo_config import cfg
messaging.set_transport_defaults("nova")
transport = messaging.get_notification_transport(cfg.CONF, sys.argv[1])
for name, value in json.loads(sys.argv[2]).items():
    cfg.CONF.set_override(name, value, "oslo_messaging_rabbit")
"""
SEND = f"""{OSLO}
class Context(messaging.NoOpSerializer):
    def serialize_context(self, context):
        return {{"auth_token": "{TOKEN}"}}
for driver in ("messaging", "messagingv2"):
    notifier = messaging.Notifier(transport, "test", driver, Context(), retry=0, topics=["notifications"])
    notifier.info({{}}, "compute.instance.delete.end", {{"instance_id": f"{{driver}}-{{sys.argv[3]}}"}})
"""
# What Ceilometer does. It prints the ID of each delete, and ends after the second.
CONSUME = f"""{OSLO}
import queue
deletes = queue.Queue()
class Endpoint:
    def info(self, context, publisher, event_type, payload, metadata):
        if event_type.endswith("instance.delete.end"):
            deletes.put(metadata["message_id"])
targets = [messaging.Target(topic=topic) for topic in ("notifications", "versioned_notifications")]
messaging.get_notification_listener(transport, targets, [Endpoint()], "threading").start()
print(deletes.get(timeout={PATIENCE}), deletes.get(timeout={PATIENCE}), flush=True)
os._exit(0)
"""


@pytest.fixture(scope="module")
def shared_broker(tmp_path_factory):
    with RabbitMQ(tmp_path_factory.mktemp("rabbitmq")) as broker:
        yield broker


@pytest.fixture
def broker(shared_broker):
    """One with Nova's exchange, and nothing else."""
    shared_broker.call("exchange_declare", "nova", exchange_type="topic")
    yield shared_broker
    shared_broker.call("exchange_delete", "nova")
    for topic in ("notifications", "versioned_notifications"):
        shared_broker.call("queue_delete", f"{topic}.info")


def login(broker, **more):
    user = {"username": "listener", "password": LISTENER_PASSWORD}
    return {"hosts": [f"127.0.0.1:{broker.port}"], "virtual_host": VIRTUAL_HOST, **user, **more}


def tls(broker, **more):
    files = {"ca_file": str(broker.certificate), "cert_file": str(broker.certificate), "key_file": str(broker.key)}
    return {"hosts": [f"127.0.0.1:{broker.tls_port}"], "tls": True, **files, **more}


def delete(server, event_type="compute.instance.delete.end", **payload):
    return json.dumps({"event_type": event_type, "payload": {"instance_id": str(server), **payload}}).encode()


@contextmanager
def oslo(script, broker, *arguments, **settings):
    command = [lab_python(), "-W", "ignore", "-c", script, broker.transport_url, json.dumps(settings), *arguments]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def send(broker, label, **settings):
    with oslo(SEND, broker, label, **settings) as process:
        assert process.wait(PATIENCE) == 0


def wait_until(condition, otherwise=str):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, otherwise()[-5000:]
        time.sleep(0.1)


class Source:
    """The source on a thread of its own. Like ansible-rulebook, it waits while an event has not been taken."""

    def __init__(self, options):
        self._events = queue.Queue(1)
        self._loop = asyncio.new_event_loop()
        self._task = self._loop.create_task(source.main(self, options))
        self._thread = threading.Thread(target=self._loop.run_until_complete, args=[asyncio.wait([self._task])])

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *exception):
        self._loop.call_soon_threadsafe(self._task.cancel)
        self._thread.join()
        self._loop.close()
        with suppress(asyncio.CancelledError):
            self._task.result()

    async def put(self, event):
        while self._events.full():
            await asyncio.sleep(0.01)
        self._events.put(event["nova"])

    def take(self, field=None):
        event = self._events.get(timeout=PATIENCE)
        return event[field] if field else event


@contextmanager
def connected(options):
    with Source(options) as running:
        assert running.take("event_type") == "source.connected"
        yield running


@contextmanager
def rulebook(folder, broker, inventory, options=None, **variables):
    """ansible-rulebook with the shipped rulebook. Gives a function that returns all that it has printed."""
    system.require(*system.JAVA)
    settings = {f"rabbitmq_{name}": value for name, value in login(broker, **options or {}).items()}
    (folder / "vars.json").write_text(json.dumps(settings))
    command = ["setpriv", "--pdeathsig", "KILL", BIN / "ansible-rulebook", "-vv", "--vars", folder / "vars.json"]
    command += ["--rulebook", "rackwright.openstack.reclaim_devices", "--inventory", inventory]
    log = folder / "rulebook.log"
    with open(log, "w") as file:
        variables = environment(PYTHONUNBUFFERED=1, TMPDIR=folder, **variables)
        process = subprocess.Popen(command, env=variables, stdin=subprocess.DEVNULL, stdout=file, stderr=file)
    try:
        yield log.read_text
    finally:
        process.send_signal(signal.SIGTERM)
        with suppress(subprocess.TimeoutExpired):
            process.wait(15)
        process.kill()
        process.wait()


def test_the_broker_listens_only_on_loopback(broker):
    sockets = [one for process in (broker.server, broker.epmd) for one in psutil.Process(process.pid).net_connections()]
    assert {one.laddr.ip for one in sockets} - {"::1"} == {"127.0.0.1"}


@pytest.mark.parametrize("settings", [{"amqp_auto_delete": True}, {"amqp_durable_queues": True}])
def test_it_waits_for_the_exchange_and_leaves_its_kind_to_oslo(broker, caplog, settings):
    caplog.set_level(logging.DEBUG)
    broker.call("exchange_delete", "nova")
    settings = {"amqp_durable_queues": False, "rabbit_quorum_queue": False} | settings
    with Source(login(broker)) as running:
        wait_until(lambda: "has no exchange nova in the virtual host cell1" in caplog.text)
        send(broker, "first", **settings)
        assert running.take("event_type") == "source.connected"
        send(broker, "second", **settings, kombu_compression="gzip")
        # The source may have found the new exchange in time for some of the first.
        later = (one for one in iter(lambda: running.take("instance_id"), None) if not one.endswith("-first"))
        assert [next(later), next(later)] == ["messaging-second", "messagingv2-second"]
    assert broker.call("queue_declare", "notifications.info", passive=True).message_count == 4
    assert "inequivalent" not in broker.log
    ours = "".join(record.getMessage() for record in caplog.records)
    assert TOKEN not in ours
    assert "s3cret" not in ours


def test_only_the_chosen_topics_and_types_pass_and_junk_is_skipped(broker, caplog):
    with connected(login(broker, topics=["site"], event_types=["*.delete.*"])) as running:
        broker.publish(delete("other-topic"))
        broker.publish(delete("rpc"), topic="compute.cmp1")
        junk = [b"", b"\xff", b"[]", delete("huge", padding="x" * 2**21), delete("other-type", "instance.update")]
        broker.publish(*junk * 5, delete("first"), topic="site.info")
        broker.publish(delete("second", "instance.delete.error"), topic="site.error")
        assert [running.take("instance_id") for _ in range(2)] == ["first", "second"]
    assert caplog.text.count("Skipped a message") == 20


def test_the_queue_keeps_only_the_newest_and_ends_with_the_source(broker, monkeypatch):
    name = uuid.uuid4()
    monkeypatch.setattr(source, "uuid", SimpleNamespace(uuid4=lambda: name))
    with connected(login(broker, queue_length=10)) as running:
        broker.publish(*map(delete, range(200)))
        taken = [running.take("instance_id")]
        while taken[-1] != "199":
            taken.append(running.take("instance_id"))
        assert taken[-10:] == [str(number) for number in range(190, 200)]
        assert len(taken) <= 10 + source.PREFETCH + 1
        with pytest.raises(source.aiormq.ChannelLockedResource):
            broker.call("queue_declare", source.QUEUE_PREFIX + name.hex, passive=True)
    with pytest.raises(source.aiormq.ChannelNotFoundEntity):
        broker.call("queue_declare", source.QUEUE_PREFIX + name.hex, passive=True)


def test_tls_with_a_client_certificate_and_a_first_broker_that_is_down(broker):
    hosts = [f"127.0.0.1:{port}" for port in (broker.closed_port, broker.tls_port)]
    with Source(login(broker, **tls(broker, hosts=hosts))) as running:
        assert running.take() == {"event_type": "source.connected", "broker": hosts[1]}
        broker.publish(delete("a"))
        assert running.take("instance_id") == "a"


def test_a_refusal_at_the_start_is_one_error_without_the_password(broker, caplog):
    caplog.set_level(logging.DEBUG)
    for options, words in (
        ({"password": "s3cret-but-wrong"}, "refused the login of listener"),
        ({"virtual_host": "cell2"}, "has no virtual host cell2"),
        ({"username": "powerless"}, "Grant configure, write and read"),
        (tls(broker, ca_file=None), "certificate that cannot be trusted"),
        (tls(broker, hosts=[f"localhost:{broker.tls_port}"]), "not valid for 'localhost'"),
    ):
        with pytest.raises(source.SourceError, match=words) as caught:
            asyncio.run(asyncio.wait_for(source.main(asyncio.Queue(), login(broker, **options)), PATIENCE))
        assert "s3cret" not in str(caught.value) + caplog.text
    assert [record.message for record in caplog.records if record.levelno >= logging.WARNING] == []


def test_it_notices_a_deleted_exchange(broker, monkeypatch, caplog):
    monkeypatch.setattr(source, "REBIND_SECONDS", 0.1)
    with connected(login(broker)) as running:
        broker.call("exchange_delete", "nova")
        wait_until(lambda: "has no exchange" in caplog.text)
        broker.call("exchange_declare", "nova", exchange_type="topic")
        assert running.take("event_type") == "source.connected"


@pytest.mark.long
def test_it_outlasts_a_broker_that_hangs_and_is_restarted(broker, monkeypatch, caplog):
    monkeypatch.setattr(source, "HEARTBEAT_SECONDS", 1)
    monkeypatch.setattr(source, "PAUSE_SECONDS", [0.2])
    with connected(login(broker)) as running:
        broker.server.send_signal(signal.SIGSTOP)
        try:
            wait_until(lambda: "is out of reach" in caplog.text)
        finally:
            broker.crash()
            broker.start()
        broker.call("exchange_declare", "nova", exchange_type="topic")
        assert running.take("event_type") == "source.connected"
        broker.publish(delete("after"))
        assert running.take("instance_id") == "after"
    assert "s3cret" not in caplog.text


@pytest.mark.long
def test_a_burst_and_later_deletes_during_a_run_cost_exactly_one_more(broker, tmp_path):
    """The playbook is a stand-in that counts its runs, lasts until it is told to end, and then fails."""
    collection = tmp_path / "ansible_collections/rackwright/openstack"
    (collection / "playbooks").mkdir(parents=True)
    for name in ("extensions", "galaxy.yml"):
        (collection / name).symlink_to(ROOT / name)
    runs, may_end, inventory = tmp_path / "runs", tmp_path / "may-end", tmp_path / "inventory"
    runs.touch()
    inventory.write_text("localhost ansible_connection=local\n")
    script = f"printf x >> {runs}; for i in $(seq {PATIENCE}0); do [ -e {may_end} ] && break; sleep 0.1; done; false"
    write_playbook(collection / "playbooks/reclaim_devices.yml", [{"raw": script}])
    user = {"username": "digits", "password": "1_000"}

    with rulebook(tmp_path, broker, inventory, user, ANSIBLE_COLLECTIONS_PATH=tmp_path) as output:

        def is_noted(server):
            return "callback calling Note" in output().partition(f"'instance_id': '{server}'")[2]

        wait_until(lambda: runs.read_text() == "x", output)  # for source.connected
        broker.publish(*map(delete, range(100)))
        wait_until(lambda: is_noted(99), output)
        broker.publish(delete("late", "instance.delete.end"), topic="versioned_notifications.info")
        wait_until(lambda: is_noted("late"), output)
        assert runs.read_text() == "x"
        may_end.touch()
        wait_until(lambda: runs.read_text() == "xx", output)
        time.sleep(2)  # longer than the last rule's wait
        assert output().count("callback calling Scan") == 2
    assert "1_000" not in output()


@pytest.mark.long
def test_a_real_delete_gets_its_device_cleaned_and_released_and_other_consumers_lose_nothing(broker, tmp_path):
    broker.call("exchange_delete", "nova")  # Nova is to make it
    notifying = {
        "notifications": {"notification_format": "both"},
        "oslo_messaging_notifications": {"driver": "messagingv2", "transport_url": broker.transport_url},
    }
    host = SimulatedHost(tmp_path / "host")
    with Lab(tmp_path / "lab", settings={"nova": notifying}) as lab:
        lab.start("nova", "neutron", "glance")
        api = Api(lab)
        providers = Providers(api)
        server = api.boot("{{ tenant_text }}", api.add_flavor("nvme", {"pci_passthrough:alias": "nvme:1"}))["id"]
        ((address, provider),) = [one for one in providers.of_the_lab().items() if providers.reserved(one[1])]
        host.content(address).write_text("the tenant's data")

        with (
            oslo(CONSUME, broker) as consumer,
            connected(login(broker)) as second_source,
            rulebook(tmp_path, broker, host.inventory(adopt=True), lab=lab) as output,
        ):
            wait_until(lambda: "PLAY RECAP" in output(), output)  # for source.connected
            assert (providers.reserved(provider), host.erasures()) == (1, [])
            api("nova", "DELETE", f"/servers/{server}")
            wait_until(lambda: output().count("PLAY RECAP") > 1, output)
            events = [second_source.take() for _ in range(2)]
            consumed = consumer.stdout.read().split()

        assert providers.reserved(provider) == 0, output()[-5000:]
        assert (host.erasures(), host.content(address).read_text()) == ([address], "blank")
        expected = {"instance_id": server, "project_id": api.project("admin"), "host": "compute1"}
    assert {event["event_type"] for event in events} == {"instance.delete.end", "compute.instance.delete.end"}
    assert all(event.items() > expected.items() and event["timestamp"] for event in events)
    assert sorted(consumed) == sorted(event["message_id"] for event in events)
    assert all(message_id in output() for message_id in consumed)
    assert [word for word in ("tenant_text", "_context", "s3cret") if word in output()] == []
    assert "inequivalent" not in broker.log

"""Nova's notifications as events. ansible-rulebook runs this file by its path, so it imports nothing of ours."""

# ruff: noqa: E402
from __future__ import annotations

DOCUMENTATION = r"""
name: nova_notifications
short_description: Receive Nova's notifications from RabbitMQ
description:
  - Reads copies from a bounded queue of its own, so other consumers lose nothing. Versioned and unversioned
    notifications are understood, with or without oslo.messaging's envelope.
  - An event is C(nova), with C(event_type), C(message_id), C(timestamp), C(instance_id), C(project_id) and C(host).
    A field that is missing or oddly formed is null. Nothing that a tenant can write is passed on.
  - The queue ends with the connection. Each new connection, the first too, gives an event of the type
    C(source.connected), with C(broker). Take it as a cue to look for what was missed.
  - See docs/events.md.
requirements:
  - Python 3.11 or later
  - aiormq 7.2.4 or later
options:
  hosts:
    description:
      - The brokers of one cluster, as C(HOST) or C(HOST:PORT), tried in turn. Put an IPv6 address in brackets.
      - The port is 5672 if left out, or 5671 with TLS.
    type: list
    elements: str
    required: true
  username:
    description: The RabbitMQ user.
    type: str
    required: true
  password:
    description: That user's password.
    type: str
    required: true
  virtual_host:
    description: The virtual host of Nova's notifications, which is the path of its C(transport_url).
    type: str
    default: /
  exchange:
    description: Nova's C(control_exchange). It is waited for, and never declared.
    type: str
    default: nova
  topics:
    description: Nova's notification topics, without a priority. Every priority is read.
    type: list
    elements: str
    default: [notifications, versioned_notifications]
  event_types:
    description: Names or shell patterns of the notifications that become events.
    type: list
    elements: str
    default: [instance.delete.end, compute.instance.delete.end]
  tls:
    description: Connect with TLS. The broker's certificate and name are always verified.
    type: bool
    default: false
  ca_file:
    description: A PEM file of the authorities to trust. If unset, the system's are.
    type: str
  cert_file:
    description: A PEM file with a client certificate, for a broker that asks for one.
    type: str
  key_file:
    description: A PEM file with that certificate's unencrypted key, unless O(cert_file) holds it.
    type: str
  queue_length:
    description: How many notifications may wait in the broker. Beyond that, or beyond 64 MiB, the oldest are dropped.
    type: int
    default: 10000
author:
  - The rackwright.openstack developers (!UNKNOWN)
version_added: 0.1.0
"""

EXAMPLES = r"""
- name: Watch servers come and go
  hosts: localhost
  sources:
    - rackwright.openstack.nova_notifications:
        hosts: [rabbit1.example.org, rabbit2.example.org]
        username: rackwright
        password: "{{ rabbitmq_password | pprint }}"
        tls: true
        event_types: ["*instance.create.end", "*instance.delete.end"]
  rules:
    - name: Name the server
      condition: event.nova.instance_id is defined
      action:
        debug:
          msg: "{{ event.nova.event_type }} for {{ event.nova.instance_id }}"
"""

import asyncio
import contextlib
import difflib
import fnmatch
import ipaddress
import json
import logging
import re
import ssl
import sys
import uuid
import zlib
from dataclasses import dataclass, field
from typing import Any, Protocol
from urllib.parse import quote

try:
    import aiormq
except ImportError:
    raise ImportError(
        f"The Python package aiormq is missing. Install it with: {sys.executable} -m pip install aiormq"
    ) from None

LOG = logging.getLogger("rackwright.openstack.nova_notifications")

OPTIONS: dict[str, tuple[type, Any]] = {
    "hosts": (list, None),
    "username": (str, None),
    "password": (str, None),
    "virtual_host": (str, "/"),
    "exchange": (str, "nova"),
    "topics": (list, ["notifications", "versioned_notifications"]),
    "event_types": (list, ["instance.delete.end", "compute.instance.delete.end"]),
    "tls": (bool, False),
    "ca_file": (str, None),
    "cert_file": (str, None),
    "key_file": (str, None),
    "queue_length": (int, 10_000),
}
REQUIRED = ("hosts", "username", "password")
CONNECTED = "source.connected"
QUEUE_PREFIX = "rackwright.notifications."
QUEUE_BYTES = 64 * 2**20
MESSAGE_BYTES = 2**20
PREFETCH = 16
ANSWER_SECONDS = 15
HEARTBEAT_SECONDS = 20
REBIND_SECONDS = 30
PAUSE_SECONDS = (0.5, 1, 2, 5, 10)

_FORMS = {
    str: "text that is not empty. Put it in quotes, and end a template with | pprint",
    list: "a list of one or more names",
    bool: "true or false",
    int: "a whole number from 1 to 1000000",
}
_BROKER = re.compile(r"((?:[\w-]{1,63}\.)*[\w-]{1,63}\.?|\[([0-9A-Fa-f:.]+)\])(?::([0-9]{1,5}))?", re.ASCII)
_NAME = re.compile(r"[\w.:-]{1,200}", re.ASCII)
_TIME = re.compile(r"[0-9T :.+Z-]{1,40}")
_PRIORITIES = (".audit", ".critical", ".debug", ".error", ".info", ".sample", ".warn")


class SourceError(Exception):
    """Only the operator can put this right. The message names the thing, the cause and the fix."""


class Events(Protocol):
    async def put(self, event: dict[str, Any], /) -> None: ...


@dataclass(frozen=True)
class Settings:
    brokers: list[str]
    username: str
    password: str = field(repr=False)
    virtual_host: str
    exchange: str
    topics: list[str]
    event_types: list[str]
    tls: ssl.SSLContext | None
    queue_length: int

    def url(self, broker: str) -> str:
        user, password, path = (quote(part, safe="") for part in (self.username, self.password, self.virtual_host))
        return f"{'amqps' if self.tls else 'amqp'}://{user}:{password}@{broker}/{path}?heartbeat={HEARTBEAT_SECONDS}"


def parse_settings(arguments: dict[str, Any]) -> Settings:
    """No error repeats a value, because a password may have been put under any option."""
    for name in arguments:
        if name not in OPTIONS:
            meant = difflib.get_close_matches(str(name), OPTIONS, n=1)
            fix = f"Did you mean {meant[0]}?" if meant else f"The options are {', '.join(OPTIONS)}."
            raise SourceError(f"nova_notifications has no option {name}. {fix}")
    given = {name: _option(name, arguments.get(name)) for name in OPTIONS}
    if not _NAME.fullmatch(given["exchange"]):
        raise SourceError("exchange is not the name of an exchange. Give Nova's control_exchange, such as nova.")
    # Nova's RPC calls pass through the same exchange, so a wildcard would copy them too.
    if not all(_NAME.fullmatch(topic) and not topic.endswith(_PRIORITIES) for topic in given["topics"]):
        raise SourceError("topics takes plain names, such as notifications. Leave out wildcards, and .info or .error.")
    return Settings(
        brokers=[_broker(number, host, given["tls"]) for number, host in enumerate(given["hosts"], 1)],
        tls=_tls(given),
        **{name: given[name] for name in Settings.__annotations__ if name not in ("brokers", "tls")},
    )


def _option(name: str, value: Any) -> Any:
    kind, default = OPTIONS[name]
    if value is None:
        if name in REQUIRED:
            raise SourceError(f"{name} is not set. Set it, or rabbitmq_{name} for the rulebook reclaim_devices.")
        return default
    if isinstance(value, str):  # all that an environment variable can be
        if kind is list:
            value = [word.strip() for word in value.split(",")]
        elif kind is bool:
            value = {"true": True, "yes": True, "false": False, "no": False}.get(value.lower())
    if type(value) is not kind or not _is_usable(value):
        raise SourceError(f"{name} must be {_FORMS[kind]}.")
    return value


def _is_usable(value: object) -> bool:
    if isinstance(value, list):
        return bool(value) and all(isinstance(word, str) and word for word in value)
    return 1 <= value <= 1_000_000 if type(value) is int else value != ""


def _broker(number: int, host: str, tls: bool) -> str:
    match = _BROKER.fullmatch(host)
    if match and 0 < (port := int(match[3] or (5671 if tls else 5672))) < 2**16:
        with contextlib.suppress(ipaddress.AddressValueError):
            return f"[{ipaddress.IPv6Address(match[2])}]:{port}" if match[2] else f"{match[1]}:{port}"
    raise SourceError(
        f"Entry {number} of hosts is not HOST, HOST:PORT or [IPV6]:PORT. "
        "The other parts of a transport_url go in username, password and virtual_host."
    )


def _tls(given: dict[str, Any]) -> ssl.SSLContext | None:
    if not given["tls"]:
        for name in ("ca_file", "cert_file", "key_file"):
            if given[name]:
                raise SourceError(f"{name} is set but tls is not, so nothing would be encrypted. Set tls to true.")
        return None
    if given["key_file"] and not given["cert_file"]:
        raise SourceError("key_file is of no use without its certificate. Set cert_file too.")
    reading = "ca_file"
    try:
        context = ssl.create_default_context(cafile=given["ca_file"])
        reading = "cert_file or key_file"
        if given["cert_file"]:
            # With no password given, OpenSSL would ask the terminal for one.
            context.load_cert_chain(given["cert_file"], given["key_file"], password="")
    except OSError as error:
        raise SourceError(
            f"{reading} cannot be read ({error.strerror}). Give the path of an unencrypted PEM file."
        ) from None
    return context


def parse_notification(body: bytes, compressed: bool = False) -> dict[str, str | None]:
    """Only named fields of a known form pass: the rest holds tokens, and text that Ansible would run as a template."""
    try:
        if compressed:
            body = zlib.decompressobj().decompress(body, MESSAGE_BYTES + 1)
        if len(body) > MESSAGE_BYTES:
            raise ValueError("it is larger than 1 MiB")
        message = _mapping(json.loads(body))
        if "oslo.message" in message:
            message = _mapping(json.loads(message["oslo.message"]))
    except (json.JSONDecodeError, UnicodeError, RecursionError, TypeError, zlib.error):
        raise ValueError("it is not JSON") from None
    event_type = _text(message.get("event_type"))
    if event_type in (None, CONNECTED):
        raise ValueError("it has no event_type of Nova's")
    payload = _mapping(message.get("payload"))
    instance_id = payload.get("instance_id")
    if "nova_object.data" in payload:
        about_instance = str(payload.get("nova_object.name")).startswith("Instance")
        payload = _mapping(payload["nova_object.data"])
        instance_id = payload.get("uuid" if about_instance else "instance_uuid")
    return {
        "event_type": event_type,
        "message_id": _text(message.get("message_id")),
        "timestamp": _text(message.get("timestamp"), _TIME),
        "instance_id": _text(instance_id),
        "project_id": _text(payload.get("tenant_id")),
        "host": _text(payload.get("host")),
    }


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _text(value: Any, form: re.Pattern[str] = _NAME) -> str | None:
    return value if isinstance(value, str) and form.fullmatch(value) else None


class Listener:
    def __init__(self, settings: Settings, events: Events) -> None:
        self._settings = settings
        self._events = events
        self._has_listened = False
        self._failed_rounds = 0
        self._warned: dict[str, str] = {}

    async def run(self) -> None:
        """Refusals end it only at the start. Later they may come from a broker that is still being restored."""
        while True:
            refusals = []
            for broker in self._settings.brokers:
                error = await self._listen_until_failure(broker)
                refusal = self._refusal(error)
                problem = f"RabbitMQ at {broker} {refusal or self._outage(error)}"
                if refusal:
                    refusals.append(problem)
                if len(refusals) == len(self._settings.brokers) and not self._has_listened:
                    raise SourceError(refusals[0])
                if self._warned.get(broker) != problem:
                    self._warned[broker] = problem
                    LOG.warning("%s Trying again until it works.", problem)
            await asyncio.sleep(PAUSE_SECONDS[min(self._failed_rounds, len(PAUSE_SECONDS) - 1)])
            self._failed_rounds += 1

    async def _listen_until_failure(self, broker: str) -> BaseException:
        # A task of its own, because aiormq raises CancelledError for a silent broker, which must not end the source.
        task = asyncio.create_task(self._listen(broker))
        try:
            await asyncio.wait([task])
        finally:
            task.cancel()
            await asyncio.wait([task])
        error = None if task.cancelled() else task.exception()
        if error and not isinstance(error, (OSError, RuntimeError, asyncio.TimeoutError, aiormq.AMQPError)):
            raise error
        return error or ConnectionError("the connection or its queue was closed")

    async def _listen(self, broker: str) -> None:
        inbox: asyncio.Queue[aiormq.abc.DeliveredMessage | None] = asyncio.Queue()  # PREFETCH bounds it
        connection = aiormq.Connection(self._settings.url(broker), context=self._settings.tls)
        try:
            channel, queue = await asyncio.wait_for(self._subscribe(connection, inbox), ANSWER_SECONDS)
            LOG.log(logging.WARNING if self._warned else logging.INFO, "Listening to RabbitMQ at %s.", broker)
            self._has_listened, self._failed_rounds, self._warned = True, 0, {}
            await self._events.put({"nova": {"event_type": CONNECTED, "broker": broker}})
            while True:
                try:
                    message = await asyncio.wait_for(inbox.get(), REBIND_SECONDS)
                except asyncio.TimeoutError:
                    # A deleted exchange takes its bindings along, and no consumer is told.
                    await asyncio.wait_for(self._bind(channel, queue), ANSWER_SECONDS)
                    continue
                if message is None:
                    return
                await self._pass_on(message)
                await channel.basic_ack(message.delivery_tag or 0)
        finally:
            with contextlib.suppress(asyncio.TimeoutError):
                await connection.close(timeout=ANSWER_SECONDS)

    async def _subscribe(
        self, connection: aiormq.Connection, inbox: asyncio.Queue[aiormq.abc.DeliveredMessage | None]
    ) -> tuple[aiormq.abc.AbstractChannel, str]:
        await connection.connect({"connection_name": LOG.name})
        channel = await connection.channel(publisher_confirms=False)
        queue = QUEUE_PREFIX + uuid.uuid4().hex
        limits: aiormq.abc.ArgumentsType = {
            "x-max-length": self._settings.queue_length,
            "x-max-length-bytes": QUEUE_BYTES,
            "x-overflow": "drop-head",  # a policy of reject-publish would make Nova's sends fail
        }
        await channel.queue_declare(queue, exclusive=True, arguments=limits)
        await self._bind(channel, queue)
        await channel.basic_qos(prefetch_count=PREFETCH)
        channel.closing.add_done_callback(lambda _: inbox.put_nowait(None))
        channel.on_consumer_cancel_callbacks.add(lambda _: inbox.put_nowait(None))
        await channel.basic_consume(queue, inbox.put)
        return channel, queue

    async def _bind(self, channel: aiormq.abc.AbstractChannel, queue: str) -> None:
        """Declaring the exchange would mean guessing its durability, and a wrong guess locks Nova out of it."""
        for topic in self._settings.topics:
            await channel.queue_bind(queue, self._settings.exchange, f"{topic}.*")

    async def _pass_on(self, message: aiormq.abc.DeliveredMessage) -> None:
        compressed = "compression" in (message.header.properties.headers or {})
        try:
            event = parse_notification(message.body, compressed)
        except ValueError as error:
            LOG.warning("Skipped a message of %d bytes, because %s.", len(message.body), error)
            return
        if any(fnmatch.fnmatchcase(str(event["event_type"]), pattern) for pattern in self._settings.event_types):
            await self._events.put({"nova": event})

    def _refusal(self, error: BaseException) -> str | None:
        """What is wrong, if waiting is unlikely to mend it."""
        user, virtual_host = self._settings.username, self._settings.virtual_host
        if isinstance(error.__cause__, ssl.SSLCertVerificationError):
            cause = error.__cause__.verify_message.rstrip(".")
            return f"has a certificate that cannot be trusted ({cause}). Check ca_file, and the name in hosts."
        if isinstance(error, (aiormq.ProbableAuthenticationError, aiormq.AuthenticationError)):
            return f"refused the login of {user}. Check username and password."
        if isinstance(error, aiormq.InvalidFrameError) and "Connection.OpenOk" in str(error):
            return f"has no virtual host {virtual_host} that {user} may use. Check virtual_host and the permissions."
        if isinstance(error, aiormq.ChannelAccessRefused):
            return (
                f"denied {user} access. Grant configure, write and read on the queues {QUEUE_PREFIX}*, "
                f"and read on the exchange {self._settings.exchange}."
            )
        return None

    def _outage(self, error: BaseException) -> str:
        if isinstance(error, aiormq.ChannelNotFoundEntity):
            return (
                f"has no exchange {self._settings.exchange} in the virtual host {self._settings.virtual_host}. "
                "Nova creates it when it first sends. If it has sent already, check exchange and virtual_host."
            )
        cause = str(error) or "no answer"
        return f"is out of reach ({cause}). If it is running, check hosts and tls."


async def main(queue: Events, args: dict[str, Any]) -> None:
    # aiormq would add a traceback to each of our warnings, and at debug level it prints frames.
    logging.getLogger("aiormq").setLevel(logging.CRITICAL)
    await Listener(parse_settings(args), queue).run()

"""A real RabbitMQ on free loopback ports, with all its state in one folder."""

import asyncio
import datetime
import ipaddress
import json
import os
import socket
import subprocess
import time
from contextlib import ExitStack

import aiormq
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.environment import system

VIRTUAL_HOST = "cell1"
NOVA_PASSWORD = "nova-password"
LISTENER_PASSWORD = "s3cret p@ss:/%41#?'\\"
START_SECONDS = 120
# User: password, then what it may configure, write and read. The listener's are those of docs/events.md.
_USERS = {
    "nova": (NOVA_PASSWORD, ".*", ".*", ".*"),
    "listener": (LISTENER_PASSWORD, r"^rackwright\.", r"^rackwright\.", r"^(rackwright\.|nova$)"),
    "digits": ("1_000", ".*", ".*", ".*"),
    "powerless": (LISTENER_PASSWORD, "^$", "^$", "^$"),
}


class RabbitMQ:
    """Use as a context manager. Its processes also end when the thread that started them dies."""

    def __init__(self, folder):
        system.require(*system.BROKER)
        self.folder = folder
        self.certificate, self.key = folder / "certificate.pem", folder / "key.pem"
        self._cleanup = ExitStack()
        self.port, self.tls_port, self.closed_port, self._epmd_port, self._node_port = (
            self._reserve_port() for _ in range(5)
        )
        self.transport_url = f"rabbit://nova:{NOVA_PASSWORD}@127.0.0.1:{self.port}/{VIRTUAL_HOST}"
        self._write_certificate()
        self._write_settings()

    def __enter__(self):
        with self._cleanup:
            self.epmd = self._spawn("epmd")
            self.start()
            self._cleanup = self._cleanup.pop_all()
        return self

    def __exit__(self, *exception):
        self._cleanup.close()

    def start(self):
        self.server = self._spawn("/usr/lib/rabbitmq/bin/rabbitmq-server")
        deadline = time.monotonic() + START_SECONDS
        while self.server.poll() is None and time.monotonic() < deadline:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.tls_port)) == 0:  # the last to open
                    return
            time.sleep(0.1)
        raise RuntimeError(f"RabbitMQ did not start. Its log ends:\n{self.log[-3000:]}")

    def crash(self):
        _end(self.server)

    @property
    def log(self):
        return (self.folder / "log").read_text(errors="replace")

    def call(self, method, *arguments, **options):
        """One method of an AMQP channel, as Nova's user."""
        return self._on_channel(lambda channel: getattr(channel, method)(*arguments, **options))

    def publish(self, *bodies, exchange="nova", topic="notifications.info"):
        """Returns when the broker has confirmed them all."""

        async def send(channel):
            for body in bodies:
                await channel.basic_publish(body, exchange=exchange, routing_key=topic)

        self._on_channel(send)

    def _on_channel(self, work):
        async def connected():
            async with aiormq.connect(self.transport_url.replace("rabbit", "amqp", 1)) as connection:
                return await work(await connection.channel())

        return asyncio.run(connected())

    def _reserve_port(self):
        holder = self._cleanup.enter_context(socket.socket())
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        return holder.getsockname()[1]

    def _spawn(self, program):
        variables = {
            "PATH": os.environ["PATH"],
            "HOME": self.folder,
            "LANG": "C.UTF-8",
            "ERL_EPMD_ADDRESS": "127.0.0.1",
            "ERL_EPMD_PORT": self._epmd_port,
            # Here, because RabbitMQ starts a second, short-lived Erlang node that reads none of its settings.
            "ERL_AFLAGS": "-start_epmd false -kernel inet_dist_use_interface {127,0,0,1} +S 1 +sbwt none",
            "RABBITMQ_ALLOW_INPUT": "true",  # the script then becomes the server, instead of its parent
            "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS": "-noinput",
            "RABBITMQ_NODENAME": "test@localhost",
            "RABBITMQ_DIST_PORT": self._node_port,
            "RABBITMQ_CONF_ENV_FILE": self.folder / "none",
            "RABBITMQ_ADVANCED_CONFIG_FILE": self.folder / "none.config",
            "RABBITMQ_CONFIG_FILE": self.folder / "rabbitmq.conf",
            "RABBITMQ_ENABLED_PLUGINS_FILE": self.folder / "plugins",
            "RABBITMQ_MNESIA_BASE": self.folder / "state",
            "RABBITMQ_LOG_BASE": self.folder,
            "RABBITMQ_LOGS": "-",
        }
        with open(self.folder / "log", "a") as log:
            process = subprocess.Popen(
                ["setpriv", "--pdeathsig", "KILL", program],
                env={name: str(value) for name, value in variables.items()},
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        self._cleanup.callback(_end, process)
        return process

    def _write_settings(self):
        definitions = {
            "vhosts": [{"name": VIRTUAL_HOST}],
            "users": [{"name": name, "password": password, "tags": ""} for name, (password, *_) in _USERS.items()],
            "permissions": [
                {"user": name, "vhost": VIRTUAL_HOST, "configure": configure, "write": write, "read": read}
                for name, (_, configure, write, read) in _USERS.items()
            ],
        }
        settings = {
            "listeners.tcp.1": f"127.0.0.1:{self.port}",
            "listeners.ssl.1": f"127.0.0.1:{self.tls_port}",
            "ssl_options.cacertfile": self.certificate,
            "ssl_options.certfile": self.certificate,
            "ssl_options.keyfile": self.key,
            "ssl_options.verify": "verify_peer",
            "ssl_options.fail_if_no_peer_cert": "true",
            "load_definitions": self.folder / "definitions.json",
        }
        (self.folder / "definitions.json").write_text(json.dumps(definitions))
        (self.folder / "rabbitmq.conf").write_text("".join(f"{name} = {value}\n" for name, value in settings.items()))
        (self.folder / "plugins").write_text("[].\n")

    def _write_certificate(self):
        """One file holds a certificate for 127.0.0.1 and its authority. The broker and its clients all use it."""
        key, authority_key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
        signs = x509.KeyUsage(False, False, False, False, False, True, True, False, False)
        authority = _certificate("authority", authority_key, authority_key, x509.BasicConstraints(True, None), signs)
        address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
        self.certificate.write_bytes(_certificate("broker", key, authority_key, address) + authority)
        plain = serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        self.key.write_bytes(key.private_bytes(serialization.Encoding.PEM, *plain))


def _certificate(name, key, authority_key, *extensions):
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    issuer, subject = (x509.Name.from_rfc4514_string(f"CN={one}") for one in ("authority", name))
    builder = x509.CertificateBuilder(
        issuer, subject, key.public_key(), x509.random_serial_number(), now - day, now + day
    )
    identifiers = (
        x509.SubjectKeyIdentifier.from_public_key(key.public_key()),
        x509.AuthorityKeyIdentifier.from_issuer_public_key(authority_key.public_key()),
    )
    for extension in (*extensions, *identifiers):
        builder = builder.add_extension(extension, critical=isinstance(extension, x509.BasicConstraints))
    return builder.sign(authority_key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM)


def _end(process):
    process.kill()
    process.wait()

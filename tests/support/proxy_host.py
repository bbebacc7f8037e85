"""A sealed host for haproxy alone. A veth pair stands for br-meta, and guests ask from their meta IPs."""

import http.client
import json
import socket
import time
from contextlib import ExitStack, closing

from tests.environment import system

from . import core, plugin
from .metadata import MetadataServer
from .sealed import ACCOUNT, Sealed

SECRET = "shared-with-nova-0123"
Identity = core("datapath.model").Identity
proxy_service = core("datapath.proxy.service")
processes = core("datapath.proxy.processes")


def options_with(**options):
    """No log, unless a test has a socket for it."""
    usual = {"metadata_proxy_shared_secret": SECRET, "log_target": "none"}
    usual |= {"haproxy_user": ACCOUNT["user"], "haproxy_group": ACCOUNT["group"]}
    usual |= {"service_ip": "192.0.2.254", "service_ip6": "fe80::5:254"}
    return usual | options


def _parsed(parse, options):
    typed = plugin("plugin_utils._arguments").options_of(core("datapath.api").ProxyOptions, options_with(**options))
    reader = core("datapath.parse.reader").OptionReader(typed)
    parsed = parse(reader)
    reader.require_usable()
    return parsed


def settings_with(**options):
    return _parsed(core("datapath.parse.proxy").parse_proxy, options)


def provider_with(**options):
    return _parsed(core("datapath.parse.settings").parse_provider, options)


PROVIDER = provider_with()


def identities(count):
    """From 100.100.0.10 on."""
    return {
        str(PROVIDER.network[10 + n]): Identity(
            f"{n:08x}-0000-4000-8000-{n:012x}", f"{n:032x}", f"10.0.0.{n % 250 + 1}"
        )
        for n in range(count)
    }


def identity_in(headers):
    return Identity(headers["x-instance-id"], headers["x-tenant-id"], headers["x-forwarded-for"])


class ProxyHost(ExitStack):
    def __init__(self):
        super().__init__()
        system.require(*system.DATAPATH)
        self.sealed = self.enter_context(Sealed())
        self.guests = self.enter_context(Sealed(self.sealed))
        self.make_tap()

    def make_tap(self):
        self.link(self.guests, "tap-meta")
        self.ip(self.sealed, f"addr add {PROVIDER.gateway}/16 dev tap-meta")
        self.ip(self.sealed, f"addr add {PROVIDER.gateway6}/64 dev tap-meta nodad")
        sources = [f"100.100.0.{n}" for n in range(10, 14)]
        self.ip(
            self.guests,
            *(f"addr add {source}/16 dev eth0" for source in sources),
            *(f"addr add {PROVIDER.meta_ip6(source)}/64 dev eth0 nodad" for source in sources),
        )
        self.tap_index = _index_of(self.sealed, "tap-meta")

    def link(self, peer, name):
        self.ip(self.sealed, f"link add {name} type veth peer name eth0 netns {peer.path}", f"link set {name} up")
        self.ip(peer, "link set eth0 up")

    @staticmethod
    def ip(where, *commands):
        where.run("ip", "-batch", "-", input="\n".join(commands))

    def nova(self, **options):
        listener = self.sealed.socket()
        listener.bind(("127.0.0.1", 0))
        return MetadataServer(listener, SECRET, **options)

    def proxy(self, folder, nova, command=("haproxy",), **options):
        # That timeout also ends an idle connection, and tests hold some across reloads.
        options = {"nova_metadata_port": nova.port, "timeout_http_request": "60s", **options}
        return proxy_service.Proxy(
            settings_with(**options), provider_with(**options), folder, self.sealed.command(*command)
        )

    def start_from(self, folder, config, entries=""):
        """Without our Proxy, as a user of the filter would. proxy_service.remove() stops it."""
        folder.mkdir(exist_ok=True)
        (folder / "haproxy.cfg").write_text(config)
        (folder / "haproxy.map").write_text(entries)
        self.sealed.run("haproxy", *processes.arguments(folder))

    def connect(self, meta_ip, family=4, *, place=None, seconds=60):
        line = (place or self.guests).socket(socket.AF_INET if family == 4 else socket.AF_INET6)
        connection = http.client.HTTPConnection("192.0.2.254")
        connection.sock, connection.auto_open = line, False  # it must never dial by itself, outside the namespace
        try:
            line.settimeout(seconds)
            line.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b"eth0")
            line.bind((meta_ip if family == 4 else PROVIDER.meta_ip6(meta_ip), 0))
            line.connect((PROVIDER.gateway if family == 4 else PROVIDER.gateway6, 80))
        except OSError:
            line.close()
            raise
        return connection

    def get(self, meta_ip, family=4, *, place=None, **request):
        """The status and the headers that Nova got. The status is None if the connection was refused or cut."""
        try:
            with closing(self.connect(meta_ip, family, place=place)) as connection:
                return ask(connection, **request)
        except ConnectionError:
            return None, {}

    def identity_of(self, meta_ip, family=4, **request):
        status, headers = self.get(meta_ip, family, **request)
        return identity_in(headers) if status == 200 else None


def ask(connection, path="/latest/meta-data/", method="GET", **request):
    try:
        connection.request(method, path, **request)
        answer = connection.getresponse()
        body = answer.read()
    except ConnectionError:
        return None, {}
    return answer.status, json.loads(body) if answer.status == 200 else {}


def eventually(holds, seconds=60):
    deadline = time.monotonic() + seconds
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def _index_of(where, device):
    return int(where.run("ip", "-o", "link", "show", device).partition(":")[0])

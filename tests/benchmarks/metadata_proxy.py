"""haproxy with one backend and a map, beside the spec's form with a backend for each VM."""

import statistics
import sys
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

from tests.environment import run
from tests.support import core
from tests.support.proxy_host import PROVIDER, ProxyHost, identities, processes, settings_with

from .measure import ROUNDS

SIZES = (100, 1_000, 10_000)
REQUESTS = 1_000
ASKER = "100.100.0.10"
NOVA = SimpleNamespace(port=8775)

_COMMON = "defaults\n mode http\n timeout connect 30s\n timeout client 30s\n timeout server 30s\n"
_INSTANT_NOVA = f"{_COMMON}frontend nova\n bind 127.0.0.1:{NOVA.port}\n http-request return status 200\n"
_GUEST = """
import socket, sys
source, gateway, connections, each = sys.argv[1:]
for _ in range(int(connections)):
    with socket.create_connection((gateway, 80), 30, (source, 0)) as line:
        for _ in range(int(each)):
            line.sendall(b"GET /latest/meta-data/ HTTP/1.1\\r\\nHost: metadata\\r\\n\\r\\n")
            assert line.recv(4096).startswith(b"HTTP/1.1 200")
"""


def restart_spec_form(settings, provider, folder, command, served):
    """Stop haproxy and start it for these ports, as Neutron does at each change. keeper.remove(folder) stops it.

    The arguments are those of Proxy and of its apply(). The form is corrected only so far that it starts. It has
    IPv4 alone, and no log.
    """
    sign = core("datapath.proxy.identities").signature
    rules, backends = [], []
    for meta_ip, (instance, project, ip) in served.items():
        name = f"{instance}_{meta_ip}"
        rules += [f" acl instance_{name} src {meta_ip}", f" use_backend backend_{name} if instance_{name}"]
        headers = {"Instance-ID": instance, "Tenant-ID": project, "Forwarded-For": ip}
        headers["Instance-ID-Signature"] = sign(settings.secret, instance)
        backends += [f"backend backend_{name}", " balance roundrobin", " retries 3", " option redispatch"]
        backends += [f" http-request set-header X-{header} {value}" for header, value in headers.items()]
        backends += [f" server metasrv {settings.authority}"]
    head = f"global\n user {settings.user}\n group {settings.group}\n maxconn {settings.maxconn}\n nbthread 1"
    frontend = f"frontend public\n bind {provider.gateway}:80 interface {provider.tap}"
    folder = folder.resolve()
    folder.mkdir(exist_ok=True)
    (folder / "haproxy.cfg").write_text("\n".join([head, _COMMON, frontend, *rules, *backends, ""]))
    processes.end(folder)
    run(*command, *processes.arguments(folder))


class _Form:
    """One haproxy in a host of its own, so that all forms and sizes can take turns."""

    def __init__(self, host, folder, size, *, as_in_spec):
        self._host, self.kept_alive, self.one_each = host, [], []
        pairs = list(identities(size).items())
        served = dict(pairs[size // 2 :] + pairs[: size // 2])  # the guest that asks is in the middle
        host.start_from(folder.with_suffix(".nova"), _INSTANT_NOVA)
        if as_in_spec:
            settings = settings_with(nova_metadata_port=NOVA.port)
            restart_spec_form(settings, PROVIDER, folder, host.sealed.command("haproxy"), served)
        else:
            proxy = host.proxy(folder, NOVA, guest_request_limit=1_000_000)  # counted, but never reached
            for left_out in range(5, -1, -1):  # memory is measured after ports have come
                proxy.apply(dict(list(served.items())[left_out:]), host.tap_index)
        (pid,) = processes.running_in(folder.resolve())
        self._process = Path(f"/proc/{pid}")

    def take_turn(self):
        self.kept_alive.append(self._microseconds(1, REQUESTS))
        self.one_each.append(self._microseconds(REQUESTS, 1))

    @property
    def megabytes(self):
        return int((self._process / "status").read_text().partition("VmRSS:")[2].split()[0]) / 1024

    def _microseconds(self, connections, each):
        before = self._nanoseconds()
        self._host.guests.run(sys.executable, "-IS", "-c", _GUEST, ASKER, PROVIDER.gateway, connections, each)
        return (self._nanoseconds() - before) / 1000 / REQUESTS

    def _nanoseconds(self):
        return int((self._process / "schedstat").read_text().split()[0])


def requests(bench):
    print("metadata proxy: haproxy's CPU a request, and its memory", flush=True)
    with ExitStack() as hosts:
        ours, spec = (
            {
                size: _Form(
                    hosts.enter_context(ProxyHost()), bench.folder / f"{name}-{size}", size, as_in_spec=as_in_spec
                )
                for size in SIZES
            }
            for name, as_in_spec in (("map", False), ("spec", True))
        )
        for _ in range(ROUNDS):
            for form in (*ours.values(), *spec.values()):
                form.take_turn()
        _report(bench, ours, spec)


def _report(bench, ours, spec):
    def both(measure):
        mine, theirs = ({size: measure(forms[size]) for size in SIZES} for forms in (ours, spec))
        return mine, theirs, f"ours {_row(mine)}; the spec's form {_row(theirs)}"

    few, many = SIZES[0], SIZES[-1]
    mine, theirs, figures = both(lambda form: statistics.median(form.kept_alive))
    bench.report(f"CPU a request, {many:,} ports / {few}", mine[many] / mine[few], most=1.5, detail=f"µs: {figures}")
    bench.report(f"CPU a request, the spec's form / ours at {many:,}", theirs[many] / mine[many], least=10)
    mine, theirs, figures = both(lambda form: statistics.median(form.one_each))
    bench.report(
        "the first, with a connection for each request", mine[many] / mine[few], most=1.5, detail=f"µs: {figures}"
    )
    # Most of this is the kernel's work for two new connections, which is the same in both forms.
    print(f"  the second, with a connection for each request, has no target: {theirs[many] / mine[many]:.1f}")
    mine, _, figures = both(lambda form: form.megabytes)
    bench.report(f"haproxy's MB at {many:,} ports", mine[many], most=30, detail=figures)


def _row(by_size):
    return ", ".join(f"{value:.0f}" for value in by_size.values())

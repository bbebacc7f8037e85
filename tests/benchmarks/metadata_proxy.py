"""haproxy with one backend and a map, beside Neutron's design with a backend for each VM."""

import itertools
import statistics
import sys
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

from tests.environment import run
from tests.support import core
from tests.support.proxy_host import PROVIDER, ProxyHost, identities, processes, settings_with

from .measure import ROUNDS

SIZES = (100, 1_000, 10_000)
REQUESTS = 1_000
# Neutron's design tries its rules in order, so a guest's place among the ports matters to it.
ASKER, LAST = "100.100.0.10", "100.100.0.11"
NOVA = SimpleNamespace(port=8775)

_COMMON = "defaults\n mode http\n timeout connect 30s\n timeout client 30s\n timeout server 30s\n"
_INSTANT_NOVA = f"{_COMMON}frontend nova\n bind 127.0.0.1:{NOVA.port}\n http-request return status 200\n"
_GUEST = """
import socket, sys
source, gateway, times, at_once, each = sys.argv[1:]
for _ in range(int(times)):
    lines = [socket.create_connection((gateway, 80), 30, (source, 0)) for _ in range(int(at_once))]
    for _ in range(int(each)):
        for line in lines:
            line.sendall(b"GET /latest/meta-data/ HTTP/1.1\\r\\nHost: metadata\\r\\n\\r\\n")
        assert all(line.recv(4096).startswith(b"HTTP/1.1 200") for line in lines)
    for line in lines:
        line.close()
"""
# How often the guest connects, with how many connections at once, and the requests on each.
WITH_TARGET = "one kept connection"
LOADS = {
    WITH_TARGET: (1, 1, REQUESTS),
    "ten kept connections": (1, 10, REQUESTS // 10),
    "a connection a request": (REQUESTS, 1, 1),
}


def restart_spec_form(settings, provider, folder, command, served):
    """Stop haproxy and start it for these ports, as Neutron does at each change. proxy_service.remove(folder) stops it.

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
    if not served:  # the least that any haproxy can cost
        backends = [" default_backend all", "backend all", f" server metasrv {settings.authority}"]
    folder = folder.resolve()
    folder.mkdir(exist_ok=True)
    (folder / "haproxy.cfg").write_text("\n".join([head, _COMMON, frontend, *rules, *backends, ""]))
    processes.end(folder)
    run(*command, *processes.arguments(folder))


class _Form:
    """One haproxy in a host of its own, so that all forms and sizes can take turns."""

    def __init__(self, host, folder, size, *, as_in_spec):
        self._host, self._rounds = host, defaultdict(list)
        pairs = list(identities(size).items())
        served = dict(pairs[size // 2 :] + pairs[:1] + pairs[2 : size // 2] + pairs[1:2])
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

    def run_round(self):
        for load, guest in itertools.product(LOADS, (ASKER, LAST)):
            before = self._nanoseconds()
            self._host.guests.run(sys.executable, "-IS", "-c", _GUEST, guest, PROVIDER.gateway, *LOADS[load])
            self._rounds[load, guest].append((self._nanoseconds() - before) / 1000 / REQUESTS)

    def microseconds(self, load, guest=ASKER):
        return statistics.median(self._rounds[load, guest])

    def ratios_to(self, other, load):
        """One for each round."""
        pairs = zip(self._rounds[load, ASKER], other._rounds[load, ASKER], strict=True)
        return [mine / theirs for mine, theirs in pairs]

    @property
    def megabytes(self):
        return int((self._process / "status").read_text().partition("VmRSS:")[2].split()[0]) / 1024

    def _nanoseconds(self):
        return int((self._process / "schedstat").read_text().split()[0])


def requests(bench):
    print("metadata proxy: haproxy's CPU a request, and its memory", flush=True)
    with ExitStack() as hosts:

        def form(name, size):
            host = hosts.enter_context(ProxyHost())
            return _Form(host, bench.folder / f"{name}-{size}", size, as_in_spec=name == "spec")

        ours, spec = ({size: form(name, size) for size in SIZES} for name in ("map", "spec"))
        bare = form("spec", 0)
        for _ in range(ROUNDS):
            # The pair that has the target runs back to back, so that both meet the same noise.
            for one in (*ours.values(), bare, *spec.values()):
                one.run_round()
        _report(bench, ours, spec, bare)


def _report(bench, ours, spec, bare):
    few, many = SIZES[0], SIZES[-1]
    for load in LOADS:
        mine, theirs = ({size: forms[size].microseconds(load) for size in SIZES} for forms in (ours, spec))
        floor = bare.microseconds(load)
        print(f" {load}, µs: ours {_row(mine.values())}; Neutron's design {_row(theirs.values())}; no rule {floor:.0f}")
        bench.report(f"CPU a request, {many:,} ports / {few}", mine[many] / mine[few], most=1.5)
        ratios = ours[many].ratios_to(bare, load)
        what, most = f"CPU a request, ours at {many:,} / no rule", 1.4 if load == WITH_TARGET else None
        bench.report(what, statistics.median(ratios), most=most, detail=f"{min(ratios):.2f} to {max(ratios):.2f}")
        for_last = spec[many].microseconds(load, LAST) / ours[many].microseconds(load, LAST)
        detail = f"{theirs[many] / floor:.1f} with no rule; {for_last:.1f} for the last guest"
        bench.report(f"CPU a request, Neutron's design / ours at {many:,}", theirs[many] / mine[many], detail=detail)
    mine, theirs = (_row(form.megabytes for form in forms.values()) for forms in (ours, spec))
    detail = f"ours {mine}; Neutron's design {theirs}"
    bench.report(f"haproxy's MB at {many:,} ports", ours[many].megabytes, most=30, detail=detail)


def _row(values):
    return ", ".join(f"{value:.0f}" for value in values)

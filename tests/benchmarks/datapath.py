"""The metadata datapath while ports come and go, and how soon its reconciler acts."""

import os
import statistics
import threading
import time
from contextlib import contextmanager
from pathlib import Path

from tests.support.compute_host import SECRET, ComputeHost, numbered_vm, until
from tests.support.datapath import OURS, VM1, VM2, Reconciler, apply, domains_of
from tests.support.libvirtd import Libvirtd
from tests.support.metadata import MetadataServer
from tests.support.proxy_host import PROVIDER, ProxyHost, identities, proxy_service, settings_with

from .measure import ROUNDS
from .metadata_proxy import ASKER, SIZES, restart_spec_form

PORTS, COMING = 1_000, 100
LEASE = 120
ABOUT_A_SECOND = 1.5


def churn(bench):
    print(f"metadata proxy: another guest's requests while {COMING} ports come and go", flush=True)
    for size in SIZES:
        ours, spec = (_churned(bench.folder / f"churn-{size}-{form}", size, form) for form in ("map", "spec"))
        detail = f"of {len(ours):,}; Neutron's design {spec.count(False) / len(spec):.0%} of {len(spec):,}"
        bench.report(f"failed requests at {size:,} ports", ours.count(False), most=0, detail=detail)


def _churned(folder, size, form):
    everyone = list(identities(size + COMING).items())
    counts = [*range(size, size + COMING), *range(size + COMING, size - 1, -1)]
    with ProxyHost() as host, host.nova() as nova:
        proxy, settings = host.proxy(folder, nova, guest_request_limit=0), settings_with(nova_metadata_port=nova.port)

        def serve(count):
            if form == "spec":
                restart_spec_form(settings, PROVIDER, folder, host.sealed.command("haproxy"), dict(everyone[:count]))
            else:
                proxy.apply(dict(everyone[:count]), host.tap_index)

        serve(size)
        with _asking(lambda: host.get(ASKER)[0] == 200) as answers:
            for count in counts[1:4] if form == "spec" else counts[1:]:  # its restarts are slow, and all alike
                serve(count)
        proxy_service.remove(folder)
    return answers


def reconciler(bench):
    print(f"metadata datapath: the reconciler with {PORTS:,} ports, from OVSDB and libvirt", flush=True)
    vms = [numbered_vm(number) for number in range(PORTS + COMING)]
    domains = dict(zip([VM1, VM2, *vms], domains_of(VM1, VM2, *vms), strict=True))
    with ComputeHost() as host, MetadataServer(host.listener(), SECRET), Libvirtd() as libvirtd:
        host.plug_idle(vms[: PORTS - 1])
        steady = host.plug(VM1)
        for vm in (VM1, *vms[: PORTS - 1]):
            libvirtd.test.createXML(domains[vm].xml)
        with MetadataServer(host.outer_listener, SECRET):
            apply(host, libvirt_uri=libvirtd.test_uri, lease=LEASE, guest_request_limit=0)
        with Reconciler(host) as running:
            running.until_quiet()

            def new_port():
                guest, domain = host.plug(VM2), libvirtd.test.createXML(domains[VM2].xml)
                seconds = _seconds_until_served(guest)
                domain.destroy()
                host.unplug(VM2)
                return seconds

            def sweep():
                host.ofctl("del-flows", "br-int", OURS)
                host.appctl("revalidator/purge")
                return _seconds_until_served(steady)

            def restart():
                host.restart_switch()
                return _seconds_until_served(steady)

            for what, event in (("a new port is served", new_port), ("a sweep is repaired", sweep)):
                bench.report(f"seconds until {what}", _median(event), most=ABOUT_A_SECOND)
            bench.report("seconds until a restarted ovs-vswitchd has its flows", _median(restart), most=ABOUT_A_SECOND)

            with _asking(lambda: steady.identity(4) == steady.identity(6) == VM1.instance_id) as answers:
                _come_and_go(host, libvirtd, {vm: domains[vm] for vm in vms[PORTS:]})
            what = f"failed requests while {COMING} ports come and go"
            bench.report(what, answers.count(False), most=0, detail=f"of {2 * len(answers):,}")
            bench.report("idle CPU with its renewals, in % of a core", _idle_share(running.process.pid) * 100, most=3)


def _come_and_go(host, libvirtd, domains):
    started = {}
    for vm, domain in domains.items():
        host.plug_idle([vm])
        started[vm] = libvirtd.test.createXML(domain.xml)
    until(lambda: len(host.flows("br-int", f"{OURS},tcp")) == PORTS + COMING, 120)
    for vm, domain in started.items():
        domain.destroy()
        host.unplug(vm)
    until(lambda: len(host.flows("br-int", f"{OURS},tcp")) == PORTS, 120)


def _seconds_until_served(guest):
    began = time.perf_counter()

    def is_served():
        guest.net.run("ip", "neighbour", "flush", "dev", "eth0")  # or the guest would wait a second to ask again
        return guest.identity(timeout=0.05) == guest.vm.instance_id

    until(is_served, 60)
    return time.perf_counter() - began


def _median(event):
    seconds = []
    for _ in range(ROUNDS):
        time.sleep(4)  # the pass that follows the reconciler's own writes is over
        seconds.append(event())
    return statistics.median(seconds)


def _idle_share(pid):
    """Over two renewals, with the commands that they run."""

    def used():
        return sum(map(int, Path(f"/proc/{pid}/stat").read_text().split()[13:17])) / os.sysconf("SC_CLK_TCK")

    time.sleep(5)
    before = used()
    time.sleep(LEASE * 2 / 3)
    return (used() - before) / (LEASE * 2 / 3)


@contextmanager
def _asking(ask):
    """Up to 200 times a second, and for ten minutes at most."""
    answers, done = [], threading.Event()

    def keep_asking():
        deadline = time.monotonic() + 600
        while not done.wait(0.005) and time.monotonic() < deadline:
            try:
                answers.append(ask())
            except OSError:
                answers.append(False)

    thread = threading.Thread(target=keep_asking)
    thread.start()
    try:
        yield answers
    finally:
        done.set()
        thread.join()

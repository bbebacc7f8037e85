import statistics
import time

from tests.support.domain_xml import disk, domain, nic, pci
from tests.support.libvirtd import Libvirtd
from tests.support.modules import call_module

from .measure import ROUNDS

FEW, MANY = 250, 1000
MAC = "52:54:00:aa:00:01"
TAGS = [*({"target": f"vd{letter}", "tag": f"disk-{letter}"} for letter in "abcd"), {"mac": MAC, "tag": "wan"}]


def reading(bench):
    print(f"Reading the tagged devices of {MANY:,} domains through libvirtd", flush=True)
    with Libvirtd() as small, Libvirtd() as large:
        uris = [_filled(small, FEW), _filled(large, MANY)]
        few, many, empty = bench.in_turns(*map(_playbook, [bench] * 2, uris, (FEW, MANY)), bench.empty_playbook)
        # Without Ansible's start-up, which would hide a growth that is worse than linear.
        rounds = [[_seconds(uri) for uri in uris] for _ in range(ROUNDS)]
    less, more = map(statistics.median, zip(*rounds, strict=True))
    growth = more / MANY / (less / FEW)
    bench.report(f"time a domain, at {MANY:,} / at {FEW}", growth, most=1.3, detail=f"{more:.2f} s, {less:.2f} s")
    detail = f"{many.seconds:.2f} s, {empty.seconds:.2f} s; {few.seconds:.2f} s for {FEW}"
    bench.report(f"a playbook for {MANY:,} domains / an empty one", many.seconds / empty.seconds, most=4, detail=detail)


def _filled(libvirtd, count):
    disks = [disk(f"vd{letter}", f"vol-{letter}", pci(slot)) for slot, letter in enumerate("abcd", 4)]
    names = [f"guest{number}" for number in range(count)]
    for name in names:
        libvirtd.qemu.defineXML(domain(*disks, nic(MAC), name=name))
    call_module("domain_device_tags", uri=libvirtd.qemu_uri, domains=[{"name": name, "tags": TAGS} for name in names])
    return libvirtd.qemu_uri


def _playbook(bench, uri, count):
    wrong = f"found.domains | length != {count} or found.domains[-1].devices | length != {len(TAGS)}"
    task = {"rackwright.openstack.device_metadata_info": {"uri": uri}, "register": "found", "failed_when": wrong}
    return bench.playbook(f"domains{count}", task)


def _seconds(uri):
    began = time.perf_counter()
    call_module("device_metadata_info", uri=uri)
    return time.perf_counter() - began

"""The quota and vmware namespaces: limits that the hypervisor enforces."""

from __future__ import annotations

from collections.abc import Iterator

from .definition import Definition, Rule, integer, one_of

VMWARE_RESOURCES = {
    "cpu": "CPU, in MHz",
    "memory": "RAM, in MB",
    "disk_io": "disk I/O, in IOPS",
    "vif": "traffic, in Mbit/s",
}


def _quota(driver: str, name: str, rule: Rule, description: str, *depends_on: str) -> Definition:
    return Definition(f"quota:{name}", description, rule, drivers=(driver,), depends_on=depends_on)


def _libvirt() -> Iterator[Definition]:
    yield _quota("libvirt", "cpu_shares", integer(0), "The guest's weight when guests compete for CPU time.")
    yield _quota("libvirt", "cpu_period", integer(0), "The period over which the CPU quota counts, in microseconds.")
    yield _quota(
        "libvirt", "cpu_quota", integer(), "Microseconds that a vCPU may run in a period; negative for no limit."
    )
    for direction, verb in (("read", "read"), ("write", "write"), ("total", "read and write")):
        for unit, amount in (("bytes", "bytes"), ("iops", "times")):
            text = f"How many {amount} a second the guest may {verb} on each local disk."
            yield _quota("libvirt", f"disk_{direction}_{unit}_sec", integer(0), text)
    for direction in ("inbound", "outbound"):
        average = f"vif_{direction}_average"
        yield _quota("libvirt", average, integer(0), f"The sustained {direction} rate of each NIC, in kB/s.")
        for name, text in (
            ("peak", f"The highest {direction} rate of each NIC, in kB/s."),
            ("burst", f"How many kB of {direction} traffic may pass at the peak rate."),
        ):
            yield _quota("libvirt", f"vif_{direction}_{name}", integer(0), text, f"quota:{average}")


def _vmware() -> Iterator[Definition]:
    for resource, what in VMWARE_RESOURCES.items():
        level = f"{resource}_shares_level"
        yield _quota("vmware", f"{resource}_limit", integer(0), f"The guest's ceiling for {what}.")
        yield _quota("vmware", f"{resource}_reservation", integer(), f"The guest's guaranteed {what}.")
        what = what.partition(",")[0]
        yield _quota("vmware", level, one_of("custom", "high", "normal", "low"), f"The guest's priority for {what}.")
        text = f"The guest's own weight for {what}."
        yield _quota("vmware", f"{resource}_shares_share", integer(0), text, f"quota:{level}=custom")
    yield Definition("vmware:hw_version", "The virtual hardware version, such as vmx-13.", drivers=("vmware",))
    yield Definition("vmware:storage_policy", "The storage policy that picks the datastore.", drivers=("vmware",))


DEFINITIONS = (*_libvirt(), *_vmware())

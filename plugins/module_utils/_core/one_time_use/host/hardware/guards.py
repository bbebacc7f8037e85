"""Who holds a device. Nothing here writes, and what cannot be looked at counts as held."""

from __future__ import annotations

import contextlib
import os
import stat
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from ....findings import listed
from .domains import domains_with
from .errors import BusyError, reason
from .nodes import Node, controller_of, nodes_of, number_of, open_alone, subsystems_of
from .pci import PciDevice, attribute
from .vfio import group_held

# udev and monitoring agents open a disk for a moment, and nodes come and go while a driver starts.
_PATIENCE = 3.0
_INTERFACE_UP = 1
_UNSEEN = "there is no telling whether it is in use ({}). Run as root, on the host itself."
# Users in the kernel that neither claim a disk nor show up as its holder.
_BACKING_FILES = (
    ("sys/block/loop*/loop/backing_file", "a loop device"),
    ("sys/kernel/config/nvmet/subsystems/*/namespaces/*/device_path", "an NVMe target"),
)


def holders_of(device: PciDevice) -> list[str]:
    """One sentence a holder, with its fix."""
    deadline = time.monotonic() + _PATIENCE
    while True:
        lasting: list[str] = []
        try:
            nodes = nodes_of(device)
            lasting = [*_group(device), *domains_with(device, nodes), *_functions(device), *_stacks(device, nodes)]
            passing = [] if lasting else [*_claims(nodes), *_processes(device, nodes)]
        except OSError as error:
            passing = [_UNSEEN.format(reason(error))]
        if not passing or time.monotonic() > deadline:
            return lasting + passing
        time.sleep(0.2)


def require_unheld(device: PciDevice) -> None:
    holders = holders_of(device)
    if holders:
        raise BusyError(holders[0])


def claimed(node: Node) -> str:
    return (
        f"{node.name} is claimed by a mount in a container, a storage pool or a program. "
        f"Find it with: grep {node.name} /proc/*/mounts; fuser -v /dev/{node.name}"
    )


def _group(device: PciDevice) -> list[str]:
    try:
        with group_held(device):
            return []
    except BusyError as busy:
        return [str(busy)]


def _functions(device: PciDevice) -> Iterator[str]:
    """Other ways into the same hardware."""
    if attribute(device.path / "sriov_numvfs") not in ("", "0") or any(device.path.glob("virtfn*")):
        yield "it has virtual functions, which others may be using. Write 0 to its sriov_numvfs."
    mediated = sorted(link.parent.name for link in device.path.glob("*/mdev_type"))
    if mediated:
        yield f"it has the mediated devices {listed(mediated)}. Remove them."
    for flags in device.path.glob("net/*/flags"):
        if not attribute(flags) or int(attribute(flags), 16) & _INTERFACE_UP:
            yield f"its network interface {flags.parent.name} is up. If the host does not need it, set it down."
    controller = controller_of(device)
    for subsystem in subsystems_of(device):
        others = sorted(path.name for path in subsystem.glob("nvme*") if path.is_symlink())
        others = [name for name in others if controller and name != controller.name]
        if others:
            yield (
                f"the controller {listed(others)} leads to the same drive, and an erase would reach its data too. "
                "Do not offer one port of a drive as a one-time-use device."
            )


def _stacks(device: PciDevice, nodes: Sequence[Node]) -> Iterator[str]:
    disks = [node for node in nodes if node.is_block]
    if not disks:
        return
    mounts = [line.split() for line in attribute(device.root / "proc/self/mountinfo").splitlines()]
    if not mounts:
        yield _UNSEEN.format("/proc lists no mounts")
    swaps = [line.split()[0] for line in attribute(device.root / "proc/swaps").splitlines()]
    backing = {attribute(path): user for pattern, user in _BACKING_FILES for path in device.root.glob(pattern)}
    for disk in disks:
        for place in (mount[4] for mount in mounts if mount[2] == disk.number):
            yield f"{disk.name} is mounted on {place}. Unmount it."
        if f"/dev/{disk.name}" in swaps:
            yield f"{disk.name} is in use as swap. Run: swapoff /dev/{disk.name}"
        for holder in sorted(os.listdir(disk.folder / "holders")):
            yield (
                f"{disk.name} is held by {holder} (LVM, RAID, multipath or the like). "
                "Stop that, and keep the host from assembling what tenants leave on their disks."
            )
        for path, user in backing.items():
            if path and os.path.realpath(device.root / path[1:]) == os.path.realpath(disk.path):
                yield f"{disk.name} is behind {user}. Take that down."


def _claims(nodes: Sequence[Node]) -> Iterator[str]:
    """The kernel's own answer, which also covers other mount namespaces. A partition's claim shows on its disk."""
    for node in nodes:
        if node.is_disk:
            opened = open_alone(node.path, os.O_RDONLY | os.O_EXCL)
            if opened is None:
                yield claimed(node)
            else:
                os.close(opened)


def _processes(device: PciDevice, nodes: Sequence[Node]) -> Iterator[str]:
    """A plain open, such as QEMU's, claims nothing."""
    names = {(node.is_block, node.number): node.name for node in nodes}
    # Only the host's own, unfiltered /proc shows the kernel's threads.
    if names and attribute(device.root / "proc/2/comm") != "kthreadd":
        yield _UNSEEN.format("/proc does not show all of the host's processes")
    for process in device.root.glob("proc/[0-9]*") if names else ():
        held = sorted({names[key] for key in _open_nodes(process) if key in names})
        if held:
            yield f"process {process.name} ({_program(process)}) has {listed(held)} open. Stop it."


def _open_nodes(process: Path) -> Iterator[tuple[bool, str]]:
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        for number in os.listdir(process / "fd"):
            link = f"{process}/fd/{number}"
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                # The name first, because stat hangs on a file of a dead NFS server.
                if os.readlink(link).startswith("/dev/"):
                    found = os.stat(link)
                    yield stat.S_ISBLK(found.st_mode), number_of(found)


def _program(process: Path) -> str:
    with contextlib.suppress(ProcessLookupError):
        return attribute(process / "comm")
    return "ended"

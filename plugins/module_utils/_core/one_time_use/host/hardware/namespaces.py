"""An NVMe drive under the kernel's own driver: its controller, and a disk for each namespace."""

from __future__ import annotations

import time
from collections.abc import Callable

from . import drivers
from .commands import Runner
from .disks import Disk
from .errors import DeviceError
from .nodes import Node, controller_of, nodes_of, number_of
from .nvme import Namespace, Nvme
from .pci import PciDevice, attribute

_PATIENCE = 60


def start_nvme(device: PciDevice, runner: Runner) -> Nvme:
    if not device.is_nvme:
        raise DeviceError(f"{device.pci_id} is not an NVMe controller. Give it a profile of its own, by pci_id.")
    drivers.bind(device, "nvme", runner)
    _await(lambda: _is_live(device), "the NVMe controller")
    return Nvme(device, runner)


def await_disks(nvme: Nvme) -> list[Namespace]:
    """The attached namespaces, once the kernel shows each as it is now. It may never show one with an odd format."""
    namespaces = [nvme.namespace(nsid) for nsid in nvme.attached()]
    for namespace in namespaces:
        if namespace.format.is_plain:
            _await_disk(nvme.device, namespace)
    return namespaces


class Claims:
    """The disks of one drive, by namespace ID, held from before the first write until after the read-back."""

    def __init__(self, nvme: Nvme) -> None:
        self._nvme = nvme
        self.disks: dict[int, Disk] = {}

    def renew(self) -> list[Namespace]:
        """After a change on the drive."""
        self._nvme.rescan()
        namespaces = await_disks(self._nvme)
        self.take()
        return namespaces

    def take(self) -> None:
        """Claim the disks that are new, and keep hold of the others."""
        for nsid, node in _disks(self._nvme.device).items():
            if nsid in self.disks and self.disks[nsid].is_gone:
                self.drop(nsid)
            if nsid not in self.disks:
                self.disks[nsid] = Disk(node)

    def delete(self, nsid: int) -> None:
        """Waits for the disk to go, or it could be taken for that of a new namespace with the same ID."""
        self.drop(nsid)
        self._nvme.delete(nsid)
        self._nvme.rescan()
        _await(lambda: nsid not in _disks(self._nvme.device), f"the disk of namespace {nsid}", "go away")

    def drop(self, nsid: int) -> None:
        if nsid in self.disks:
            self.disks.pop(nsid).close()

    def close(self) -> None:
        for nsid in list(self.disks):
            self.drop(nsid)


def _is_live(device: PciDevice) -> bool:
    controller = controller_of(device)
    if controller is None or attribute(controller / "state") != "live":
        return False
    node = device.root / "dev" / controller.name
    return node.exists() and number_of(node.stat()) == attribute(controller / "dev")


def _disks(device: PciDevice) -> dict[int, Node]:
    found = ((attribute(node.folder / "nsid"), node) for node in nodes_of(device) if node.is_disk)
    return {int(nsid): node for nsid, node in found if nsid}


def _await_disk(device: PciDevice, namespace: Namespace) -> None:
    def is_there() -> bool:
        node = _disks(device).get(namespace.nsid)
        if node is None or not node.path.exists():
            return False
        shape = attribute(node.folder / "size"), attribute(node.folder / "queue/logical_block_size")
        return shape == (str(namespace.size // 512), str(namespace.format.size))

    _await(is_there, f"the disk of namespace {namespace.nsid}")


def _await(is_there: Callable[[], bool], what: str, change: str = "come up") -> None:
    deadline = time.monotonic() + _PATIENCE
    while not is_there():
        if time.monotonic() > deadline:
            raise DeviceError(f"{what} did not {change} within {_PATIENCE} s. See the kernel's log.")
        time.sleep(0.1)

"""The device nodes that a PCI function's driver offers."""

from __future__ import annotations

import errno
import os
import re
import time
from pathlib import Path
from typing import NamedTuple

from .pci import PciDevice, attribute


class Node(NamedTuple):
    """`folder` is in sysfs, `path` is under /dev, and `number` is major:minor."""

    folder: Path
    path: Path
    number: str
    is_block: bool

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def is_disk(self) -> bool:
        return self.is_block and not (self.folder / "partition").exists()


def nodes_of(device: PciDevice) -> list[Node]:
    """Partitions too. With NVMe multipath, the disks hang off the subsystem and not off the PCI function."""
    nodes = []
    for top in (device.path.resolve(), *subsystems_of(device)):
        for parent, _, files in os.walk(top, onerror=_unless_gone):
            folder = Path(parent)
            # A multipath disk's hidden paths have no name under /dev.
            uevent = attribute(folder / "uevent") if "dev" in files else ""
            name = re.search(r"^DEVNAME=(.+)", uevent, re.MULTILINE)
            if name and attribute(folder / "hidden") != "1":
                is_block = (folder / "holders").is_dir() or bool(re.search(r"DEVTYPE=(disk|partition)\b", uevent))
                nodes.append(Node(folder, device.root / "dev" / name[1], attribute(folder / "dev"), is_block))
    return sorted(nodes)


def _unless_gone(error: OSError) -> None:
    """Left to itself, os.walk takes a folder that it may not read for an empty one."""
    if not isinstance(error, FileNotFoundError):
        raise error


def open_alone(path: Path, flags: int) -> int | None:
    """None if another has the node. Another cleaner's look at it, or a fork in another thread, is soon over."""
    for _ in range(10):
        try:
            return os.open(path, flags)
        except OSError as error:
            if error.errno != errno.EBUSY:
                raise
        time.sleep(0.05)
    return None


def number_of(status: os.stat_result) -> str:
    return f"{os.major(status.st_rdev)}:{os.minor(status.st_rdev)}"


def controller_of(device: PciDevice) -> Path | None:
    """Never remembered: the name changes when the device is bound again."""
    return next(device.path.glob("nvme/nvme*"), None)


def subsystems_of(device: PciDevice) -> list[Path]:
    controller = controller_of(device)
    links = device.root.glob(f"sys/class/nvme-subsystem/*/{controller.name}") if controller else ()
    return [link.parent.resolve() for link in links]

"""The VFIO group through which a guest holds a device."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator

from .errors import BusyError
from .nodes import open_alone
from .pci import PciDevice


@contextlib.contextmanager
def group_held(device: PciDevice) -> Iterator[None]:
    """Only one process can have a group open: while we do, no guest has the device and none can take it."""
    group = device.iommu_group
    with contextlib.ExitStack() as stack:
        names = (group, f"noiommu-{group}") if group else ()
        nodes = [node for node in (device.root / "dev/vfio" / name for name in names) if node.exists()]
        if not nodes and "vfio" in (device.binding().driver or ""):
            raise BusyError(
                "it is bound to VFIO, and /dev/vfio lacks its group, so a guest may hold it unseen. "
                "Run on the host itself, or give the container the host's /dev."
            )
        for node in nodes:
            opened = open_alone(node, os.O_RDWR)
            if opened is None:
                raise BusyError(
                    f"a guest or another process holds its IOMMU group, /dev/vfio/{node.name}. "
                    f"Find it with: fuser -v /dev/vfio/{node.name}"
                )
            stack.callback(os.close, opened)
        yield

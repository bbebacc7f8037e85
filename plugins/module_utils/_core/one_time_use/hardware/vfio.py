"""The VFIO group through which a guest holds a device."""

from __future__ import annotations

import contextlib
import errno
import os
from collections.abc import Iterator

from .pci import PciDevice
from .trouble import BusyError


@contextlib.contextmanager
def group_held(device: PciDevice) -> Iterator[None]:
    """Only one process can have a group open: while we do, no guest has the device and none can take it."""
    group = device.iommu_group
    with contextlib.ExitStack() as stack:
        nodes = [device.root / "dev/vfio" / name for name in (group, f"noiommu-{group}") if group and name]
        nodes = [node for node in nodes if node.exists()]
        if not nodes and "vfio" in (device.binding().driver or ""):
            raise BusyError(
                "it is bound to VFIO, and /dev/vfio lacks its group, so a guest may hold it unseen. "
                "Run on the host itself, or give the container the host's /dev."
            )
        for node in nodes:
            try:
                stack.callback(os.close, os.open(node, os.O_RDWR))
            except OSError as error:
                if error.errno != errno.EBUSY:
                    raise
                raise BusyError(
                    f"a guest or another process holds its IOMMU group, /dev/vfio/{node.name}. "
                    f"Find it with: fuser -v /dev/vfio/{node.name}"
                ) from None
        yield

"""One of the `devices` of a meta_data.json. Guests run this file too."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

from ..values import shown
from .schema import DISK

# QEMU reserves every fw_cfg name but those below opt/, and allows 55 characters.
FW_CFG_NAME = "opt/org.rackwright/meta_data.json"

MAX_DEVICES = 10_000


@dataclass(frozen=True)
class Device:
    """What is not known is None, also where Nova writes "none" for an address. `mac` is in lower case."""

    type: str
    bus: str
    address: str | None = None
    serial: str | None = None
    mac: str | None = None
    path: str | None = None
    devname: str | None = None
    vlan: int | None = None
    vf_trusted: bool | None = None
    tags: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        name = self.mac or self.serial or self.path or self.devname or self.address
        return f"{self.type} {shown(name)}" if name else f"{self.type} on the bus {self.bus}"

    def as_dict(self) -> dict[str, Any]:
        stated = {name: value for name, value in vars(self).items() if value is not None and name != "tags"}
        return {**stated, "tags": list(self.tags)} if self.tags else stated


FIELDS = tuple(field.name for field in fields(Device))


def are_one_disk(devices: Sequence[Device]) -> bool:
    """Views of one disk, as a Xen guest has: the same serial, each on a bus of its own."""
    return (
        all(device.type == DISK and device.serial for device in devices)
        and len({device.serial for device in devices}) == 1
        and len({device.bus for device in devices}) == len(devices)
    )

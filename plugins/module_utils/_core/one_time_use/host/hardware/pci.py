"""One PCI function as sysfs shows it. Nothing here writes."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ....deployments import Deployment

_NVME_CLASS = "0x0108"
_EXTENDED_CAPABILITIES, _SERIAL_NUMBER = 0x100, 0x0003


class Binding(NamedTuple):
    driver: str | None
    override: str | None


@dataclass(frozen=True)
class PciDevice:
    """`root` is the host's root folder."""

    address: str
    root: Path
    deployment: Deployment | None = None

    @property
    def bus(self) -> Path:
        return self.root / "sys/bus/pci"

    @property
    def path(self) -> Path:
        return self.bus / "devices" / self.address

    @property
    def exists(self) -> bool:
        return self.path.is_dir()

    @property
    def pci_id(self) -> str:
        return ":".join(attribute(self.path / part).removeprefix("0x") for part in ("vendor", "device"))

    @property
    def is_nvme(self) -> bool:
        return attribute(self.path / "class").startswith(_NVME_CLASS)

    @property
    def iommu_group(self) -> str | None:
        return _link_name(self.path / "iommu_group")

    def twins(self) -> list[str]:
        """The other functions of this host with the same PCIe serial number, whatever their driver."""
        serial = _serial_number(self.path)
        others = (path for path in sorted(self.path.parent.iterdir()) if path.name != self.address) if serial else ()
        drives = (path for path in others if attribute(path / "class").startswith(_NVME_CLASS))
        return [path.name for path in drives if _serial_number(path) == serial]

    def binding(self) -> Binding:
        override = attribute(self.path / "driver_override")
        return Binding(_link_name(self.path / "driver"), None if override in ("", "(null)") else override)


def attribute(path: Path) -> str:
    """Empty if the kernel has no such file."""
    try:
        return path.read_text(errors="replace").strip()
    except (FileNotFoundError, NotADirectoryError):
        return ""


def _serial_number(folder: Path) -> bytes | None:
    config, place = (folder / "config").read_bytes(), _EXTENDED_CAPABILITIES
    for _ in range(len(config) // 4):  # the chain may be a ring
        header = int.from_bytes(config[place : place + 4], "little")
        if header & 0xFFFF == _SERIAL_NUMBER:
            serial = config[place + 4 : place + 12]
            return serial if serial.strip(b"\0\xff") else None
        place = header >> 20
        if place < _EXTENDED_CAPABILITIES:
            break
    return None


def _link_name(path: Path) -> str | None:
    return path.readlink().name if path.is_symlink() else None

"""One PCI function as sysfs shows it. Nothing here writes."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

_NVME_CLASS = "0x0108"


class Binding(NamedTuple):
    driver: str | None
    override: str | None


@dataclass(frozen=True)
class PciDevice:
    """`root` is the host's root folder."""

    address: str
    root: Path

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

    def binding(self) -> Binding:
        override = attribute(self.path / "driver_override")
        return Binding(_link_name(self.path / "driver"), None if override in ("", "(null)") else override)


def attribute(path: Path) -> str:
    """Empty if the kernel has no such file."""
    try:
        return path.read_text(errors="replace").strip()
    except (FileNotFoundError, NotADirectoryError):
        return ""


def _link_name(path: Path) -> str | None:
    return path.readlink().name if path.is_symlink() else None

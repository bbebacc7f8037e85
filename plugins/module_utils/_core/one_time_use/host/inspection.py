"""What a compute host knows of itself: which of its devices should be one-time-use."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...codes import Code
from ...deployments import Deployment
from ...errors import InputError
from ...findings import Finding
from ..model.pool import Expected, ExpectedDevice
from ..pci_config.check.devices import meant_to_burn
from ..pci_config.files import is_missing, read
from ..pci_config.layout import layout_of
from ..pci_config.parse.entry import Entry
from ..pci_config.parse.settings import entries_in, given_entries
from ..pci_config.sysfs import devices_under
from .records import recorded_addresses


@dataclass(frozen=True)
class Sources:
    device_spec: Any  # as the operator gave it, or None
    nova_conf: str
    config_files: Sequence[str] | None
    records_dir: Path
    root: Path
    deployment: Deployment | None


class Inspection:
    """A source that cannot be read is a finding, so that it does not stop the guarding of the listed devices."""

    def __init__(self, names: tuple[str, ...], sources: Sources) -> None:
        self._names, self._sources = names, sources
        self.findings: list[Finding] = []
        stated, configured, recorded = self._stated(), self._configured(), self._recorded()
        self.found_a_source = sources.device_spec is not None or configured is not None or bool(recorded)
        hardware = devices_under(str(sources.root))
        if hardware:
            recorded &= {device.address for device in hardware}
        elif any(entry.one_time_use for entry in (*stated, *(configured or ()))):
            self._not_checked(f"{sources.root} has no sys that shows a PCI device. Check root.")
        by_spec, by_files = meant_to_burn(stated, hardware), meant_to_burn(configured or (), hardware)
        devices = [
            ExpectedDevice(one, one in by_spec, None if configured is None else one in by_files, one in recorded)
            for one in sorted({*by_spec, *by_files, *recorded})
        ]
        self.expected = Expected(names, tuple(devices))

    def _stated(self) -> list[Entry]:
        if self._sources.device_spec is None:
            return []
        return self._readable(given_entries(self._sources.device_spec)[0])

    def _configured(self) -> list[Entry] | None:
        sources = self._sources
        try:
            layout = layout_of(sources.deployment, sources.nova_conf, sources.config_files, str(sources.root))
            # A missing nova.conf is usual where Nova runs in a container, and nothing says which.
            is_known, names = sources.config_files or sources.deployment, layout.orders[0].files
            names = tuple(name for name in names if (is_known and not layout.may_lack(name)) or not is_missing(name))
            return self._readable(entries_in(list(map(read, names)))) if names else None
        except InputError as error:
            self._not_checked(str(error))
            return None

    def _readable(self, entries: list[Entry]) -> list[Entry]:
        for entry in entries:
            if entry.selection is None and entry.may_burn:
                self._not_checked(f"The devices of {entry.subject} cannot be told. Run enable_devices for the cause.")
        return entries

    def _recorded(self) -> set[str]:
        try:
            return recorded_addresses(self._sources.records_dir)
        except OSError as error:
            self._not_checked(f"{self._sources.records_dir} cannot be read ({error.strerror}). Use become.")
            return set()

    def _not_checked(self, cause: str) -> None:
        text = f"A device that Nova does not burn may go unnoticed. {cause}"
        self.findings.append(Finding(Code.NOT_AUDITED, None, text, subject=self._names[0]))

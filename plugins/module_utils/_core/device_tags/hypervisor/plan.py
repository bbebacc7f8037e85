"""The writes that give one domain its tags, and its file for fw_cfg."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ...codes import Code
from ...findings import Finding
from ...plan import PartChange
from ...services.libvirt import Domain
from ...values import as_uuid
from ..document import Device
from . import fw_cfg
from .definition import Definition
from .domains import Wanted
from .entries import Entry
from .retag import LIVE, PERSISTENT, Retagged, Side, retagged
from .stored import MAX_STORED_BYTES, NAMESPACE, PREFIX, as_xml, stored_entries

_NOVA_OWNS_IT = (
    "Nova owns the domain, and writes it anew at a hard reboot or a move, without these tags. "
    "Use rackwright.openstack.server_devices, or set force."
)


@dataclass(frozen=True)
class Write(PartChange):
    perform: Callable[[], None]


class Settings(NamedTuple):
    prune: bool
    force: bool
    fw_cfg: bool | None
    fw_cfg_dir: Path
    is_local: bool


class DomainPlan(NamedTuple):
    writes: list[Write]  # in order
    findings: list[Finding]
    result: dict[str, Any]


def sides_of(domain: Domain) -> list[Side]:
    """The one in force first. Empty if the domain has vanished."""
    sides = []
    for inactive in (False, True):
        xml = domain.xml(inactive=inactive)
        if xml is None:
            return []
        definition = Definition("its XML", xml)
        live = definition.is_running and not inactive
        sides.append(Side(LIVE if live else PERSISTENT, definition, stored_entries("its XML", definition)))
        if not (live and domain.is_persistent()):
            break
    return sides


def plan_domain(domain: Domain, sides: Sequence[Side], wanted: Wanted, settings: Settings) -> DomainPlan:
    results, findings = retagged(sides, wanted.entries, prune=settings.prune or wanted.absent)
    if any(side.definition.is_novas for side in sides) and not wanted.absent:
        findings.append(Finding(Code.NOVA_DOMAIN, None, _NOVA_OWNS_IT, lenient=settings.force))
    if any(len((as_xml(one.entries) or "").encode()) > MAX_STORED_BYTES for one in results):
        text = f"its tags would take more than the limit of {MAX_STORED_BYTES // 2**20} MiB. Give it fewer."
        findings.append(Finding(Code.INVALID_FIELD, "tags", text))
    writes = [write for one in results for write in _tag_writes(domain, one)]
    delivers = False if wanted.absent else settings.fw_cfg
    obstacle = _fw_cfg_obstacle(domain, sides[-1], delivers, settings)
    if obstacle:
        findings.append(Finding(Code.INVALID_FIELD, "fw_cfg", obstacle))
    elif sides[-1].name == PERSISTENT:
        writes += _fw_cfg_writes(domain, results[-1], delivers, settings.fw_cfg_dir)
    result = summary(domain, results[0].devices)
    result.update(next_devices=_listed(results[-1].devices), listed_as=wanted.name)
    return DomainPlan(writes, [finding.about(domain.name) for finding in findings], result)


def summary(domain: Domain, devices: Sequence[Device]) -> dict[str, Any]:
    return {"name": domain.name, "uuid": domain.uuid, "running": domain.is_running, "devices": _listed(devices)}


def _listed(things: Sequence[Device] | Sequence[Entry]) -> list[dict[str, Any]]:
    return [thing.as_dict() for thing in things]


def _tag_writes(domain: Domain, wanted: Retagged) -> Iterator[Write]:
    side = wanted.side
    if wanted.entries != list(side.stored):
        before, after = ({"tags": _listed(entries)} if entries else {} for entries in (side.stored, wanted.entries))
        live = side.name == LIVE
        perform = partial(domain.set_metadata, PREFIX, NAMESPACE, as_xml(wanted.entries), live=live, config=not live)
        yield Write(f"{domain.name}: {side.name} tags", before, after, perform)


def _own_file(domain: Domain, definition: Definition) -> str | None:
    """A clone has its original's entry, and needs a file beside that one. A file of any other name is not ours."""
    path = Path(fw_cfg.delivered_file(definition) or "")
    is_ours = path.name == fw_cfg.file_name(as_uuid(path.stem) or domain.uuid)
    return str(path.with_name(fw_cfg.file_name(domain.uuid))) if is_ours else None


def _fw_cfg_obstacle(domain: Domain, side: Side, delivers: bool | None, settings: Settings) -> str | None:
    if not settings.is_local and (delivers or (delivers is None and _own_file(domain, side.definition))):
        return "the file for fw_cfg belongs on the hypervisor, and uri names a host. Run the task on the hypervisor."
    if delivers and side.name != PERSISTENT:
        return "the domain is transient, and fw_cfg is read only at a start. Define the domain, or leave fw_cfg out."
    if delivers and side.definition.root.get("type") not in ("kvm", "qemu"):
        return "only QEMU has fw_cfg. Leave it out, and use a config drive."
    return None


def _fw_cfg_writes(domain: Domain, wanted: Retagged, delivers: bool | None, folder: Path) -> Iterator[Write]:
    """The file comes first, because a domain does not start without it. It is never deleted: a saved state needs it."""
    definition = wanted.side.definition
    path = str(folder / fw_cfg.file_name(domain.uuid)) if delivers else None
    path = _own_file(domain, definition) if delivers is None else path
    if path:
        found, content = fw_cfg.read_content(Path(path)), fw_cfg.content_for(domain.uuid, wanted.devices)
        if found != content:
            yield Write(
                f"{domain.name}: fw_cfg file", found, content, partial(fw_cfg.write_content, Path(path), content)
            )
    current = fw_cfg.delivered_file(definition)
    if (path or delivers is not None) and current != path:
        before, after = ({} if file is None else {"file": file} for file in (current, path))
        perform = partial(domain.redefine, partial(fw_cfg.with_file, path=path))
        yield Write(f"{domain.name}: fw_cfg entry", before, after, perform)

"""The writes that give one domain its tags, and its file for fw_cfg."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ....codes import Code
from ....findings import Finding
from ....services.libvirt import Domain
from ....values import as_uuid
from ...model import Device
from .. import fw_cfg
from ..check import obstacles
from ..model import Entry, EntryWrite, FileWrite, Settings, TagsWrite, Wanted, Write
from ..parse.definition import Definition
from ..stored import as_xml
from .retag import LIVE, PERSISTENT, Retagged, Side, retagged


class DomainPlan(NamedTuple):
    writes: list[Write]  # in order
    findings: list[Finding]
    result: dict[str, Any]


def file_to_deliver(domain: Domain, side: Side, wanted: Wanted, settings: Settings) -> Path | None:
    """Where the document for fw_cfg belongs, if the domain is to have one. `side` is its last."""
    delivers = False if wanted.absent else settings.fw_cfg
    if side.name != PERSISTENT or _fw_cfg_obstacle(domain, side, delivers, settings):
        return None
    if delivers is None:
        return _own_file(domain, side.definition)
    return settings.fw_cfg_dir / fw_cfg.file_name(domain.uuid) if delivers else None


def plan_domain(
    domain: Domain, sides: Sequence[Side], wanted: Wanted, settings: Settings, in_file: Mapping[str, object]
) -> DomainPlan:
    """`in_file` is what the file to deliver holds now."""
    results, findings = retagged(sides, wanted.entries, prune=settings.prune or wanted.absent)
    findings += obstacles(results, wanted, settings)
    writes = [write for one in results for write in _tag_writes(domain, one)]
    delivers = False if wanted.absent else settings.fw_cfg
    obstacle = _fw_cfg_obstacle(domain, sides[-1], delivers, settings)
    if obstacle:
        findings.append(Finding(Code.INVALID_FIELD, "fw_cfg", obstacle))
    elif sides[-1].name == PERSISTENT:
        file = file_to_deliver(domain, sides[-1], wanted, settings)
        writes += _fw_cfg_writes(domain, results[-1], delivers, file, in_file)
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
        name = f"{domain.name}: {side.name} tags"
        yield TagsWrite(name, before, after, domain, as_xml(wanted.entries), live=side.name == LIVE)


def _own_file(domain: Domain, definition: Definition) -> Path | None:
    """A clone has its original's entry, and needs a file beside that one. A file of any other name is not ours."""
    path = Path(fw_cfg.delivered_file(definition) or "")
    is_ours = path.name == fw_cfg.file_name(as_uuid(path.stem) or domain.uuid)
    return path.with_name(fw_cfg.file_name(domain.uuid)) if is_ours else None


def _fw_cfg_obstacle(domain: Domain, side: Side, delivers: bool | None, settings: Settings) -> str | None:
    if not settings.is_local and (delivers or (delivers is None and _own_file(domain, side.definition))):
        return "the file for fw_cfg belongs on the hypervisor, and uri names a host. Run the task on the hypervisor."
    if delivers and side.name != PERSISTENT:
        return "the domain is transient, and fw_cfg is read only at a start. Define the domain, or leave fw_cfg out."
    if delivers and side.definition.root.get("type") not in ("kvm", "qemu"):
        return "only QEMU has fw_cfg. Leave it out, and use a config drive."
    return None


def _fw_cfg_writes(
    domain: Domain, wanted: Retagged, delivers: bool | None, file: Path | None, in_file: Mapping[str, object]
) -> Iterator[Write]:
    """The file comes first, because a domain does not start without it. It is never deleted: a saved state needs it."""
    if file and in_file != (content := fw_cfg.content_for(domain.uuid, wanted.devices)):
        yield FileWrite(f"{domain.name}: fw_cfg file", in_file, content, file)
    current, path = fw_cfg.delivered_file(wanted.side.definition), str(file) if file else None
    if (path or delivers is not None) and current != path:
        before, after = ({} if name is None else {"file": name} for name in (current, path))
        yield EntryWrite(f"{domain.name}: fw_cfg entry", before, after, domain, path)

"""What playbooks learn. The keys are link names, so that no tag can be one of the keys that Ansible acts on."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any

from ....codes import Code
from ....errors import RackwrightError
from ....findings import Finding
from ....spelling import closest, did_you_mean
from ....values import shown
from .matching import Roles
from .names import link_name, link_path, udev_tag

FACTS_FILE = "/etc/ansible/facts.d/device_roles.fact"


def facts_of(
    roles: Roles, source: str | None, by_tag: Mapping[str, str], link_names: Mapping[str, Sequence[str]]
) -> dict[str, Any]:
    """`by_tag` has the name that is due to each NIC's tag, and `link_names` those that each link has, by its index."""
    disks = {
        link_name(tag): {
            "tag": tag,
            "udev_tag": udev_tag(tag),
            "path": link_path(tag),
            "partitions": [link_path(tag, number) for number in sorted(role.disk.partitions, key=int)],
            "device": f"/dev/{role.disk.name}",
            "serial": role.serial,
        }
        for role in roles.disks
        for tag in role.tags
        if role.disk
    }
    nics = {
        link_name(tag): {
            "tag": tag,
            "udev_tag": udev_tag(tag),
            "name": by_tag[tag] if by_tag.get(tag) in link_names[role.nic.index] else None,
            "interface": link_names[role.nic.index][0],
            "mac": role.mac,
        }
        for role in roles.nics
        for tag in role.tags
        if role.nic
    }
    unresolved = [{**one._asdict(), "reason": f"{one.reason}."} for one in roles.unresolved]
    return {"version": 1, "source": source, "disks": disks, "nics": nics, "unresolved": unresolved}


def facts_text(facts: Mapping[str, Any]) -> str:
    return json.dumps(facts, indent=2) + "\n"


def unresolved_findings(roles: Roles) -> list[Finding]:
    return [
        Finding(Code.UNRESOLVED_DEVICE, tag, f"{reason}.", subject=f"{kind} {shown(tag)}")
        for kind, tag, reason in roles.unresolved
    ]


def require_tags(tags: Sequence[str], facts: Mapping[str, Any]) -> None:
    named = [role["tag"] for kind in ("disks", "nics") for role in facts.get(kind, {}).values()]
    reasons = {one["tag"]: one["reason"] for one in facts.get("unresolved", ())}
    for tag in tags:
        if tag in reasons:
            raise RackwrightError(f"The required role {shown(tag)} is unresolved: {reasons[tag]}")
        if tag not in named:
            hint = did_you_mean(closest(tag, filter(str.isprintable, named)), "Attach a device with that tag.")
            raise RackwrightError(f"The required role {shown(tag)} is not in the document. {hint}")

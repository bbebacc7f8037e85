"""What stands in the way of a domain's tags."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...codes import Code
from ...findings import Finding
from ...values import shown
from .model import Settings, Wanted
from .parse.definition import Definition
from .plan.retag import Retagged
from .stored import MAX_STORED_BYTES, as_xml

_NOVA_OWNS_IT = (
    "Nova owns the domain, and writes it anew at a hard reboot or a move, without these tags. "
    "Use rackwright.openstack.server_devices, or set force."
)


def novas_tags_are_missing(definition: Definition) -> list[Finding]:
    text = (
        "Nova owns the domain and keeps its tags in its database, so devices lacks them and is not the guest's "
        "document. Read the tags with rackwright.openstack.server_devices."
    )
    return [Finding(Code.NOVA_DOMAIN, None, text, lenient=True)] if definition.is_novas else []


def tags_on_two_devices(domain: Wanted) -> Iterator[Finding]:
    """Only where no XML is needed: two targets are two disks, but a target and a serial may be one."""
    bearers: dict[tuple[str, str], str] = {}
    for entry in domain.entries:
        for field in ("target", "serial", "mac"):
            for tag in entry.tags if field in entry.names else ():
                if bearers.setdefault((field, tag), entry.names[field]) != entry.names[field]:
                    both = f"{shown(bearers[field, tag])} and {shown(entry.names[field])}"
                    text = f"{both} have the tag {shown(tag)}, so a guest could not tell them apart. Give each its own."
                    yield Finding(Code.REPEATED_TAG, "tags", text)


def obstacles(results: Sequence[Retagged], wanted: Wanted, settings: Settings) -> Iterator[Finding]:
    if any(one.side.definition.is_novas for one in results) and not wanted.absent:
        yield Finding(Code.NOVA_DOMAIN, None, _NOVA_OWNS_IT, lenient=settings.force)
    if any(len((as_xml(one.entries) or "").encode()) > MAX_STORED_BYTES for one in results):
        text = f"its tags would take more than the limit of {MAX_STORED_BYTES // 2**20} MiB. Give it fewer."
        yield Finding(Code.INVALID_FIELD, "tags", text)

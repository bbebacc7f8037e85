"""Read the domains of libvirt."""

from __future__ import annotations

from collections.abc import Sequence

from ...codes import Code
from ...findings import Finding
from ...services.libvirt import Domain
from ...spelling import closest, did_you_mean
from ...values import as_uuid, shown
from .parse.definition import Definition
from .plan.retag import LIVE, PERSISTENT, Side
from .stored import stored_entries


class Directory:
    def __init__(self, domains: Sequence[Domain]) -> None:
        self._by_name = {domain.name: domain for domain in domains}
        self._by_uuid = {domain.uuid: domain for domain in domains}

    def find(self, name: str) -> Domain | None:
        return self._by_name.get(name) or self._by_uuid.get(as_uuid(name) or "")

    def empty_listing(self, uri: str) -> list[Finding]:
        """For where a domain that is not listed would pass for one that does not exist."""
        text = "libvirt lists no domain at all. If the host has some, check uri and become."
        return [] if self._by_uuid else [Finding(Code.INCOMPLETE_LISTING, "uri", text, subject=uri)]

    def unknown(self, name: str) -> Finding:
        near = closest(name, self._by_name.keys() - {name})
        hint = did_you_mean(near, "See virsh list --all, and check uri.")
        return Finding(Code.UNKNOWN_DOMAIN, "name", f"no domain has the name or UUID {shown(name)}. {hint}", near, name)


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

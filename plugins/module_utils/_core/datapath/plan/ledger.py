"""Which port has which meta IP and MAC. The ledger is kept in the external_ids of the metadata bridge.

Its place is not the guest's own port, because that row vanishes with the guest, and an address has to rest then.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from ...codes import Code
from ...findings import Finding
from ...plan import PartChange
from ..model import Port, Provider, as_fixed_ip

_KEY, _FIXED_IP = "rackwright-meta-ip:", "rackwright-fixed-ip:"
_VALUE = re.compile(
    r"mac=((?:[0-9a-f]{2}:){5}[0-9a-f]{2}) port=(\S+) instance=(\S+) project=(\S+)(?: freed=(\d{1,12}))?"
)


class Entry(NamedTuple):
    owner: tuple[str, str, str]  # port, instance, project: a port that moves to another server gets another address
    freed: int | None = None


class Allocation(NamedTuple):
    ports: Sequence[Port]
    external_ids: Mapping[str, str]
    changes: Sequence[PartChange]
    findings: Sequence[Finding]


def allocate(
    ports: Iterable[Port], external_ids: Mapping[str, str], provider: Provider, reuse_after: int, now: int
) -> Allocation:
    """A freed address rests, because an answer to its last owner may still be on its way."""
    stored = _entries(external_ids, provider)
    by_owner = {(port.id, port.instance_id, port.project_id): port for port in ports}
    offsets = {entry.owner: offset for offset, entry in stored.items() if entry.owner in by_owner}
    entries = {offset: Entry(owner) for owner, offset in offsets.items()}
    for offset, entry in stored.items():
        freed = now if entry.freed is None else entry.freed
        if offset not in entries and now < freed + reuse_after:
            entries[offset] = Entry(entry.owner, freed)
    resting = len(entries) - len(offsets)
    unused = (offset for offset in provider.offsets if offset not in entries)
    findings = []
    for owner in sorted(by_owner.keys() - offsets.keys()):
        free = next(unused, None)
        if free is None:
            findings.append(_range_full(provider, resting, reuse_after).about(owner[0]))
        else:
            entries[free], offsets[owner] = Entry(owner), free
    placed = [
        replace(by_owner[owner], meta_ip=str(provider.network[offset]), meta_mac=provider.mac_at(offset))
        for owner, offset in sorted(offsets.items())
    ]
    others = {key: value for key, value in external_ids.items() if not key.startswith(_KEY)}
    written = {**others, **dict(_item(offset, entry, provider) for offset, entry in entries.items())}
    changes = _changes(external_ids, written)
    # Entries whose rest is over wait for the next write, so that time alone changes nothing.
    return Allocation(placed, written if changes else external_ids, changes, findings)


def noting_fixed_ips(allocation: Allocation, provider: Provider) -> Allocation:
    """For when a domain's metadata loses a port. A note lasts as long as the port's meta IP is in use or rests."""
    before = allocation.external_ids
    notes = {f"{_FIXED_IP}{port.id}": port.ip for port in allocation.ports}
    changes = [
        PartChange(
            f"fixed IP of {key.removeprefix(_FIXED_IP)}", {"ip": before[key]} if key in before else {}, {"ip": ip}
        )
        for key, ip in notes.items()
        if before.get(key) != ip
    ]
    if not changes and not allocation.changes:
        return allocation
    known = {f"{_FIXED_IP}{entry.owner[0]}" for entry in _entries(before, provider).values()}
    kept = {key: value for key, value in before.items() if key in known or not key.startswith(_FIXED_IP)}
    return allocation._replace(external_ids={**kept, **notes}, changes=[*allocation.changes, *changes])


def noted_fixed_ip(external_ids: Mapping[str, str], port_id: str) -> str:
    return as_fixed_ip(external_ids.get(f"{_FIXED_IP}{port_id}", "")) or ""


def port_ids(external_ids: Mapping[str, str], provider: Provider) -> dict[str, str]:
    """By meta IP, of those that are in use."""
    entries = _entries(external_ids, provider).items()
    return {str(provider.network[offset]): entry.owner[0] for offset, entry in entries if entry.freed is None}


def _entries(external_ids: Mapping[str, str], provider: Provider) -> dict[int, Entry]:
    """By offset, which the MAC holds. So a port keeps its place, and its IPv6 address, when the range is changed."""
    entries = {}
    for key, value in external_ids.items():
        found = _VALUE.fullmatch(value) if key.startswith(_KEY) else None
        if found:
            mac, port, instance, project, freed = found.groups()
            entries[int(mac[9:].replace(":", ""), 16)] = Entry((port, instance, project), int(freed) if freed else None)
    return {offset: entry for offset, entry in entries.items() if offset in provider.offsets}


def _item(offset: int, entry: Entry, provider: Provider) -> tuple[str, str]:
    value = "mac={} port={} instance={} project={}".format(provider.mac_at(offset), *entry.owner)
    return f"{_KEY}{provider.network[offset]}", value if entry.freed is None else f"{value} freed={entry.freed}"


def _changes(before: Mapping[str, str], after: Mapping[str, str]) -> list[PartChange]:
    changes = []
    for key in {key for key, _ in before.items() ^ after.items()}:
        old, new = (
            {} if " freed=" in (text := ids.get(key, " freed=")) else {"owner": text} for ids in (before, after)
        )
        changes += [PartChange(f"meta IP {key.removeprefix(_KEY)}", old, new)] if old != new else []
    return changes


def _range_full(provider: Provider, resting: int, reuse_after: int) -> Finding:
    rest = f" {resting} of them were freed less than {reuse_after} s ago, and still rest." if resting else ""
    text = (
        f"all {len(provider.offsets)} meta IPs of {provider.network} are taken, so the port is not served.{rest} "
        "Give a larger provider_cidr."
    )
    return Finding(Code.RANGE_FULL, "provider_cidr", text)
